extends "../case.gd"
## Running over the ridge of a roof does not launch the character.

const HALF_WIDTH := 4.0


func run() -> void:
	level.ground(60.0)
	var lane := 0.0
	for degrees: float in [15.0, 30.0, 45.0]:
		lane += 6.0
		var top := HALF_WIDTH * tan(deg_to_rad(degrees))
		var outline: PackedVector2Array = [
			Vector2(-HALF_WIDTH, 0), Vector2(HALF_WIDTH, 0), Vector2(0, top)
		]
		level.solid(level.prism_shape(outline, lane - 2.0, lane + 2.0))
		for speed: float in [6.0, 12.0]:
			trial = "%d deg %d m/s" % [degrees, speed]
			await start(Vector3(-HALF_WIDTH - 1.0, 0, lane))
			var trace := await walk(Vector3.RIGHT, speed, int(14.0 / (speed * DT)))
			expect_grounded(trace)
			at_most("height over the ridge", trace.heights().y - top, SKIN)
			at_least("distance", feet().x, HALF_WIDTH, "m")
