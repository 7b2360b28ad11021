extends "../case.gd"
## A fast slide over the joint of two level boxes must not hop: there is no edge to hit.


func run() -> void:
	level.box(Vector3(-15, -1, -3), Vector3(0, 0, 3))
	level.box(Vector3(0, -1, -3), Vector3(15, 0, 3))
	# Each speed ends a tick at a different distance from the joint.
	await cross_flat(Vector3(-10.2, 0, 0), Vector3.RIGHT, 20.0, [60.0, 47.0, 34.0, 19.0, 8.0])
