extends "mirror_case.gd"
## Whatever makes a collider in Godot is solid, from the frame in which it is made.


func csg_box(parent: Node, size: Vector3, at: Vector3, operation := 0) -> CSGBox3D:
	var box := CSGBox3D.new()
	box.size = size
	box.position = at
	box.operation = operation as CSGShape3D.Operation
	box.use_collision = parent is not CSGShape3D
	parent.add_child(box)
	return box


## A map of cubes that are 2 m across. Item 0 fills a cell, and item 1 its half towards +x.
func grid_map() -> GridMap:
	var library := MeshLibrary.new()
	for item: int in 2:
		var shape := shape_of(&"BoxShape3D", {"size": Vector3(2 - item, 2, 2)})
		library.create_item(item)
		library.set_item_shapes(item, [shape, placed(Vector3.RIGHT * 0.5 * item)])
	var map := GridMap.new()
	map.mesh_library = library
	add_child(map)
	return map


func test_every_kind_of_body_is_a_wall() -> void:
	Build.ground(self)
	spawn()
	for type: StringName in [&"AnimatableBody3D", &"CharacterBody3D", &"RigidBody3D"]:
		var body: PhysicsBody3D = ClassDB.instantiate(type)
		body.set("freeze", true)
		wall_at(2.0, body)
		character.teleport(Vector3.ZERO)
		await check_stopped_at(2.0, type)
		body.free()


func test_area_is_a_hit_and_no_wall() -> void:
	Build.ground(self)
	var area := wall_at(2.0, Area3D.new())
	spawn()
	var entered: Array[Object] = []
	character.collision_entered.connect(entered.append)
	await check_passes(2.5, "the area")
	check_eq(entered.count(area), 1, "times that it was entered")


func test_collision_polygon() -> void:
	Build.ground(self)
	var outline := CollisionPolygon3D.new()
	outline.polygon = [
		Vector2(-1, 0), Vector2(4, 0), Vector2(4, 4), Vector2(3, 4), Vector2(3, 1), Vector2(-1, 1)
	]
	var body := StaticBody3D.new()
	body.add_child(outline)
	add_child(body)
	spawn(Vector3.UP)
	await check_stopped_at(3.0, "the upright of the L")
	check_stands_at(1.0, "the foot of the L")
	outline.depth = 4.0
	await ticks(2)
	check_near(height_at(0, 1.9), 1.0, EXACT, "after it is deepened")


func test_csg_is_there_in_the_frame_that_makes_it() -> void:
	csg_box(self, Vector3(8, 2, 8), Vector3.ZERO)
	spawn(Vector3.UP)
	check_near(height_at(2, 2), 1.0, EXACT, "before the first tick")
	await ticks(1)
	check_stands_at(1.0, "after it")


func test_csg_combiner_follows_rebuilds() -> void:
	Build.ground(self)
	var combiner := CSGCombiner3D.new()
	combiner.use_collision = true
	add_child(combiner)
	spawn()
	await ticks(3)
	csg_box(combiner, Vector3(1, 4, 8), Vector3(2.5, 2, 0))
	await check_stopped_at(2.0, "a wall added to an empty combiner")
	var door := csg_box(
		combiner, Vector3(2, 3, 2), Vector3(2.5, 1, 0), CSGShape3D.OPERATION_SUBTRACTION
	)
	await check_passes(3.0, "a door cut into it")
	character.teleport(Vector3.ZERO)
	door.position.z = 3.0
	await check_stopped_at(2.0, "the door moved aside")
	combiner.use_collision = false
	await check_passes(3.0, "collision switched off")
	character.teleport(Vector3.ZERO)
	combiner.use_collision = true
	await check_stopped_at(2.0, "and on again")
	combiner.collision_layer = 2
	await check_passes(3.0, "another layer")


func test_hidden_csg_is_as_solid_as_in_the_engine() -> void:
	Build.ground(self)
	var box := csg_box(self, Vector3(1, 4, 8), Vector3(2.5, 2, 0))
	box.hide()
	spawn()
	await check_stopped_at(2.0, "an invisible wall")
	box.size.x = 2.0
	character.teleport(Vector3.ZERO)
	await check_stopped_at(1.5, "which is resized")


