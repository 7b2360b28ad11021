extends "res://support/test_case.gd"
## The drawn pose. Ticks come at a quarter of the frame rate, so that frames fall between them.

const Build := preload("res://support/build.gd")
const PREDICT := KinematicCharacterController.PREDICT_RENDER
const TICK := 1.0 / 15.0


class Keyboard:
	extends KinematicCharacterController

	var is_walking := false
	var is_jumping := false
	var turn := 0.0
	var hook_calls := 0

	func _init() -> void:
		networked_properties = ["hook_calls"]

	func _gather_input(input: KCCInput) -> void:
		input.direction = Vector3.RIGHT if is_walking else Vector3.ZERO
		input.look_yaw = turn
		input.set_button(&"jump", is_jumping)

	func _tick(_input: KCCInput, _delta: float) -> void:
		hook_calls += 1
		if is_in_render_update():
			mass = 50.0


func _exit_tree() -> void:
	Engine.physics_ticks_per_second = 60


func walker(properties := {}) -> Keyboard:
	Engine.physics_ticks_per_second = 15
	if not has_node("Ground"):
		Build.ground(self)
	var defaults := {"script": Keyboard, "ground_acceleration": INF, "collision_layer": 2}
	var character: Keyboard = Build.character(self, Vector3.ZERO, defaults.merged(properties, true))
	await ticks(3)
	return character


## Waits until this frame's drawing is done: the next one is about to begin.
func drawn() -> void:
	await get_tree().create_timer(0.0).timeout


## How many ticks of walking the drawn position is ahead of the fixed one, less the frame's alpha.
func lead(character: KinematicCharacterController) -> float:
	var ahead := character.position.x - character.fixed_data.target_position.x
	return ahead / (6.0 * TICK) - Engine.get_physics_interpolation_fraction()


func test_interpolation_is_a_tick_behind_and_prediction_is_not() -> void:
	var leads := [
		[{}, -1.0],
		[{"state_authority_behavior": PREDICT}, 0.0],
		[{"input_authority_behavior": PREDICT}, -1.0],
		[{"input_authority": 1, "input_authority_behavior": PREDICT}, 0.0],
		[{"input_authority": 1, "state_authority_behavior": PREDICT}, -1.0],
	]
	for row: Array in leads:
		var character := await walker(row[0])
		character.is_walking = true
		await ticks(12)
		var alphas := {}
		for frame: int in 8:
			await drawn()
			check_near(lead(character), row[1], 0.002, "lead with %s" % row[0])
			check_eq(character.render_data.target_position, character.position, "render data")
			alphas[snappedf(character.render_data.alpha, 0.05)] = true
		check(alphas.size() >= 4, "frames fell between ticks")
		await ticks(1)
		check_eq(character.position, character.fixed_data.target_position, "in a physics frame")


func test_under_predict_render_a_key_moves_the_drawn_pose_in_that_frame() -> void:
	for behavior: int in 2:
		var character := await walker({"state_authority_behavior": behavior})
		await drawn()
		await frames(1)
		var tick := character.fixed_data.tick
		character.is_walking = true
		character.is_jumping = true
		await drawn()
		check_eq(character.fixed_data.tick, tick, "no tick has run")
		check_eq(character.fixed_data.target_position, Vector3.ZERO, "the fixed position")
		check_eq(character.position.x > 0.01, behavior == PREDICT, "drawn walking")
		check_eq(character.position.y > 0.0, behavior == PREDICT, "drawn jumping")


func test_a_render_prediction_leaves_no_trace() -> void:
	var character := await walker({"state_authority_behavior": PREDICT})
	var jumps := []
	character.jumped.connect(func() -> void: jumps.append(character.fixed_data.tick))
	var calls := character.hook_calls
	var tick := character.fixed_data.tick
	await drawn()
	character.is_jumping = true
	await drawn()
	character.is_jumping = false
	await drawn()
	check_eq(jumps, [], "a prediction emits nothing")
	check_eq(character.mass, 1.0, "a networked setting is put back")
	await ticks(4)
	check_eq(jumps, [tick + 2], "the tap is kept for the next tick")
	check_eq(character.hook_calls - calls, character.fixed_data.tick - tick, "a networked property")


func test_forced_look_prediction_skips_interpolation() -> void:
	for is_forced: bool in [false, true]:
		var character := await walker({"force_predicted_look_rotation": is_forced})
		character.turn = 1.0
		await drawn()
		await drawn()
		var alpha := Engine.get_physics_interpolation_fraction()
		check_near(character.fixed_data.look_yaw, 1.0, 1e-5, "the fixed look")
		check_near(character.rotation.y, 1.0 if is_forced else alpha, 1e-4, "the drawn look")
		character.add_look_rotation(0.5, 0.0)
		await drawn()
		check_near(character.render_data.look_pitch, 0.5 * int(is_forced), 1e-4, "between ticks")


func test_anti_jitter_holds_the_drawn_pose_within_its_distance() -> void:
	var all := KinematicCharacterController.FEATURE_ANTI_JITTER
	var rows := [
		[Vector2(0.05, 0.0), all, Vector3(0, 0.02, 0)],
		[Vector2(0.0, 0.05), all, Vector3(0.02, 0, 0)],
		[Vector2(0.05, 0.05), 0, Vector3(0.02, 0.02, 0)],
	]
	for row: Array in rows:
		var properties := {
			"anti_jitter_distance": row[0], "features": row[1], "gravity": Vector3.ZERO
		}
		var character := await walker(properties)
		var seen := AABB()
		for tick: int in 6:
			character.add_external_delta(Vector3(0.02, 0.02, 0) * (1 if tick % 3 == 0 else -0.5))
			for frame: int in 4:
				await drawn()
				seen = seen.expand(character.position)
		check_near(seen.size, row[2], 0.003, "how far the drawn pose moves with %s" % [row])


func test_a_delta_past_the_teleport_threshold_is_not_interpolated() -> void:
	var character := await walker({"teleport_threshold": 0.3})
	character.add_external_delta(Vector3.RIGHT * 0.4)
	await ticks(1)
	for frame: int in 3:
		await drawn()
		check_near(character.position, Vector3.RIGHT * 0.4, 1e-5, "drawn position")


func test_a_teleport_is_not_interpolated_however_short() -> void:
	var character := await walker()
	character.teleport(Vector3(0.2, 0, 0))
	for frame: int in 4:
		await drawn()
		check_eq(character.position, Vector3(0.2, 0, 0), "drawn position")
