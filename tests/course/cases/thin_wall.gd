extends "../case.gd"
## At 500 m/s, neither a 1 cm box nor a single sheet of triangles lets the character through.


func run() -> void:
	level.ground(100.0)
	level.box(Vector3(0, 0, -50), Vector3(0.01, 4, 50))
	var faces := level.sheet(
		Vector3(30, 0, -50), Vector3.UP * 4.0, Vector3.BACK * 4.0, Vector2i(1, 25)
	)
	level.solid(level.mesh_shape(faces))
	for x: float in [0.0, 30.0]:
		for degrees: float in [0.0, 40.0]:
			trial = "%s %d deg" % ["box" if x == 0.0 else "mesh", degrees]
			await start(Vector3(x - 11.3, 0, -41))
			var trace := await walk(heading(degrees), 500.0, 9)
			var gaps := trace.range_of(plane_gap.bind(Vector3(x, 0, 0), Vector3.LEFT))
			expect("closest gap", gaps.x, -0.01, NEAR)
