extends "../case.gd"
## A jump from below passes a one-sided floor as if nothing were there. The character lands on it if
## the feet have cleared it, and otherwise falls back through.

const TAKE_OFF := 10.0
const FLIGHT_TICKS := 70


func run() -> void:
	level.ground()
	var free := await _leap()
	var peak := free.heights().y
	# The sheet reaches only the head, the waist or the ankles, or the feet clear it.
	for height: float in [peak + 1.6, peak + 0.6, peak + 0.05, peak - 0.05, 2.0]:
		trial = "sheet at %.2f m" % height
		var corner := Vector3(-4.2, height, -4.1)
		var faces := level.sheet(corner, Vector3.RIGHT, Vector3.BACK, Vector2i(8, 8))
		var sheet := level.solid(level.mesh_shape(faces))
		var trace := await _leap()
		var rest := height if height < peak else 0.0
		var detour := 0.0
		for index: int in free.points.size():
			var expected := free.points[index]
			if index > 0 and expected.y < free.points[index - 1].y and expected.y < rest:
				break
			detour = maxf(detour, trace.points[index].distance_to(expected))
		at_most("distance from a free jump", detour, FLAT)
		expect_touching("gap to where it should land", feet().y - rest)
		sheet.free()


func _leap() -> Trace:
	await start(Vector3.ZERO)
	await tick(Vector3.RIGHT, 2.0, TAKE_OFF)
	return await walk(Vector3.RIGHT, 2.0, FLIGHT_TICKS)
