@tool
extends StaticBody3D
## Hills that are generated from noise: a HeightMapShape3D, and a mesh of the same triangles.

## The hills rise from nothing over this distance from the edge, in metres.
const RIM := 5.0
## The corners of a cell's two triangles, split as the height map splits them.
const CORNERS: Array[Vector2i] = [
	Vector2i(0, 0), Vector2i(1, 0), Vector2i(0, 1), Vector2i(1, 0), Vector2i(1, 1), Vector2i(0, 1)
]

## The size of the terrain, in cells of one metre.
@export var size := Vector2i(18, 22)
@export_range(0.0, 20.0, 0.1, "suffix:m") var peak := 5.0
@export var noise: Noise
## The colours from the foot to the peak.
@export var colors: Gradient
@export var material: Material


func _ready() -> void:
	var collider := CollisionShape3D.new()
	collider.shape = _height_map()
	add_child(collider)
	var surface := MeshInstance3D.new()
	surface.mesh = _mesh()
	surface.material_override = material
	add_child(surface)


func _point(cell: Vector2i) -> Vector3:
	var edge := mini(mini(cell.x, size.x - cell.x), mini(cell.y, size.y - cell.y))
	var height := peak * (0.5 + noise.get_noise_2dv(cell)) * smoothstep(0.0, RIM, edge)
	return Vector3(cell.x - size.x / 2.0, maxf(height, 0.0), cell.y - size.y / 2.0)


func _height_map() -> HeightMapShape3D:
	var heights := PackedFloat32Array()
	for z: int in size.y + 1:
		for x: int in size.x + 1:
			heights.append(_point(Vector2i(x, z)).y)
	var shape := HeightMapShape3D.new()
	shape.map_width = size.x + 1
	shape.map_depth = size.y + 1
	shape.map_data = heights
	return shape


func _mesh() -> ArrayMesh:
	var builder := SurfaceTool.new()
	builder.begin(Mesh.PRIMITIVE_TRIANGLES)
	builder.set_smooth_group(-1)
	for z: int in size.y:
		for x: int in size.x:
			for corner: Vector2i in CORNERS:
				var point := _point(Vector2i(x, z) + corner)
				builder.set_color(colors.sample(point.y / peak))
				builder.add_vertex(point)
	builder.generate_normals()
	return builder.commit()
