extends "../case.gd"
## Shapes collide at their scaled size: a sphere scaled evenly, a box and a mesh unevenly.


func run() -> void:
	var stretch := Basis.from_scale(Vector3(2, 6, 4))
	var cube := level.mesh_shape(BoxMesh.new().get_faces())
	level.ground()
	level.solid(level.sphere_shape(0.5), Transform3D(Basis() * 2.0, Vector3(1, 0.9, -6)))
	level.solid(level.box_shape(Vector3.ONE), Transform3D(stretch, Vector3(1, 1, 0)))
	level.solid(cube, Transform3D(stretch, Vector3(1, 1, 6)))
	await start(Vector3(-2, 0, -5.5))
	var trace := await walk(Vector3.RIGHT, 4.0, 60)
	expect_touching("sphere gap", trace.range_of(post_gap.bind(Vector3(1, 0, -6), 1.0)).x)
	await start(Vector3(-2, 0, 1.5))
	await expect_stop_at("box gap", 0.0)
	await start(Vector3(-2, 0, 7.5))
	await expect_stop_at("mesh gap", 0.0)
