@icon("../icons/model.svg")
class_name KCCModel
extends Node3D
## Holds a character's model, turns it, and tells its [AnimationTree] how the character moves.
##
## Add it to any character, and put your model under it, facing -Z. It works alike on every peer and
## sends nothing. It is only for show: no tick may read it, and a hitbox belongs beside it.

## Which way the model faces.
enum Facing {
	## Where the character looks, as in a shooter.
	LOOK,
	## Where it walks, while the look is free.
	MOVEMENT,
}

## The variables that [member tree_parameters] may name.
const OUTPUTS: Array[StringName] = [
	&"local_velocity",
	&"walk_velocity",
	&"walk_speed",
	&"vertical_speed",
	&"is_grounded",
	&"is_crouching",
	&"is_seated",
	&"air_blend",
	&"crouch_blend",
	&"seat_blend",
	&"turn_rate",
	&"aim_pitch",
	&"aim_yaw",
]
const OwnView := preload("own_view.gd")

## Below this speed, in metres a second, a model that faces its movement keeps its heading.
const LEAST_TURNING_SPEED := 0.3
## A character crouches while it has less than this share of the height that it started with.
const CROUCH_SHARE := 0.9

## Which way the model faces.
@export var facing := Facing.LOOK
## How quickly a model that faces its movement turns.
@export_range(0.0, 2160.0, 1.0, "radians_as_degrees", "suffix:°/s") var turn_speed := 2.0 * TAU
## About how long the velocities, blends and turn rate take to follow a change. With zero they jump.
@export_range(0.0, 1.0, 0.01, "suffix:s") var smoothing_time := 0.08
## Draws only the model's shadow while the camera is inside the character, as in first person.
@export var hide_from_own_camera := true
## The tree that gets [member tree_parameters]. If empty, it is the first one below this node.
@export var animation_tree: AnimationTree
## For each parameter of the tree, the variable of this node that sets it. For example,
## [code]parameters/Run/blend_position[/code] to [code]walk_velocity[/code].
@export var tree_parameters: Dictionary[StringName, StringName] = {}

## The character's velocity along the model's axes, in metres a second. A platform's is left out.
var local_velocity := Vector3.ZERO
## The level part of that, with x to the right and y forward. It suits a BlendSpace2D.
var walk_velocity := Vector2.ZERO
## The length of that. It suits a BlendSpace1D.
var walk_speed := 0.0
## How fast the character rises, in metres a second.
var vertical_speed := 0.0
## Whether the character stands on the ground, or sits.
var is_grounded := true
## Whether the character is shorter than it started.
var is_crouching := false
## Whether [code]attach_to_base[/code] holds the character.
var is_seated := false
## Goes from 0 on the ground to 1 in the air. It suits a Blend2.
var air_blend := 0.0
## Goes from 0 to 1 as the character crouches.
var crouch_blend := 0.0
## Goes from 0 to 1 as the character takes a seat.
var seat_blend := 0.0
## How fast the model turns to its left, in radians a second.
var turn_rate := 0.0
## How far the character looks up, in radians.
var aim_pitch := 0.0
## How far the character looks to the left of where the model faces, in radians.
var aim_yaw := 0.0

var _character: KinematicCharacterController
var _own_view := OwnView.new()
var _standing_height := 0.0
## The model's direction in the frame of what it rides, so that a turntable is not a turn. It is
## zero when the model has just been put somewhere.
var _heading := Vector3.ZERO
var _base: Node3D


# Unlike _ready and _process, this also runs under a script that extends this one.
func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		_character = get_parent() as KinematicCharacterController
		if _character == null:
			push_error("%s: a KCCModel has to be the child of a character." % name)
			return
		_face_the_look()
		_character.teleported.connect(_face_the_look)
		_character.view_changed.connect(_face_the_look.unbind(1))
		_find_tree()
		# Nothing is drawn there, and the render data is not kept up.
		set_process_internal(not OS.has_feature("dedicated_server"))
	elif what == NOTIFICATION_INTERNAL_PROCESS:
		_follow(get_process_delta_time())


