extends "res://support/test_case.gd"
## Each local setting that affects a tick changes what it does. Those of drawing are in render/,
## and those that need a second machine in network/.

const Build := preload("res://support/build.gd")


func walker(properties := {}) -> KinematicCharacterController:
	if not has_node("Ground"):
		Build.ground(self)
	var defaults := {"collision_layer": 2, "ground_acceleration": INF}
	var character := Build.character(self, Vector3.ZERO, properties.merged(defaults))
	await ticks(2)
	return character


func test_teleport_threshold_marks_a_long_delta_and_leaves_collision_alone() -> void:
	Build.box(self, Vector3(5, 0, -5), Vector3(5.02, 3, 5))
	var character := await walker({"kinematic_speed": 30.0})
	character.set_input_direction(Vector3.RIGHT)
	character.teleport_threshold = 0.4
	await ticks(1)
	check(not character.fixed_data.has_teleported, "half a metre of walking is a move")
	character.add_external_delta(Vector3.RIGHT * 0.5)
	await ticks(1)
	check(character.fixed_data.has_teleported, "half a metre of delta is a teleport")
	character.add_external_delta(Vector3.RIGHT * 9.0)
	await ticks(20)
	check_near(character.position.x, 4.65, 0.001, "the wall still stops it")


func test_ccd_radius_multiplier_decides_the_length_of_a_step() -> void:
	var character := await walker({"kinematic_speed": 60.0})
	character.set_input_direction(Vector3.RIGHT)
	for pair: Vector2 in [Vector2(0.75, 4), Vector2(0.25, 12)]:
		character.ccd_radius_multiplier = pair.x
		await ticks(1)
		var data := character.fixed_data
		check_near(data.desired_position.x - data.base_position.x, 1.0 / pair.y, 0.001, "step")


func test_max_penetration_steps_decides_how_far_a_tick_digs_out() -> void:
	var reached := []
	for steps: int in [1, 8]:
		var character := await walker({"max_penetration_steps": steps})
		var block := Build.box(self, Vector3(-0.5, 0, -5), Vector3(5, 5, 5))
		await ticks(1)
		reached.append(character.position.x)
		block.free()
	check_near(reached[0], -0.35 * 0.75, 0.001, "one round makes one step")
	check_near(reached[1], -0.85, 0.001, "eight get out")


func test_force_single_overlap_query_lists_hits_before_depenetration() -> void:
	Build.box(self, Vector3(1, 0, -5), Vector3(1.02, 3, 5))
	var behind := Build.with_box(Area3D.new(), self, Vector3(1.1, 0, -5), Vector3(2, 3, 5))
	var character := await walker({"kinematic_speed": 12.0})
	character.set_input_direction(Vector3.RIGHT)
	await ticks(10)
	check(behind not in character.fixed_data.hits, "the area behind the wall is not touched")
	character.force_single_overlap_query = true
	await ticks(1)
	check(behind in character.fixed_data.hits, "but the step went into it")
	check_near(character.position.x, 0.65, 0.001, "the wall still stops it")
