extends "mirror_case.gd"
## What cannot be collided with does no harm.


func test_unsupported_shape_warns_once_with_its_path() -> void:
	Build.ground(self)
	var body := Build.with_shape(
		StaticBody3D.new(), self, SeparationRayShape3D.new(), Vector3(1, 1, 0), "Feeler"
	)
	spawn()
	await ticks(5)
	body.position.y = 0.9
	(body.get_child(0).shape as SeparationRayShape3D).length = 2.0
	character.refresh_collision()
	await check_passes(1.0, "it is not solid")
	expect_warning("%s: a KinematicCharacterController cannot collide" % body.get_path())


func test_degenerate_and_non_finite_geometry_is_skipped() -> void:
	var line := PackedVector3Array([Vector3.ZERO, Vector3.RIGHT, Vector3.RIGHT * 2.0])
	var broken := PackedVector3Array([Vector3(NAN, 0, 0), Vector3.UP, Vector3(0, INF, 0)])
	var shapes: Array[Shape3D] = []
	# The engine has its own complaints about these, which differ from one physics engine to the other.
	Engine.print_error_messages = false
	for points: PackedVector3Array in [PackedVector3Array(), line, broken]:
		shapes.append(shape_of(&"ConvexPolygonShape3D", {"points": points}))
		shapes.append(shape_of(&"ConcavePolygonShape3D", {"data": points}))
	shapes.append(shape_of(&"BoxShape3D", {"size": Vector3.ZERO}))
	shapes.append(shape_of(&"SphereShape3D", {"radius": NAN}))
	shapes.append(shape_of(&"HeightMapShape3D", {"map_data": [NAN, NAN, NAN, NAN]}))
	shapes.append(null)
	for shape: Shape3D in shapes:
		solid(shape, Vector3(1, 1, 0))
	solid(BoxShape3D.new(), Vector3(2, 1, 0)).scale = Vector3.ZERO
	solid(shape_of(&"ConcavePolygonShape3D", {"data": line + square(9.0) + broken}))
	await ticks(2)
	Engine.print_error_messages = true
	spawn()
	await check_passes(3.0, "nothing is in the way")
	check_stands_at(0.0, "the sound triangles of a broken mesh")


func test_body_whose_transform_stops_being_finite() -> void:
	Build.ground(self)
	var wall := wall_at(2.0)
	spawn()
	await ticks(2)
	# Without this the engine would be told, and would have its own complaints.
	wall.set_notify_transform(false)
	for bad: Vector3 in [Vector3(NAN, 0, 0), Vector3.INF, Vector3.ONE * 1e30]:
		wall.position = bad
		await ticks(2)
		check_eq(wall_ahead(), INF, "at %s" % bad)
	wall.position = Vector3(3.25, 1.5, 0)
	await check_stopped_at(3.0, "sound again")
