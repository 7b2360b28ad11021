extends "../case.gd"
## The inner edges of a flat triangle mesh cannot be felt.


func run() -> void:
	var faces := level.sheet(
		Vector3(-1, 0, -1), Vector3.RIGHT / 2.0, Vector3.BACK / 2.0, Vector2i(56, 22)
	)
	level.solid(level.mesh_shape(faces))
	await cross_flat(Vector3(0.3, 0, 0.4), heading(17.0), 24.0, [60.0, 8.0])
