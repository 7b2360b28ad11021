extends "../case.gd"
## Sliding along a wall of separate boxes does not catch on the joints.


func run() -> void:
	level.ground()
	for x: int in range(-8, 8):
		level.box(Vector3(x, 0, -1), Vector3(x + 1, 3, 0))
	await slide_along(Vector3(-6.3, 0, 0), Vector3.RIGHT, Vector3.BACK, 12.0)
