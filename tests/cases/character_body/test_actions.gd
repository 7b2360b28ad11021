extends "res://cases/character_body/port_case.gd"
## `KCCInput` answers for the input map as `Input` does, on the server too.

const MANY := 40


## Writes down what it is told of an action, in each tick in which that is not at rest.
class Listener:
	extends KCCCharacterBody

	var heard: Array[String] = []
	var stick := Vector2.ZERO
	var held := 0

	func _init() -> void:
		unnetworked_properties = ["heard", "stick", "held"]

	func _tick(input: KCCInput, _delta: float) -> void:
		var flags := [
			input.is_action_just_pressed(&"jump"),
			input.is_action_pressed(&"jump"),
			input.is_action_just_released(&"jump"),
		]
		if true in flags and not is_resimulating():
			heard.append("%d%d%d" % flags.map(func(flag: bool) -> int: return int(flag)))
		stick = input.get_vector(&"left", &"right", &"forward", &"back")
		if InputMap.has_action(&"many0"):
			held = 0
			for index: int in MANY:
				held += int(input.is_action_pressed("many%d" % index))


class Bot:
	extends Listener

	func _gather_input(input: KCCInput) -> void:
		input.set_button(&"left", true)


class Asker:
	extends KinematicCharacterController

	var action := &"sprint"

	func _tick(input: KCCInput, _delta: float) -> void:
		kinematic_speed = 9.0 if input.is_action_pressed(action) else 6.0


func start_match() -> Network:
	var populate := func(machine: Node) -> void:
		add_player(machine, Listener, Vector3.ZERO, {"name": "Player", "input_authority": 2})
		add_player(machine, Listener, Vector3.ONE * 5.0, {"name": "Bot"})
	var network := Network.new(populate)
	add_child(network)
	network.join()
	await ticks(120)
	return network


func test_a_hold_and_a_tap_read_as_in_input_for_the_player_and_the_server_and_no_bot() -> void:
	var network := await start_match()
	for tick: int in 10:
		await play({&"jump": [0, 3]}, tick)
	await frames(1)
	Input.action_press(&"jump")
	Input.action_release(&"jump")
	await ticks(30)
	for machine: Node in [network.server, network.clients[0]]:
		check_eq(
			machine.get_node("Player").heard, ["110", "010", "010", "001", "101"], "the player"
		)
	check_eq(network.server.get_node("Bot").heard, [], "the bot")


func test_a_stick_and_forty_actions_reach_the_server() -> void:
	var network := await start_match()
	for index: int in MANY:
		add_action("many%d" % index)
		Input.action_press("many%d" % index)
	for strengths: Vector2 in [Vector2(0.1, 0.1), Vector2(0.6, 0.15), Vector2(0.9, 1.0)]:
		Input.action_press(&"right", strengths.x)
		Input.action_press(&"back", strengths.y)
		await ticks(30)
		var wanted := Input.get_vector(&"left", &"right", &"forward", &"back")
		check_near(network.server.get_node("Player").stick, wanted, 0.005, "the stick")
	check_eq(network.server.get_node("Player").held, MANY, "actions held")


func test_a_bot_sets_its_own_buttons_and_may_shut_the_keyboard_out() -> void:
	var open: Bot = add_player(self, Bot, Vector3.ZERO)
	var shut: Bot = add_player(self, Bot, Vector3.ZERO, {"reads_input_map": false})
	Input.action_press(&"back")
	await ticks(3)
	check_near(open.stick, Vector2(-1, 1).normalized(), 1e-5, "with the keyboard")
	check_eq(shut.stick, Vector2.LEFT, "without it")


func test_a_plain_controller_gets_the_actions_that_it_asks_for_and_no_others() -> void:
	Build.ground(self)
	var asker: Asker = Build.character(self, Vector3.ZERO, {"script": Asker})
	await ticks(5)
	for tick: int in 5:
		await play({&"sprint": [0], &"jump": [0]}, tick)
	check_eq([asker.kinematic_speed, asker.data.is_grounded], [9.0, true], "sprinting, not jumping")
	asker.action = &"sprnit"
	await ticks(5)
	expect_error('the input map has no action "sprnit"')


func test_a_recording_keeps_the_actions_and_their_strengths() -> void:
	Build.ground(self)
	var body := add_player(self, port("first_person"), Vector3.ZERO, {"sync_test": true})
	var recording := KCCRecording.start(body)
	Input.action_press(&"right", 0.7)
	for tick: int in 90:
		await play({&"jump": [10, 15], &"crouch": [50, 70], &"mouse": [20, 40]}, tick)
	recording.stop()
	Input.action_release(&"right")
	check(body.position.length() > 2.0, "it has moved")
	check_eq(recording.replay(body).message, "All 90 ticks match.", "the replay")


func test_only_the_local_player_gets_the_mouse_and_the_view() -> void:
	var populate := func(machine: Node) -> void:
		for peer: int in [1, 2]:
			var properties := {"name": str(peer), "input_authority": peer}
			var camera := Camera3D.new()
			camera.name = "Eye"
			add_player(machine, port("first_person"), Vector3.ONE * peer, properties).add_child(
				camera
			)
	var network := Network.new(populate)
	add_child(network)
	var client: SubViewport = network.join()
	await ticks(120)
	check_eq(client.get_camera_3d(), client.get_node("2/Eye"), "the client's camera")
	var event := InputEventMouseMotion.new()
	event.relative = Vector2(-100, 0)
	network.server.push_input(event)
	await ticks(60)
	check_near(client.get_node("1").rotation.y, 0.4, 0.01, "the host's player")
	check_eq(client.get_node("2").rotation.y, 0.0, "the client's")
	network.server.get_node("2").input_authority = 1
	await ticks(2)
	check(network.server.get_node("2").is_processing_unhandled_input(), "once the host has it")
