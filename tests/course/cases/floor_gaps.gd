extends "../case.gd"
## Planks with gaps narrower than the capsule are crossed without a stop, and stood on in peace.

const PLANK := 0.5


func run() -> void:
	var lane := 0.0
	for gap: float in [0.02, 0.1, 0.3]:
		trial = "%d cm" % roundi(gap * 100.0)
		lane += 5.0
		for i: int in 20:
			var x := i * (PLANK + gap)
			level.box(Vector3(x, -0.2, lane - 2.0), Vector3(x + PLANK, 0, lane + 2.0))
		var sag := RADIUS - sqrt(RADIUS * RADIUS - gap * gap / 4.0)
		await start(Vector3(PLANK / 2.0, 0, lane))
		var trace := await walk(Vector3.RIGHT, 5.0, 90)
		at_least("pace", trace.spread(Vector3.RIGHT) / (90 * 5.0 * DT), 0.95, "%")
		at_most("dip", -trace.heights().x, sag + FLAT)
		at_most("hop", trace.heights().y, SKIN)
		expect_grounded(trace)

		await spawn(Vector3(PLANK + gap * 0.4, 0.1, lane))
		await idle(30)
		trace = await idle(30)
		expect_still(trace)
		expect_grounded(trace)
