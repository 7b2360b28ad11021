extends "../case.gd"
## Jumping at a 60 degree slope again and again gets no higher than the energy of one running jump.

const SPEED := 4.0
const JUMP := 6.0


func run() -> void:
	var normal := slope_normal(60.0)
	level.ground()
	level.slab(Vector3.ZERO, normal, Vector3(12, 40, 0.5))
	await start(Vector3(-2, 0, 0))
	var trace := await walk(Vector3.RIGHT, SPEED, 300, JUMP)
	var jump_only := JUMP * JUMP / (2.0 * GRAVITY)
	var with_run := jump_only + SPEED * SPEED / (2.0 * GRAVITY)
	expect("highest point", trace.heights().y, jump_only - 0.08, with_run + 0.08)
	expect_touching("closest gap", trace.range_of(plane_gap.bind(Vector3.ZERO, normal)).x)
	await idle(90)
	expect_touching("final floor gap", feet().y)
