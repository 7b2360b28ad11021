extends "../case.gd"
## Walking off-centre into a cylinder, a capsule or a sphere slides round it, never backwards.


func run() -> void:
	var shapes: Dictionary[String, Shape3D] = {
		"cylinder": level.cylinder_shape(1.0, 4.0),
		"capsule": level.capsule_shape(1.0, 5.0),
		"sphere": level.sphere_shape(1.0),
	}
	level.ground()
	var centres: Dictionary[String, Vector3] = {}
	for kind: String in shapes:
		centres[kind] = Vector3(0, HEIGHT / 2.0, centres.size() * 5.0 - 5.0)
		level.solid(shapes[kind], level.at(centres[kind]))
	for kind: String in shapes:
		trial = kind
		await start(Vector3(-3, 0, centres[kind].z + 0.5))
		var trace := await walk(Vector3.RIGHT, 4.0, 120)
		expect_touching("closest gap", trace.range_of(post_gap.bind(centres[kind], 1.0)).x)
		at_most("backward step", -trace.steps(Vector3.RIGHT).x, STILL)
		at_most("bump", trace.spread(Vector3.UP), FLAT)
		at_least("past the post", feet().x, 1.5)
		expect_grounded(trace)
