extends "../case.gd"
## A room carved with CSG has a smooth floor and wall, however the cuts triangulate them.


func run() -> void:
	var room := CSGBox3D.new()
	room.size = Vector3(22, 10, 12)
	room.use_collision = true
	_carve(room, Vector3(0, 2, 0), Vector3(20, 4, 10))
	for x: int in range(-8, 9, 2):
		# Windows above head height, and pits beside the lane.
		_carve(room, Vector3(x, 2.8, -5), Vector3(0.8, 0.8, 1))
		_carve(room, Vector3(x, 0, 4), Vector3(0.6, 1, 0.6))
	level.add_child(room)
	await cross_flat(Vector3(-9, 0, 0), heading(4.0), 15.0, [8.0])
	await slide_along(Vector3(-8, 0, -5), Vector3.RIGHT, Vector3.BACK, 14.0)


func _carve(room: CSGShape3D, centre: Vector3, size: Vector3) -> void:
	var cut := CSGBox3D.new()
	cut.operation = CSGShape3D.OPERATION_SUBTRACTION
	cut.size = size
	cut.position = centre
	room.add_child(cut)
