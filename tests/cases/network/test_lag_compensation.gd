extends "res://cases/network/match_case.gd"
## Shots at what a player sees.


class Shooter:
	extends KinematicCharacterController

	var aim: Variant = null
	## For each shot: what it hit as seen, and what it would have hit in the present.
	var results := []

	func _init() -> void:
		unnetworked_properties = ["results"]

	func _gather_input(input: KCCInput) -> void:
		input.set_button(&"fire", aim != null)
		if aim != null:
			input.set_value(&"aim", aim)
		aim = null

	func _tick(input: KCCInput, _delta: float) -> void:
		if has_state_authority() and input.is_just_pressed(&"fire"):
			var eye := data.target_position + Vector3.UP * 1.6
			var to := eye.lerp(input.get_value(&"aim"), 2.0)
			results.append([cast_ray_as_seen(eye, to), cast_ray(eye, to)])


func add_target(machine: Node) -> void:
	Build.character(machine, Vector3(-20, 0, -15), {"name": "Target", "kinematic_speed": 9.0})


## Shoots ten times at the centre of the target as the client draws it.
func shoot() -> Array:
	await start({"script": Shooter}, add_target)
	network.server.get_node("Target").set_input_direction(Vector3.RIGHT)
	await ticks(60)
	for shot: int in 10:
		await drawn()
		on_client.aim = network.clients[0].get_node("Target").position + Vector3.UP * 0.9
		await ticks(12)
	await ticks(20)
	check_eq(on_server.results.size(), 10, "shots")
	return on_server.results


func test_a_shot_at_the_centre_of_a_drawn_running_target_hits() -> void:
	for result: Array in await shoot():
		check_eq(result[0].get("collider"), network.server.get_node("Target"), "as seen")
		var ray: Vector3 = result[0].get("position", Vector3.ZERO) - Vector3.UP * 1.6
		check(ray.normalized().dot(result[0].get("normal", Vector3.ZERO)) < -0.98, "dead centre")
		check(result[1].get("collider") is not KinematicCharacterController, "in the present")


func test_the_rewind_is_capped() -> void:
	var cap: float = ProjectSettings.get_setting("kcc/network/max_rewind")
	ProjectSettings.set_setting("kcc/network/max_rewind", 0.05)
	var results := await shoot()
	ProjectSettings.set_setting("kcc/network/max_rewind", cap)
	for result: Array in results:
		check(result[0].get("collider") is not KinematicCharacterController, "a miss")
