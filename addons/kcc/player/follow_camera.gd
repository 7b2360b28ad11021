extends Camera3D
## A camera that stays behind its parent, and comes closer when a wall is in the way.
##
## Unlike a [SpringArm3D] it checks for walls in every drawn frame, so a quick turn never puts the
## camera behind one.

## A ray that hits another character is cast again from this many metres inside it.
const RAY_RESTART := 0.01
## The rays end at these places around the camera, in units of [member clearance].
const RAY_ENDS: Array[Vector3] = [
	Vector3(0, 0, 1), Vector3(-1, -1, 1), Vector3(1, -1, 1), Vector3(-1, 1, 1), Vector3(1, 1, 1)
]

## Where the camera is when nothing is in the way, relative to the head.
@export var offset := Vector3(0.0, 0.5, 4.0)
## How far the camera stays from walls.
@export_range(0.0, 1.0, 0.01, "suffix:m") var clearance := 0.2
## How quickly the camera returns to its offset once the wall is out of the way.
@export_range(0.5, 30.0, 0.1, "suffix:/s") var return_speed := 5.0

## The fraction of the offset that is in use.
var _reach := 1.0

@onready var _head: Node3D = get_parent()
@onready var _character: KinematicCharacterController = _head.get_parent()


func _process(delta: float) -> void:
	if not current:
		return
	var room := 1.0
	for end: Vector3 in RAY_ENDS:
		room = minf(room, _free_share(_head.to_global(offset + end * clearance)))
	_reach = minf(room, lerpf(room, _reach, exp(-return_speed * delta)))
	position = offset * _reach


## The fraction of the way from the head to a point that no wall blocks. Characters do not count.
func _free_share(end: Vector3) -> float:
	var start := _head.global_position
	var hit := _character.cast_ray(start, end)
	while hit.get("collider") is KinematicCharacterController:
		hit = _character.cast_ray(hit.position.move_toward(end, RAY_RESTART), end)
	if hit.is_empty():
		return 1.0
	return maxf(start.distance_to(hit.position) - clearance, 0.0) / start.distance_to(end)
