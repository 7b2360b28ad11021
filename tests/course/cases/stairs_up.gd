extends "../case.gd"
## Steps below the step height are climbed without jumping, at half walking pace or better.

const STEPS := 8


func run() -> void:
	level.ground()
	level.stairs(STEPS, 0.18, 0.28, 0.0)
	level.stairs(STEPS, 0.3, 0.4, 5.0)
	await _climb(0.18, 0.28, 0.0, 4.0)
	await _climb(0.3, 0.4, 5.0, 1.5)


func _climb(rise: float, tread: float, z: float, speed: float) -> void:
	trial = "%d cm steps" % roundi(rise * 100.0)
	await start(Vector3(-1, 0, z))
	var trace := await walk(Vector3.RIGHT, speed, int(2.0 * (1.0 + STEPS * tread) / (speed * DT)))
	expect("height reached", feet().y, STEPS * rise - FLAT, STEPS * rise + SKIN)
	expect_grounded(trace)
