extends "../case.gd"
## A fast bar swings a quarter turn and stops 75 cm short of a thin wall. The character it hits
## must end up between the two, having passed through neither.

const WALL_Z := -0.8
const HALF_THICKNESS := 0.05


func run() -> void:
	level.ground(40.0)
	level.box(Vector3(-10, 0, WALL_Z - 0.02), Vector3(18, 4, WALL_Z))
	var bar := level.mover(level.box_shape(Vector3(12, 0.6, HALF_THICKNESS * 2.0)), _pose(PI / 2.0))
	(bar.get_child(0) as Node3D).position.x = 6.0
	for rate: float in [6.0, 20.0]:
		trial = "%d rad/s" % rate
		await despawn()
		bar.transform = _pose(PI / 2.0)
		await start(Vector3(2, 0, 0.6))
		var wall_gap := INF
		for i: int in 45:
			bar.transform = _pose(maxf(PI / 2.0 - rate * DT * (i + 1), 0.0))
			await tick()
			wall_gap = minf(wall_gap, feet().z - RADIUS - WALL_Z)
		at_least("final bar gap", -HALF_THICKNESS - feet().z - RADIUS, -FLAT)
		at_least("least wall gap", wall_gap, -0.01)
		guard("final height", feet().y)


func _pose(angle: float) -> Transform3D:
	return Transform3D(Basis(Vector3.DOWN, angle), Vector3(0, 0.9, 0))
