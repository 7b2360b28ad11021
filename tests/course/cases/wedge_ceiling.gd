extends "../case.gd"
## Under a ceiling that slopes down to the floor, the character stops where its head touches.


func run() -> void:
	var point := Vector3(0, HEIGHT, 0)
	var normal := slope_normal(160.0)
	level.ground()
	level.slab(point, normal, Vector3(12, 12, 0.5))
	for speed: float in [3.0, 12.0]:
		trial = "%d m/s" % speed
		await push_until_stuck(Vector3(-3, 0, 0), Vector3.RIGHT, speed)
		expect_touching("head gap", plane_gap(feet(), point, normal))
