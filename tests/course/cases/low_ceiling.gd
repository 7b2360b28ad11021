extends "../case.gd"
## A jump into a ceiling ends there and falls at once. 3 cm of headroom is enough to run.

const HEADROOM := 0.4


func run() -> void:
	level.ground()
	level.box(Vector3(-8, HEIGHT + HEADROOM, -2), Vector3(-4, 3, 2))
	level.box(Vector3(0, HEIGHT + 0.03, -2), Vector3(4, 3, 2))
	await start(Vector3(-6, 0, 0))
	await tick(Vector3.ZERO, 0.0, 8.0)
	var trace := await idle(60)
	# Four ticks up and twelve down; an unhindered jump would take 48.
	expect("airborne", trace.air_ticks(), 12, 20, "ticks")
	expect("least headroom", HEADROOM - trace.heights().y, -FLAT, NEAR)
	trial = "tunnel"
	await cross_flat(Vector3(-2, 0, 0), Vector3.RIGHT, 8.0, [5.0])
