extends "../case.gd"
## Dropped between two slopes too steep to stand on, the character rests in the crease and can
## move along it. Whether that counts as grounded is left open.

const SPEED := 4.0


func run() -> void:
	var normals: Array[Vector3] = [slope_normal(60.0), slope_normal(-60.0)]
	for normal: Vector3 in normals:
		level.slab(Vector3.ZERO, normal, Vector3(24, 8, 0.5))
	level.slab(Vector3(0, 0, 4), Vector3.FORWARD)
	await spawn(Vector3(0.4, 2, -6))
	await idle(90)
	expect_still(await idle(60))
	for normal: Vector3 in normals:
		expect_touching("slope gap", plane_gap(feet(), Vector3.ZERO, normal))
	var trace := await walk(Vector3.BACK, SPEED, 120)
	trace.drop_first(LAG)
	at_least("slowest tick", trace.steps(Vector3.BACK).x / (SPEED * DT), 0.95, "%")
	at_most("bump", trace.spread(Vector3.UP), FLAT)
	await walk(Vector3.BACK, SPEED, 60)
	guard("gap to the end wall", 4.0 - feet().z - RADIUS)
