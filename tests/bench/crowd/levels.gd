## The levels that a crowd walks, each a square around the origin.

const Build := preload("res://support/build.gd")

## The corners of the two triangles of one terrain cell.
const CELL_CORNERS: Array[Vector2i] = [
	Vector2i(0, 0), Vector2i(1, 0), Vector2i(0, 1), Vector2i(1, 0), Vector2i(1, 1), Vector2i(0, 1)
]
## In square metres of town.
const AREA_PER_OBSTACLE := 20


static func hill_height(x: float, z: float) -> float:
	return 2.0 * sin(x * 0.2) * cos(z * 0.2)


## Rolling hills: 80,000 triangles at a half size of 100.
static func terrain(parent: Node, half_size: int) -> void:
	var faces := PackedVector3Array()
	for z: int in range(-half_size, half_size):
		for x: int in range(-half_size, half_size):
			for corner: Vector2i in CELL_CORNERS:
				var at := Vector2(x + corner.x, z + corner.y)
				faces.append(Vector3(at.x, hill_height(at.x, at.y), at.y))
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	Build.with_shape(StaticBody3D.new(), parent, shape, Vector3.ZERO)


## Floor tiles, kerbs and walls, each its own body: 4,500 at a half size of 100.
static func town(parent: Node, half_size: int) -> void:
	var tile := BoxShape3D.new()
	tile.size = Vector3(4, 1, 4)
	for z: int in range(-half_size, half_size, 4):
		for x: int in range(-half_size, half_size, 4):
			Build.with_shape(StaticBody3D.new(), parent, tile, Vector3(x + 2, -0.5, z + 2))
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var reach := half_size - 5.0
	for i: int in 4 * half_size * half_size / AREA_PER_OBSTACLE:
		var box := BoxShape3D.new()
		box.size = Vector3(
			random.randf_range(0.5, 3), 2.0 if i % 2 else 0.2, random.randf_range(0.5, 3)
		)
		var at := Vector3(
			random.randf_range(-reach, reach), box.size.y / 2, random.randf_range(-reach, reach)
		)
		var body := StaticBody3D.new()
		body.rotation.y = random.randf() * TAU
		Build.with_shape(body, parent, box, at)


## A floor with four walls and nothing outside them, so whoever is pushed through one falls.
static func pen(parent: Node, half_size: float) -> void:
	var corner := Vector3(half_size, 0, half_size)
	Build.box(parent, Vector3.DOWN - corner, corner)
	for outward: Vector3 in [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]:
		var wall := BoxShape3D.new()
		wall.size = Vector3.ONE * 2.0 * (half_size + 1.0)
		Build.with_shape(StaticBody3D.new(), parent, wall, outward * (2.0 * half_size + 1.0))
