extends "mirror_case.gd"
## Bodies with thousands of shapes, as func_godot makes of a brush map.

const Network := preload("res://support/network.gd")


## A floor of brushes that are 2 m wide, in rows of 40. Each is a cloud of repeated corners.
func brush_map(count: int, parent: Node = self) -> StaticBody3D:
	var map := StaticBody3D.new()
	map.name = "Map"
	for index: int in count:
		var low := Vector3(index % 40 * 2 - 1, -1, floori(index / 40.0) * 2 - 1)
		var box := AABB(low, Vector3(2, 1, 2))
		var points := PackedVector3Array()
		for corner: int in 24:
			points.append(box.get_endpoint(corner % 8) + Vector3.ONE * 1e-6 * floori(corner / 8.0))
		var brush := CollisionShape3D.new()
		brush.shape = shape_of(&"ConvexPolygonShape3D", {"points": points})
		map.add_child(brush)
	parent.add_child(map)
	return map


func is_blocked() -> bool:
	return not character.overlap_capsule(feet() + Vector3(0.3, 0.1, 0)).is_empty()


func test_player_crosses_the_seams_at_full_speed_and_uncorrected() -> void:
	time_limit = 90.0
	var network := Network.new(
		func(machine: Node) -> void:
			brush_map(4000, machine)
			var properties := {"name": "Player", "input_authority": Network.FIRST_CLIENT}
			Build.character(machine, Vector3.ZERO, properties)
	)
	add_child(network)
	var player: KinematicCharacterController = network.join().get_node("Player")
	character = network.server.get_node("Player")
	await ticks(90)
	var before: int = player.get_network_stats().corrections
	player.set_input_direction(Vector3.RIGHT)
	await ticks(300)
	player.set_input_direction(Vector3.ZERO)
	await ticks(60)
	check_near(feet().x, 30.0, 0.05, "metres in five seconds")
	check_eq(player.get_network_stats().corrections, before, "corrections")


func test_each_change_to_a_brush_near_a_character_is_seen_in_that_tick() -> void:
	time_limit = 90.0
	for count: int in [40, 129, 4000]:
		var map := brush_map(count)
		spawn(Vector3(20, 0, 0))
		await ticks(5)
		var underfoot: CollisionShape3D = map.get_child(10)
		for is_disabled: bool in [true, false]:
			underfoot.disabled = is_disabled
			await ticks(1)
			check_eq(character.fixed_data.is_grounded, not is_disabled, "toggled, of %d" % count)
		var far: CollisionShape3D = map.get_child(39)
		far.position = Vector3(21.5 - 78.0, 1.5, 0)
		await ticks(1)
		check(is_blocked(), "brought from afar, of %d" % count)
		var brush := far.shape
		for shape: Shape3D in [BoxShape3D.new(), brush]:
			far.shape = shape
			await ticks(1)
			check_eq(is_blocked(), shape == brush, "swapped, of %d" % count)
		map.get_child(0).free()
		far.free()
		await ticks(1)
		check(not is_blocked(), "freed, of %d" % count)
		check_stands_at(0.0, "the rest, of %d" % count)
		map.free()
		character.free()


func test_random_edits_on_the_server_leave_the_mirror_like_the_engine() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 5
	var cube := BoxShape3D.new()
	var body := server_body(cube, placed(Vector3.DOWN * 9.0))
	var spot := func() -> Transform3D:
		var is_near := random.randf() < 0.3
		var x := random.randi_range(-1, 1) if is_near else random.randi_range(20, 400)
		return placed(Vector3(x * 1.2, -0.6 - random.randf() * 0.2, 0))
	spawn_observer(Vector3.ZERO)
	character.radius = 0.9
	for tick: int in 500:
		var count := PhysicsServer3D.body_get_shape_count(body)
		var index := random.randi_range(0, count - 1)
		match random.randi_range(0, 5):
			0 when count > 1:
				PhysicsServer3D.body_remove_shape(body, index)
			1:
				PhysicsServer3D.body_set_shape_transform(body, index, spot.call())
			2:
				PhysicsServer3D.body_set_shape_disabled(body, index, random.randf() < 0.7)
			_:
				PhysicsServer3D.body_add_shape(body, cube.get_rid(), spot.call(), tick % 3 == 0)
		await ticks(1)
		for x: float in [-1.2, 0.0, 1.2]:
			var own := character.cast_capsule(Vector3(x, 0, 0), Vector3.DOWN)
			var ray := PhysicsRayQueryParameters3D.create(Vector3(x, -0.05, 0), Vector3(x, -1, 0))
			var truth := character.get_world_3d().direct_space_state.intersect_ray(ray)
			if truth:
				check_near(own.get("distance", INF), -truth.position.y, 0.005, "tick %d" % tick)
			else:
				check(own.get("distance", INF) > 0.3, "nothing under %s in tick %d" % [x, tick])
