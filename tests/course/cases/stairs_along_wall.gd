extends "../case.gd"
## Pressing against the wall beside a flight does not stop the climb or the descent.

const STEPS := 10
const RISE := 0.2
const TREAD := 0.3
const WALL_Z := 1.5
const SPEED := 5.0


func run() -> void:
	level.ground(40.0)
	level.stairs(STEPS, RISE, TREAD)
	level.box(Vector3(-8, 0, WALL_Z), Vector3(12, 6, WALL_Z + 0.5))
	for degrees: float in [20.0, 55.0]:
		await start(Vector3(-1, 0, WALL_Z - RADIUS - 0.01))
		await _cross(degrees, STEPS * RISE)
		await _cross(180.0 - degrees, 0.0)


func _cross(degrees: float, height: float) -> void:
	trial = "%d deg" % degrees
	var stride := absf(heading(degrees).x) * SPEED * DT
	var ticks := int((STEPS * TREAD + 2.0) / stride)
	var trace := await walk(heading(degrees), SPEED, ticks)
	at_least("pace", trace.spread(Vector3.RIGHT) / (ticks * stride), 0.9, "%")
	expect_grounded(trace)
	expect_touching("wall gap", WALL_Z - feet().z - RADIUS)
	expect_touching("floor gap", feet().y - height)
