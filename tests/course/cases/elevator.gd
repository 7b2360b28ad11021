extends "../case.gd"
## A lift rises and sinks 6 m at up to 6 m/s. It never accelerates as hard as gravity, so the
## character stays on its floor.


func run() -> void:
	var lift := level.mover(level.box_shape(Vector3(4, 0.2, 4)), _pose(0.0))
	await start(Vector3(0.5, 0, 0.3))
	await ride(lift, _pose, 180, 0.01)


func _pose(share: float) -> Transform3D:
	return level.at(Vector3(0, 3.0 * (1.0 - cos(share * TAU)) - 0.1, 0))
