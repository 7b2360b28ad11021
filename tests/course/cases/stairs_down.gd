extends "../case.gd"
## Stairs are walked up and down at full speed, without a tick in the air.

const STEPS := 12
const RISE := 0.2
const TREAD := 0.3


func run() -> void:
	level.ground(40.0)
	level.stairs(STEPS, RISE, TREAD)
	for speed: float in [2.0, 6.0, 10.0]:
		await start(Vector3(-1, 0, 0))
		await _cross("up", Vector3.RIGHT, speed, STEPS * RISE)
		await _cross("down", Vector3.LEFT, speed, 0.0)


func _cross(way: String, direction: Vector3, speed: float, height: float) -> void:
	trial = "%s at %d m/s" % [way, speed]
	var ticks := int((STEPS * TREAD + 2.0) / (speed * DT))
	var trace := await walk(direction, speed, ticks)
	at_least("pace", trace.spread(direction) / (ticks * speed * DT), 0.9, "%")
	expect_grounded(trace)
	await idle(5)
	expect_touching("floor gap", feet().y - height)
