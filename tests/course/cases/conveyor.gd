extends "../case.gd"
## A belt carries the character at its speed, adds to its walk, and lets it off onto the floor.

const BELT_SPEED := 3.0


func run() -> void:
	var belt := level.box(Vector3(-10, -1, -2), Vector3(0, 0, 2))
	level.box(Vector3(0, -1, -2), Vector3(10, 0, 2))
	await start(Vector3(-8, 0, 0))
	belt.constant_linear_velocity = Vector3.RIGHT * BELT_SPEED
	await idle(LAG)
	for speed: float in [0.0, 2.0]:
		trial = "walking back at %d m/s" % speed
		var trace := await walk(Vector3.LEFT, speed, 60)
		trace.drop_first(LAG)
		var steps := trace.steps(Vector3.RIGHT) / ((BELT_SPEED - speed) * DT)
		at_least("slowest tick", steps.x, 0.99, "%")
		at_most("fastest tick", steps.y, 1.01, "%")
		expect_grounded(trace)
	trial = "off the end"
	await idle(150)
	expect_still(await idle(10))
	expect("place", feet().x, -FLAT, 1.0)