func _find_tree() -> void:
	if animation_tree == null:
		animation_tree = find_children("*", "AnimationTree", true, false).pop_front()
	if animation_tree == null and not tree_parameters.is_empty():
		push_error("%s: Tree Parameters needs an Animation Tree." % name)
	tree_parameters = tree_parameters.duplicate()
	for parameter: StringName in tree_parameters.keys() if animation_tree else []:
		var problem := _problem_with(parameter, tree_parameters[parameter])
		if problem:
			push_error('%s: Tree Parameters cannot set "%s". %s' % [name, parameter, problem])
			tree_parameters.erase(parameter)


func _problem_with(parameter: StringName, variable: StringName) -> String:
	if variable not in self:
		return '"%s" is none of %s.' % [variable, ", ".join(OUTPUTS)]
	if parameter not in animation_tree:
		return "The tree has no such parameter. Right-click one, and choose Copy Property Path."
	var types: Array[int] = [typeof(animation_tree.get(parameter)), typeof(get(variable))]
	if types[0] != types[1] and (TYPE_VECTOR2 in types or TYPE_VECTOR3 in types):
		return (
			'It takes a %s, but "%s" is a %s.'
			% [type_string(types[0]), variable, type_string(types[1])]
		)
	return ""


func _follow(delta: float) -> void:
	if delta <= 0.0:
		return
	var drawn := _character.render_data
	var share := 1.0 - exp(-delta / smoothing_time) if smoothing_time > 0.0 else 1.0
	_standing_height = _standing_height if _standing_height > 0.0 else _character.height
	is_seated = _character.is_attached_to_base()
	is_grounded = drawn.is_grounded or is_seated
	is_crouching = _character.height < _standing_height * CROUCH_SHARE
	air_blend = lerpf(air_blend, float(not is_grounded), share)
	crouch_blend = lerpf(crouch_blend, float(is_crouching), share)
	seat_blend = lerpf(seat_blend, float(is_seated), share)

	var velocity := Vector3.ZERO if is_seated else drawn.kinematic_velocity + drawn.dynamic_velocity
	# A push does not turn it, but a KCCCharacterBody has only the one velocity.
	var walking := velocity if _character is KCCCharacterBody else drawn.kinematic_velocity
	turn_rate = lerpf(turn_rate, _turn(walking, delta) / delta, share)
	local_velocity = local_velocity.lerp(velocity * global_basis.orthonormalized(), share)
	walk_velocity = Vector2(local_velocity.x, -local_velocity.z)
	walk_speed = walk_velocity.length()
	vertical_speed = local_velocity.y
	aim_pitch = drawn.look_pitch
	aim_yaw = _angle_to(-global_basis.z, -_character.global_basis.z)

	if is_instance_valid(animation_tree):
		for parameter: StringName in tree_parameters:
			animation_tree.set(parameter, get(tree_parameters[parameter]))
	_own_view.hide_if_inside(self, _character, hide_from_own_camera)


func _face_the_look() -> void:
	rotation.y = 0.0
	_base = null
	_heading = Vector3.ZERO


## Faces the model as `facing` says, and returns by how much it has turned.
func _turn(velocity: Vector3, delta: float) -> float:
	var ahead := -_character.global_basis.z
	var before := _base.global_basis * _heading if _is_usable(_base) else _heading
	before = before if before != Vector3.ZERO else ahead
	if facing == Facing.MOVEMENT and not is_seated:
		var level := velocity.slide(_character.global_basis.y.normalized())
		var wanted := _angle_to(before, level) if level.length() > LEAST_TURNING_SPEED else 0.0
		rotation.y = (
			_angle_to(ahead, before) + clampf(wanted, -turn_speed * delta, turn_speed * delta)
		)
	else:
		rotation.y = rotate_toward(rotation.y, 0.0, turn_speed * delta)
	_base = _character.get_movement_base() as Node3D
	_heading = (
		_base.global_basis.inverse() * -global_basis.z if _is_usable(_base) else -global_basis.z
	)
	return _angle_to(before, -global_basis.z)


func _angle_to(from: Vector3, to: Vector3) -> float:
	var up := _character.global_basis.y.normalized()
	return from.slide(up).signed_angle_to(to.slide(up), up)


static func _is_usable(node: Variant) -> bool:
	return is_instance_valid(node) and (node as Node).is_inside_tree()
