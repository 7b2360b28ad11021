extends "../case.gd"
## A ledge 10 cm above the step height is a wall, although the capsule's foot is round.


func run() -> void:
	level.ground()
	level.box(Vector3(0, 0, -4), Vector3(4, Driver.STEP_HEIGHT + 0.1, 4))
	for speed: float in [3.0, 12.0]:
		trial = "%d m/s" % speed
		await push_until_stuck(Vector3(-2, 0, 0), Vector3.RIGHT, speed)
		expect_touching("ledge gap", -feet().x - RADIUS)
