extends "mirror_case.gd"
## Every shape is solid, however it is placed.


func check_lands_on(shape: Shape3D, top: float) -> void:
	solid(shape)
	spawn(Vector3.UP * (top + 1.0))
	await ticks(40)
	check_stands_at(top, shape.get_class())


func hills(heights: PackedFloat32Array, width: int, depth: int) -> Shape3D:
	return shape_of(
		&"HeightMapShape3D", {"map_width": width, "map_depth": depth, "map_data": heights}
	)


func test_box() -> void:
	await check_lands_on(shape_of(&"BoxShape3D", {"size": Vector3(2, 3, 4)}), 1.5)


func test_sphere() -> void:
	await check_lands_on(shape_of(&"SphereShape3D", {"radius": 2.0}), 2.0)


func test_capsule() -> void:
	await check_lands_on(shape_of(&"CapsuleShape3D", {"height": 5.0, "radius": 1.0}), 2.5)


func test_cylinder() -> void:
	await check_lands_on(shape_of(&"CylinderShape3D", {"height": 3.0, "radius": 1.0}), 1.5)


func test_convex() -> void:
	var points := square(1.0) + PackedVector3Array([Vector3.DOWN])
	await check_lands_on(shape_of(&"ConvexPolygonShape3D", {"points": points}), 0.0)


func test_flat_convex() -> void:
	await check_lands_on(shape_of(&"ConvexPolygonShape3D", {"points": square(1.0)}), 0.0)


func test_world_boundary() -> void:
	await check_lands_on(shape_of(&"WorldBoundaryShape3D", {"plane": Plane(Vector3.UP, 2.0)}), 2.0)


func test_height_map_has_holes() -> void:
	var heights := PackedFloat32Array()
	for i: int in 11 * 7:
		heights.append(0.1 * (i % 11))
	heights[3 * 11 + 8] = NAN
	solid(hills(heights, 11, 7))
	spawn(Vector3(3, 2, 0))
	check_near(height_at(-2.5, 1.2), 0.25, EXACT, "the slope")
	check_near(height_at(2.1, -0.9), 0.71, EXACT, "the triangle that does not touch the hole")
	await ticks(60)
	check(feet().y < -3.0, "it fell through the hole")


func test_scaled_mirrored_and_nested_transforms() -> void:
	var outer := Node3D.new()
	outer.transform = placed(Vector3(10, 1, 0), Basis(Vector3.UP, PI / 2).scaled(Vector3.ONE * 2))
	add_child(outer)
	var inner := Node3D.new()
	inner.transform = placed(Vector3(0, 0.5, 1), Basis.from_scale(Vector3(-1, 1, 1)))
	outer.add_child(inner)
	var sheet := shape_of(&"ConcavePolygonShape3D", {"data": square(1.0)})
	var body := Build.with_shape(StaticBody3D.new(), inner, sheet, Vector3(3, 0, 0))
	(body.get_child(0) as Node3D).position.y = 0.25
	spawn(Vector3(13.8, 3, 7.8))
	await ticks(40)
	check_stands_at(2.5, "a corner of the mirrored sheet, which keeps its front")
	check_eq(height_at(14.1, 6), -INF, "beyond its edge")


func test_box_scaled_unevenly() -> void:
	solid(BoxShape3D.new()).scale = Vector3(8, 3, 1)
	spawn_observer()
	check_near(height_at(3.9, 0.4), 1.5, EXACT, "the top")
	check_eq(height_at(3.9, 0.6), -INF, "beside it")


func test_instances_share_one_copy_of_a_shape() -> void:
	var shape := shape_of(&"ConcavePolygonShape3D", {"data": square(1.0)})
	var bodies: Array[Node] = []
	for i: int in 50:
		bodies.append(solid(shape, Vector3(i * 3, 0, 0)))
	var listeners := shape.changed.get_connections().size()
	spawn_observer()
	await ticks(1)
	check_eq(shape.changed.get_connections().size(), listeners + 1, "copies that listen to it")
	shape.set("data", placed(Vector3.UP) * square(1.0))
	await ticks(1)
	for i: int in 50:
		check_near(height_at(i * 3, 0.2), 1.0, EXACT, "instance %d follows the edit" % i)
	for body: Node in bodies:
		body.free()
	await ticks(1)
	check_eq(shape.changed.get_connections().size(), 0, "copies once nothing uses it")


func test_suppress_convex_mesh_colliders_makes_a_hull_hollow() -> void:
	var points := square(4.0) + placed(Vector3.UP * 4.0) * square(4.0)
	solid(shape_of(&"ConvexPolygonShape3D", {"points": points}))
	spawn_observer(Vector3(-6, 1, 0))
	character.suppress_convex_mesh_colliders = true
	await check_stopped_at(-4.0, "from outside")
	character.teleport(Vector3(3, 1, 0))
	await ticks(10)
	check_near(feet(), Vector3(3, 1, 0), EXACT, "inside, where it touches no triangle")
	character.suppress_convex_mesh_colliders = false
	await ticks(30)
	check_near(feet().x, 4.0 + RADIUS, TOUCHING, "a solid hull puts it out")
