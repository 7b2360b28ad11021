extends "../case.gd"
## Standing on a walkable slope of 45 degrees, the character does not creep, before or after a walk.


func run() -> void:
	var normal := slope_normal(45.0)
	level.slab(Vector3.ZERO, normal, Vector3(12, 16, 0.5))
	await start(rest_on(Vector3.ZERO, normal))
	await _expect_no_creep()
	trial = "after walking"
	await walk(Vector3.RIGHT, 3.0, 40)
	at_least("climbed", feet().y, 1.2)
	await idle(5)
	await _expect_no_creep()
	expect_touching("slope gap", plane_gap(feet(), Vector3.ZERO, normal))


func _expect_no_creep() -> void:
	var trace := await idle(300)
	at_most("creep in 5 s", trace.points[0].distance_to(feet()), FLAT)
	expect_still(trace)
	expect_grounded(trace)
