extends "../case.gd"
## Standing 3 m from the axis of a turntable, the character is on the same spot after a full turn.


func run() -> void:
	var table := level.mover(level.box_shape(Vector3(10, 0.4, 10)), _pose(0.0))
	await start(Vector3(3, 0, 0))
	await ride(table, _pose, 240, 0.02)


func _pose(share: float) -> Transform3D:
	return Transform3D(Basis(Vector3.UP, share * TAU), Vector3(0, -0.2, 0))
