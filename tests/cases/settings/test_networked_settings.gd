extends "res://support/test_case.gd"
## Each networked setting changes what a character does, also when it is set while the game runs.
## Those of drawing are in render/, and those that need a second machine in network/.

const Build := preload("res://support/build.gd")


func walker(properties := {}) -> KinematicCharacterController:
	Build.ground(self)
	var character := Build.character(self, Vector3.ZERO, properties)
	await ticks(2)
	return character


func wall_at(x: float) -> StaticBody3D:
	return Build.box(self, Vector3(x, 0, -5), Vector3(x + 0.02, 3, 5))


func ray_hits(from: Vector3, to: Vector3, mask := 1) -> Object:
	var query := PhysicsRayQueryParameters3D.create(from, to, mask)
	return get_viewport().world_3d.direct_space_state.intersect_ray(query).get("collider")


func test_shape_none_passes_through_and_has_no_collider() -> void:
	var character := await walker({"gravity": Vector3.ZERO})
	wall_at(1.0)
	check_eq(ray_hits(Vector3(0, 1, -2), Vector3(0, 1, 2)), character, "a ray meets the capsule")
	character.shape = KinematicCharacterController.SHAPE_NONE
	character.set_input_direction(Vector3.RIGHT)
	await ticks(30)
	check(character.position.x > 2.0, "it walks on, through the wall")
	check_eq(character.fixed_data.hits.size(), 0, "hits")
	var at := character.position + Vector3.UP
	check_eq(ray_hits(at + Vector3.FORWARD, at + Vector3.BACK), null, "what a ray meets")


func test_is_trigger_lets_others_pass() -> void:
	var standing := await walker()
	var passing := Build.character(self, Vector3(-2, 0, 0))
	passing.set_input_direction(Vector3.RIGHT)
	await ticks(60)
	check_near(passing.position.x, -0.7, 0.01, "a solid character stops it")
	standing.is_trigger = true
	await ticks(30)
	check(passing.position.x > 1.0, "a trigger does not")
	check(standing.fixed_data.is_grounded, "a trigger still stands on the level")


func test_radius_keeps_its_distance() -> void:
	var character := await walker()
	wall_at(2.0)
	character.set_input_direction(Vector3.RIGHT)
	await ticks(40)
	check_near(character.position.x, 1.65, 0.001, "with the default")
	character.radius = 0.8
	await ticks(5)
	check_near(character.position.x, 1.2, 0.001, "grown against the wall")
	var edge := character.position + Vector3(-0.7, 0.9, 0)
	check_eq(ray_hits(edge + Vector3.FORWARD, edge + Vector3.BACK), character, "the engine's shape")


func test_height_decides_what_it_fits_under() -> void:
	var character := await walker()
	Build.box(self, Vector3(2, 1.2, -5), Vector3(4, 3, 5))
	character.set_input_direction(Vector3.RIGHT)
	await ticks(40)
	check(character.position.x < 2.0, "too tall")
	character.height = 1.1
	await ticks(40)
	check(character.position.x > 4.0, "low enough")


func test_radius_and_height_may_be_set_in_either_order() -> void:
	var ground := Build.ground(self)
	for sizes: Dictionary in [{"radius": 1.5, "height": 4.0}, {"radius": 0.1, "height": 0.3}]:
		for order: Array in [["radius", "height"], ["height", "radius"]]:
			var character := Build.character(self)
			for setting: String in order:
				character.set(setting, sizes[setting])
				await ticks(1)
			var capsule: CapsuleShape3D = character.shape_owner_get_shape(0, 0)
			for holder: Object in [character, capsule]:
				check_near(holder.get("radius"), sizes.radius, 1e-6, "radius after %s" % [order])
				check_near(holder.get("height"), sizes.height, 1e-6, "height after %s" % [order])
			check_eq(character.fixed_data.hits, [ground], "it stands")
			character.free()


func test_extent_decides_what_is_a_hit() -> void:
	var character := await walker()
	var wall := wall_at(0.5)
	await ticks(2)
	check(wall not in character.fixed_data.hits, "15 cm away, with the default")
	character.extent = 0.2
	await ticks(1)
	check(wall in character.fixed_data.hits, "with 20 cm")


func test_layer_decides_who_is_stopped_by_it() -> void:
	var standing := await walker({"collision_mask": 1, "collision_layer": 2})
	var passing := Build.character(self, Vector3(-2, 0, 0), {"collision_layer": 4})
	passing.collision_mask = 3
	passing.set_input_direction(Vector3.RIGHT)
	await ticks(40)
	check_near(passing.position.x, -0.7, 0.01, "on a layer of the mask")
	standing.collision_layer = 8
	await ticks(30)
	check(passing.position.x > 1.0, "on another")


func test_mask_decides_what_stops_it() -> void:
	var character := await walker()
	wall_at(1.0).collision_layer = 2
	wall_at(5.0).collision_layer = 2
	character.set_input_direction(Vector3.RIGHT)
	await ticks(25)
	check(character.position.x > 1.5, "through a wall on another layer")
	character.set_collision_mask_value(2, true)
	await ticks(60)
	check_near(character.position.x, 4.65, 0.001, "stopped once the mask has it")


func test_without_the_ccd_feature_a_fast_move_tunnels() -> void:
	var character := await walker({"kinematic_speed": 120.0, "ground_acceleration": INF})
	wall_at(1.0)
	character.set_input_direction(Vector3.RIGHT)
	await ticks(3)
	check_near(character.position.x, 0.65, 0.001, "with CCD")
	character.features &= ~KinematicCharacterController.FEATURE_CCD
	await ticks(1)
	check(character.position.x > 2.0, "without")


func test_ccd_mode_decides_the_steps() -> void:
	var character := await walker({"kinematic_speed": 60.0, "ground_acceleration": INF})
	character.set_input_direction(Vector3.RIGHT)
	for mode: int in 2:
		character.ccd_mode = mode
		await ticks(1)
		var data := character.fixed_data
		var last_step := data.desired_position.x - data.base_position.x
		check_near(
			last_step, [0.25, 1.0][mode], 0.001, "the last step of a metre in mode %d" % mode
		)
