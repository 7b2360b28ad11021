extends "mirror_case.gd"
## Bodies made straight on the physics server, as terrain addons make them.


func sheet(half: float) -> Shape3D:
	return shape_of(&"ConcavePolygonShape3D", {"data": square(half)})


func terrain(side: int) -> Shape3D:
	return shape_of(&"HeightMapShape3D", {"map_width": side, "map_depth": side})


func test_one_sided_sheets_are_found_whichever_way_they_face() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 3
	for i: int in 60:
		var at := Vector3(i * 100 + random.randf() * 30, random.randf() * 30, random.randf() * -30)
		var basis := Basis.from_euler(Vector3(random.randf(), random.randf(), random.randf()) * TAU)
		server_body(sheet([0.3, 3.0, 40.0][i % 3]), placed(at, basis))
		var start := at + basis.y * 0.5
		if character == null:
			spawn_observer(start)
		character.teleport(start)
		await ticks(2)
		var hit := character.cast_ray(start, at - basis.y)
		check_near(hit.get("distance", INF), 0.5, 0.01, "sheet %d, facing %s" % [i, basis.y])


func test_floor_holds_at_spawn_and_in_the_tick_of_a_teleport() -> void:
	var places: Array[Vector3] = [Vector3(0, 1, 0), Vector3(300, -37, 9), Vector3(-90, 11, 500)]
	for i: int in places.size():
		server_body(terrain(16) if i == 1 else sheet(8.0), placed(places[i]))
	await ticks(1)
	spawn(places[0])
	for place: Vector3 in places:
		if place != places[0]:
			character.teleport(place)
		character.set_dynamic_velocity(Vector3.DOWN * 100.0)
		await ticks(1)
		check_stands_at(place.y, "at %s" % place)


func test_floor_made_in_the_same_frame_as_the_character() -> void:
	server_body(terrain(16))
	spawn(Vector3.ZERO)
	await ticks(3)
	check_stands_at(0.0, "the terrain")


func test_fast_fall_meets_a_sheet() -> void:
	server_body(sheet(2.0), placed(Vector3(0, -203, 0)))
	spawn()
	character.set_dynamic_velocity(Vector3.DOWN * 200.0)
	await ticks(70)
	check_stands_at(-203.0, "after a fall at 200 m/s")


func test_chunks_stream_in_and_out_under_a_runner() -> void:
	var chunks: Dictionary[int, RID] = {}
	spawn(Vector3.ZERO, {"kinematic_speed": 20.0})
	character.set_input_direction(Vector3.RIGHT)
	var lowest := 0.0
	for i: int in 300:
		var here := roundi(feet().x / 8.0)
		for index: int in [here, here + 1]:
			if index not in chunks:
				var shape := sheet(4.0) if index % 2 else terrain(9)
				chunks[index] = server_body(shape, placed(Vector3.RIGHT * index * 8))
		if here - 2 in chunks:
			free_server_body(chunks[here - 2])
			chunks.erase(here - 2)
		await ticks(1)
		lowest = minf(lowest, feet().y)
	check(feet().x > 90.0, "it ran on")
	check_near(lowest, 0.0, TOUCHING, "the lowest that it got")


func test_body_is_moved_relayered_taken_out_and_freed() -> void:
	Build.ground(self)
	var box := shape_of(&"BoxShape3D", {"size": Vector3(1, 4, 4)})
	var body := server_body(box, placed(Vector3(2.5, 0, 0)))
	spawn()
	await check_stopped_at(2.0, "made")
	PhysicsServer3D.body_set_state(
		body, PhysicsServer3D.BODY_STATE_TRANSFORM, placed(Vector3.RIGHT)
	)
	await check_stopped_at(3.0, "moved")
	PhysicsServer3D.body_set_shape_transform(body, 0, placed(Vector3(3.5, 0, 0)))
	await check_stopped_at(4.0, "its shape moved")
	PhysicsServer3D.body_set_collision_layer(body, 2)
	await ticks(2)
	check_eq(wall_ahead(), INF, "on another layer")
	PhysicsServer3D.body_set_collision_layer(body, 1)
	PhysicsServer3D.body_set_space(body, RID())
	await ticks(30)
	check_eq(wall_ahead(), INF, "out of its space")
	PhysicsServer3D.body_set_space(body, character.get_world_3d().space)
	await ticks(3)
	check_near(wall_ahead(), 4.0, EXACT, "back in it")
	free_server_body(body)
	await check_passes(5.0, "freed")


func test_silent_edit_is_seen_after_a_refresh() -> void:
	Build.ground(self)
	var box := BoxShape3D.new()
	server_body(box, placed(Vector3(3, 1, 0)))
	spawn()
	await ticks(3)
	PhysicsServer3D.shape_set_data(box.get_rid(), Vector3.ONE)
	character.refresh_collision()
	await ticks(1)
	check_near(wall_ahead(), 2.0, EXACT, "the grown box")


func test_shape_added_to_the_body_of_a_node() -> void:
	var ground := Build.ground(self)
	spawn()
	await ticks(3)
	var box := BoxShape3D.new()
	PhysicsServer3D.body_add_shape(ground.get_rid(), box.get_rid(), placed(Vector3(3, 1.5, 0)))
	await check_stopped_at(2.5, "the box that the node does not know of")


func test_attached_object_is_the_collider() -> void:
	var body := server_body(terrain(8))
	PhysicsServer3D.body_attach_object_instance_id(body, get_instance_id())
	spawn()
	await ticks(3)
	check_eq(character.cast_ray(Vector3.UP, Vector3.DOWN).get("collider"), self, "the collider")


func test_one_body_whose_patches_are_recycled() -> void:
	var patches: Array[Shape3D] = [terrain(9), terrain(9)]
	var body := server_body(patches[0])
	PhysicsServer3D.body_add_shape(body, patches[1].get_rid(), placed(Vector3.RIGHT * 8.0))
	spawn()
	await ticks(3)
	var heights := PackedFloat32Array()
	heights.resize(81)
	heights.fill(2.0)
	var data := {"width": 9, "depth": 9, "heights": heights, "min_height": 2.0, "max_height": 2.0}
	PhysicsServer3D.shape_set_data(patches[1].get_rid(), data)
	PhysicsServer3D.body_set_shape_transform(body, 1, placed(Vector3.LEFT * 8.0))
	await ticks(1)
	check_near(height_at(-8, 0), 2.0, EXACT, "the patch, refilled in its new place")
	check_eq(height_at(8, 0), -INF, "its old place")


func test_kinematic_body_carries_its_rider() -> void:
	var body := server_body(shape_of(&"BoxShape3D", {"size": Vector3(4, 1, 4)}))
	PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_KINEMATIC)
	spawn(Vector3.UP * 0.5)
	await ticks(5)
	for i: int in 60:
		var pose := placed(Vector3(0.1, 0.05, 0) * (i + 1))
		PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, pose)
		await ticks(1)
	await ticks(2)
	check_near(feet(), Vector3(6, 3.5, 0), 0.002, "the rider")
