extends Node3D
## A terrain that is one body on the server with a pool of height maps, as Terrain3D's is. They are
## parked, empty and disabled, until it lays them round its target.

const PARKED := Transform3D(Basis.IDENTITY, Vector3.ONE * 3.4028234e38)

## The width of a tile in metres, and how many tiles from the target it lays them.
var side := 16
var reach := 4
var target: Node3D
## What is added to every height.
var lift := 0.0

var _body := PhysicsServer3D.body_create()
var _shapes: Array[RID] = []
var _spare: Array[int] = []
var _laid: Dictionary[Vector2i, int] = {}
var _middle := Vector2i.MAX


func _ready() -> void:
	PhysicsServer3D.body_set_mode(_body, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_attach_object_instance_id(_body, get_instance_id())
	for index: int in 4 * reach * reach:
		_shapes.append(PhysicsServer3D.heightmap_shape_create())
		PhysicsServer3D.body_add_shape(_body, _shapes[index], PARKED, true)
		_spare.append(index)
	_physics_process(0.0)
	PhysicsServer3D.body_set_space(_body, get_world_3d().space)


func _physics_process(_delta: float) -> void:
	var middle := Vector2i((Vector2(target.position.x, target.position.z) / side).round())
	if middle == _middle:
		return
	_middle = middle
	for cell: Vector2i in _laid.keys():
		if not _is_wanted(cell):
			PhysicsServer3D.body_set_shape_disabled(_body, _laid[cell], true)
			_spare.append(_laid[cell])
			_laid.erase(cell)
	for x: int in range(-reach, reach):
		for z: int in range(-reach, reach):
			var cell := middle + Vector2i(x, z)
			if _is_wanted(cell) and not _laid.has(cell):
				_laid[cell] = _spare.pop_back()
				PhysicsServer3D.body_set_shape_transform(_body, _laid[cell], _pose_of(cell))
				_fill(cell)
				PhysicsServer3D.body_set_shape_disabled(_body, _laid[cell], false)


func _exit_tree() -> void:
	PhysicsServer3D.free_rid(_body)
	_shapes.map(PhysicsServer3D.free_rid)


func height_at(x: float, z: float) -> float:
	return 2.0 * sin(x * 0.1) + sin(z * 0.13) + lift


## Fills the tiles again where they are, as an edit does.
func refill() -> void:
	_laid.keys().map(_fill)


func set_tile_disabled(at: Vector3, is_disabled: bool) -> void:
	var cell := Vector2i((Vector2(at.x, at.z) / side).floor())
	PhysicsServer3D.body_set_shape_disabled(_body, _laid[cell], is_disabled)


func _is_wanted(cell: Vector2i) -> bool:
	return (Vector2(cell - _middle) + Vector2(0.5, 0.5)).length() <= reach


func _pose_of(cell: Vector2i) -> Transform3D:
	return Transform3D(Basis(Vector3.UP, PI / 2.0), Vector3(cell.x + 0.5, 0, cell.y + 0.5) * side)


func _fill(cell: Vector2i) -> void:
	var pose := _pose_of(cell)
	var heights := PackedFloat32Array()
	for row: int in side + 1:
		for column: int in side + 1:
			var point := pose * Vector3(column - side / 2.0, 0, row - side / 2.0)
			heights.append(height_at(roundf(point.x), roundf(point.z)))
	var data := {"width": side + 1, "depth": side + 1, "heights": heights}
	data.merge({"min_height": lift - 3.0, "max_height": lift + 3.0})
	PhysicsServer3D.shape_set_data(_shapes[_laid[cell]], data)
