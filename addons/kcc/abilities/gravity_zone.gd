class_name KCCGravityZone
extends KCCProcessor
## Replaces gravity for the characters that touch it, and rotates them so that their feet point
## along it.
##
## Give it to a [KCCProcessorCarrier] under an area. A character that leaves the area rotates back
## to its own gravity.

## The acceleration of the zone's gravity.
@export_range(0.0, 50.0, 0.1, "or_greater", "suffix:m/s²") var strength := 20.0
## The direction of the pull, in the area's local space.
@export var direction := Vector3.DOWN
## Pulls towards the area's origin instead, as a planet does.
@export var pulls_to_center := false
## How quickly the character's [code]up_direction[/code] turns. At zero it is left alone.
@export_range(0.0, 1080.0, 1.0, "radians_as_degrees", "suffix:°/s") var turn_speed := TAU

var has_left := false
var is_turning := false


func _init() -> void:
	networked_properties = ["has_left", "is_turning"]
	# It needs the gravity to turn the character, so it runs before flying or swimming sets that to
	# zero.
	priority = 10


func _begin_move(_character: KinematicCharacterController, data: KCCData) -> void:
	var zone: Node3D = get_collider()
	if zone == null or has_left:
		return
	var center := zone.global_position - data.target_position
	data.gravity = (
		(center if pulls_to_center else zone.global_basis * direction).normalized() * strength
	)


func _prepare_gravity(character: KinematicCharacterController, data: KCCData) -> void:
	var up := character.up_direction
	var wanted := -data.gravity.normalized()
	is_turning = false
	if turn_speed == 0.0 or wanted == Vector3.ZERO:
		return
	# If the zone has been freed, this is its last update, so the turn finishes at once.
	var step := turn_speed * data.delta_time if get_collider() != null else INF
	is_turning = KCCMath.angle(up, wanted) > step
	var axis := up.cross(wanted)
	if axis.is_zero_approx():
		axis = data.transform_rotation * Vector3.FORWARD
	character.up_direction = KCCMath.turn(axis, step) * up if is_turning else wanted


func _stay(_character: KinematicCharacterController, _data: KCCData) -> void:
	has_left = false


func _can_exit(_character: KinematicCharacterController, _data: KCCData) -> bool:
	var has_turned_back := has_left and not is_turning
	has_left = true
	return has_turned_back
