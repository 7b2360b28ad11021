extends Node3D
## A terrain that is many bodies on the server, all attached to this node, as godot_voxel's is.

## How far the chunks go in each tick, in the node's frame.
var drift := Vector3.ZERO
## How far the node goes in each tick, with its chunks.
var travel := Vector3.ZERO

var _places: Dictionary[RID, Vector3] = {}
var _shapes: Array[Shape3D] = []


func _physics_process(_delta: float) -> void:
	position += travel
	for body: RID in _places:
		_places[body] += drift
		_put(body)


func _exit_tree() -> void:
	_places.keys().map(free_chunk)


## Adds a one-sided square that faces up.
func add_chunk(at: Vector3, width: float) -> RID:
	var plane := PlaneMesh.new()
	plane.size = Vector2(width, width)
	_shapes.append(plane.create_trimesh_shape())
	var body := PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_set_space(body, get_world_3d().space)
	PhysicsServer3D.body_attach_object_instance_id(body, get_instance_id())
	_places[body] = at
	_put(body)
	PhysicsServer3D.body_add_shape(body, _shapes[-1].get_rid())
	return body


func free_chunk(body: RID) -> void:
	_places.erase(body)
	PhysicsServer3D.free_rid(body)


func _put(body: RID) -> void:
	var pose := global_transform.translated_local(_places[body])
	PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, pose)
