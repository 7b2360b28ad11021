extends "../case.gd"
## A jump into a ceiling stops there and falls at once, and a run under it keeps its speed.

const CEILING := HEIGHT + 0.4


func run() -> void:
	level.ground(40.0)
	for i: int in 20:
		level.box(Vector3(i - 2, CEILING, -2), Vector3(i - 1, CEILING + 0.1, 2))
	await start(Vector3.ZERO)
	await tick(Vector3.RIGHT, 6.0, 12.0)
	var trace := await walk(Vector3.RIGHT, 6.0, 30)
	expect("highest", trace.heights().y, 0.4 - 0.03, 0.4 + FLAT)
	at_least("slowest tick", trace.steps(Vector3.RIGHT).x / (6.0 * DT), 0.95, "%")
	# It rises for 2 ticks, and a fall of 40 cm takes 12.
	at_most("airborne", trace.air_ticks(), 16, "ticks")