func test_grid_map_with_turned_items_and_cell_scale() -> void:
	var map := grid_map()
	map.position.y = 1.0
	map.set_cell_item(Vector3i(0, 0, 0), 1)
	map.set_cell_item(
		Vector3i(-9, 0, 0), 1, map.get_orthogonal_index_from_basis(Basis(Vector3.UP, PI))
	)
	spawn(Vector3(1.5, 3, 1))
	await ticks(1)
	check_stands_at(3.0, "the first tick")
	check_eq(height_at(0.5, 1), -INF, "the empty half")
	check_near(height_at(-17.5, 1), 3.0, EXACT, "the full half of the turned item")
	check_eq(height_at(-16.5, 1), -INF, "its empty half")
	map.cell_scale = 0.5
	await ticks(2)
	check_near(height_at(1.25, 1), 2.5, EXACT, "at half the scale")


func test_grid_map_follows_its_cells_library_and_layer() -> void:
	Build.ground(self)
	var map := grid_map()
	spawn(Vector3(0, 0, 1))
	await ticks(3)
	map.set_cell_item(Vector3i(1, 0, 0), 0)
	await check_stopped_at(2.0, "a cell set in an empty map")
	map.set_cell_item(Vector3i(1, 0, 0), 1)
	await check_stopped_at(3.0, "another item")
	(map.mesh_library.get_item_shapes(1)[0] as BoxShape3D).size.x = 0.5
	await check_stopped_at(3.25, "the item's shape edited")
	map.position.x = 2.0
	await check_stopped_at(5.25, "the map moved")
	map.collision_layer = 2
	await ticks(2)
	check_eq(wall_ahead(), INF, "another layer")
	map.collision_layer = 1
	map.clear()
	await check_passes(6.0, "cleared")


func test_imported_gltf_collision() -> void:
	var model := Node3D.new()
	model.name = "Model"
	var ramp := PrismMesh.new()
	ramp.size = Vector3(8, 2, 4)
	Build.with_shape(StaticBody3D.new(), model, ramp.create_trimesh_shape(), Vector3.ZERO)
	Build.with_shape(StaticBody3D.new(), model, ramp.create_convex_shape(), Vector3(0, 0, 6))
	Build.box(model, Vector3(-1, 0, 11), Vector3(1, 2, 13))
	var document := GLTFDocument.new()
	var written := GLTFState.new()
	check_eq(document.append_from_scene(model, written), OK, "export")
	model.free()
	var loaded := GLTFState.new()
	check_eq(
		document.append_from_buffer(document.generate_buffer(written), "", loaded), OK, "import"
	)
	add_child(document.generate_scene(loaded))
	spawn(Vector3(0, 2.5, 12))
	await ticks(30)
	check_stands_at(2.0, "the box")
	check_near(height_at(2, 0), 0.0, EXACT, "the mesh")
	check_near(height_at(2, 6), 0.0, EXACT, "the hull")


func test_collision_made_from_a_mesh_instance() -> void:
	var instance := MeshInstance3D.new()
	instance.mesh = PlaneMesh.new()
	instance.transform = placed(Vector3.UP, Basis.from_scale(Vector3(5, 1, 5)))
	add_child(instance)
	instance.create_trimesh_collision()
	spawn(Vector3(4, 1.5, 4))
	await ticks(30)
	check_stands_at(1.0, "the scaled plane")


func test_edit_to_a_large_grid_map() -> void:
	var map := grid_map()
	for i: int in 10_000:
		map.set_cell_item(Vector3i(i % 100 - 50, -1, floori(i / 100.0) - 50), 0)
	spawn(Vector3(0, 0, 1))
	await ticks(3)
	map.set_cell_item(Vector3i(1, 0, 0), 0)
	await ticks(10)
	check_near(wall_ahead(), 2.0, EXACT, "the new cell")
	for item: int in [GridMap.INVALID_CELL_ITEM, 0, GridMap.INVALID_CELL_ITEM, 0]:
		for x: int in [-1, 0]:
			map.set_cell_item(Vector3i(x, -1, 0), item)
		await ticks(1)
		check_eq(character.fixed_data.is_grounded, item == 0, "in the tick of an edit underfoot")


func test_processor_carrier_added_to_a_body_in_play() -> void:
	var ground := Build.ground(self)
	spawn()
	await ticks(3)
	var carrier := KCCProcessorCarrier.new()
	ground.add_child(carrier)
	await ticks(3)
	carrier.processor = KCCProcessor.new()
	await ticks(3)
	check(character.fixed_data.collisions == [ground], "it interacts with the ground")
	carrier.free()
	await ticks(3)
	check_eq(character.fixed_data.collisions.size(), 0, "interactions once the carrier is gone")
