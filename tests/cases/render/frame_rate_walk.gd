extends SceneTree
## For test_frame_rates.gd: walks a character under each render behavior over some steps, and prints
## a hash of their fixed data, the number of frames drawn and the distance covered.

const Build := preload("res://support/build.gd")
const TICKS := 90

var _random := RandomNumberGenerator.new()


class Player:
	extends KinematicCharacterController

	var steps := 0
	var stamina := 1.0

	func _init() -> void:
		networked_properties = ["steps", "stamina"]

	# The input depends on the fixed state alone, so it is the same however often it is asked for.
	func _gather_input(input: KCCInput) -> void:
		var next: int = fixed_data.get_networked_property("steps") if steps > 0 else 0
		input.direction = Vector3.RIGHT.rotated(Vector3.UP, floorf(next / 20.0) * 0.3)
		input.look_yaw = floorf(next / 10.0) * 0.25
		input.set_button(&"jump", next % 50 == 30)

	func _tick(_input: KCCInput, delta: float) -> void:
		steps += 1
		stamina -= delta * 0.3
		kinematic_speed = 4.0 + 3.0 * stamina
		add_external_force(Vector3.BACK)


func _initialize() -> void:
	await physics_frame
	Build.ground(root)
	for step: int in 4:
		Build.box(root, Vector3(1 + step * 0.4, 0, -9), Vector3(4, 0.2 + step * 0.2, 9))
	var players: Array[KinematicCharacterController] = []
	for behavior: int in 2:
		var properties := {"script": Player, "state_authority_behavior": behavior}
		players.append(Build.character(root, Vector3(0, 0, behavior * 3.0), properties))
	var trail := []
	for tick: int in TICKS:
		await physics_frame
		for player: KinematicCharacterController in players:
			var data := player.fixed_data
			trail += [
				data.target_position, data.dynamic_velocity, data.look_yaw, player.get("stamina")
			]
	var digest := var_to_bytes(trail).hex_encode().sha256_text()
	print("result %s %d %f" % [digest, Engine.get_process_frames(), players[1].position.x])
	quit()


func _process(_delta: float) -> bool:
	if "uneven" in OS.get_cmdline_user_args():
		OS.delay_msec([0, 1, 3, 20, 45][_random.randi() % 5])
	return false
