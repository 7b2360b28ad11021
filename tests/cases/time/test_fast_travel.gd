extends "time_case.gd"
## Travel is drawn as a glide at any speed. The tests run 30 ticks a second, so that every other
## frame lies between two ticks.

const RATE := 30

var _teleports := 0


class Blinker:
	extends KinematicCharacterController

	func _tick(input: KCCInput, _delta: float) -> void:
		if input.is_just_pressed(&"jump"):
			data.target_position += Vector3.BACK * 3.0


func runway(machine: Node) -> void:
	Build.box(machine, Vector3(-10, -1, -10), Vector3(1000, 0, 10), "Runway")


## For each of the player's copies, how far it was drawn to move along an axis in each frame.
func drawn_steps(axis: Vector3, frame_count: int) -> Array[Array]:
	var steps: Array[Array] = [[], [], []]
	var last: Array[Vector3] = []
	for frame: int in frame_count + 1:
		await drawn()
		for index: int in last.size():
			steps[index].append((copies()[index].position - last[index]).dot(axis))
		last.assign(copies().map(func(copy: Node3D) -> Vector3: return copy.position))
		for copy: KinematicCharacterController in copies():
			_teleports += int(copy.fixed_data.has_teleported)
	return steps


func check_glides(axis: Vector3) -> void:
	for steps: Array in await drawn_steps(axis, 30):
		check(steps.min() > 0.5, "it is fast in every frame: %s" % [steps])
		for index: int in steps.size() - 1:
			check_near(steps[index + 1] / steps[index], 1.0, 0.15, "a frame's share of the last")
	check_eq(_teleports, 0, "frames that tell of a teleport")


func test_a_long_fall_glides() -> void:
	await start_at(RATE, 0.1, runway)
	on_server.teleport(Vector3.UP * 200.0)
	await seconds(2.0)
	await check_glides(Vector3.DOWN)


func test_a_run_of_five_metres_a_tick_glides() -> void:
	await start_at(RATE, 0.1, runway, {"kinematic_speed": 150.0, "ground_acceleration": INF})
	on_client.set_input_direction(Vector3.RIGHT)
	await seconds(0.7)
	await check_glides(Vector3.RIGHT)


func test_a_ride_on_a_fast_platform_glides() -> void:
	await start_at(RATE, 0.1, func(machine: Node) -> void: add_deck(machine, 60.0))
	on_server.teleport(network.server.get_node("Deck").position + Vector3.UP * 0.5)
	await seconds(1.0)
	await check_glides(Vector3.RIGHT)


func test_a_script_that_puts_a_runner_aside_is_drawn_as_a_jump() -> void:
	var properties := {"script": Blinker, "kinematic_speed": 150.0, "jump_speed": 0.0}
	await start_at(RATE, 0.1, runway, properties)
	on_client.set_input_direction(Vector3.RIGHT)
	await seconds(1.0)
	get_tree().create_timer(0.1).timeout.connect(on_client.jump.bind(Vector3.UP))
	for steps: Array in await drawn_steps(Vector3.BACK, 40):
		check_near(steps.max(), 3.0, 0.01, "the longest step aside")
	check(_teleports >= 3, "each machine tells of the teleport")
