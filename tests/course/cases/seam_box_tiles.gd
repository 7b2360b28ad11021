extends "../case.gd"
## A floor of separate one-metre boxes is as smooth as one slab.


func run() -> void:
	for x: int in range(-1, 27):
		for z: int in range(-1, 10):
			level.box(Vector3(x, -1, z), Vector3(x + 1, 0, z + 1))
	await cross_flat(Vector3(0.3, 0, 0.4), heading(17.0), 24.0, [60.0, 8.0])
