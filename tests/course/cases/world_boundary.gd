extends "../case.gd"
## On an endless plane the grounded flag never flickers, creeping, running or standing.


func run() -> void:
	level.solid(WorldBoundaryShape3D.new())
	await cross_flat(Vector3(1, 0, 2), heading(40.0), 10.0, [8.0, 1.0])
	trial = "idle"
	await idle(5)
	var trace := await idle(60)
	expect_still(trace)
	expect_grounded(trace)
