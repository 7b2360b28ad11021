extends "../case.gd"
## The cells of a GridMap, each a mesh of its own, make a smooth floor and a smooth wall.


func run() -> void:
	var cube := BoxMesh.new()
	var map := GridMap.new()
	map.mesh_library = MeshLibrary.new()
	map.mesh_library.create_item(0)
	map.mesh_library.set_item_shapes(0, [cube.create_trimesh_shape(), Transform3D.IDENTITY])
	map.cell_size = Vector3.ONE
	for x: int in range(-2, 24):
		for z: int in range(-4, 4):
			map.set_cell_item(Vector3i(x, -1, z), 0, (x * 7 + z * 3 + 50) % 24)
		for y: int in 3:
			map.set_cell_item(Vector3i(x, y, 3), 0, (x + y * 5 + 2) % 24)
	level.add_child(map)
	trial = "wall"
	await slide_along(Vector3(0, 0, 3), Vector3.RIGHT, Vector3.FORWARD, 10.0)
	trial = "floor"
	await cross_flat(Vector3(0, 0, -2), heading(4.0), 15.0, [3.0, 20.0])
