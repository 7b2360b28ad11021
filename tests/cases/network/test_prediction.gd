extends "res://support/test_case.gd"
## A client predicts its own character, and the server corrects it.

const Build := preload("res://support/build.gd")
const Network := preload("res://support/network.gd")

var network: Network
var on_server: KinematicCharacterController
var on_client: KinematicCharacterController
var corrections: Array[Vector3] = []


func start(properties := {}, loss := 0.0) -> void:
	var populate := func(machine: Node) -> void:
		Build.ground(machine)
		var player := {"name": "Player", "input_authority": Network.FIRST_CLIENT}
		Build.character(machine, Vector3.ZERO, player.merged(properties))
	network = Network.new(populate, 9, loss)
	add_child(network)
	on_server = network.server.get_node("Player")
	on_client = network.join().get_node("Player")
	await ticks(120)
	on_client.corrected.connect(corrections.append)


func check_agreement() -> void:
	var truth := on_server.fixed_data
	var guess := on_client.get_history_data(truth.tick)
	check_eq(guess.target_position, truth.target_position, "position")
	check_eq(guess.look_yaw, truth.look_yaw, "yaw")


func test_input_acts_at_once_and_is_never_corrected() -> void:
	await start()
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(2)
	check(on_client.position.x > 0.0, "the client has set off")
	check_eq(on_server.position.x, 0.0, "the server has not heard yet")
	for i: int in 4:
		on_client.jump(Vector3.UP)
		on_client.add_look_rotation(0.1, 0.7)
		await ticks(50)
	check(on_server.position.x > 15.0, "the server follows")
	check_near(on_server.fixed_data.look_yaw, 2.8, 0.001, "the server has the look")
	check_agreement()
	check_eq(corrections.size(), 0, "corrections")
