@icon("../icons/character.svg")
class_name KCCCharacterBody
extends KinematicCharacterController
## A predicted character that is scripted like a CharacterBody3D.
##
## To port a script, change [code]extends[/code], rename [code]_physics_process(delta)[/code] to
## [code]_tick(input, delta)[/code], write [code]input.[/code] for [code]Input.[/code], and list the
## variables that it changes in [member networked_properties].[br][br]
## It takes its capsule from a child [CollisionShape3D], and its origin is wherever the scene has
## it. Gravity, friction and walking are the script's to apply.

# gdlint: disable=max-public-methods

## Which surfaces there are.
enum MotionMode {
	## Floors, walls and ceilings, by their angle to [member up_direction].
	MOTION_MODE_GROUNDED,
	## Only walls, as in space.
	MOTION_MODE_FLOATING,
}

## What is added to [member velocity] on leaving a moving platform.
enum PlatformOnLeave {
	## The platform's velocity.
	PLATFORM_ON_LEAVE_ADD_VELOCITY,
	## The platform's velocity, without a downward part.
	PLATFORM_ON_LEAVE_ADD_UPWARD_VELOCITY,
	## Nothing.
	PLATFORM_ON_LEAVE_DO_NOTHING,
}

const MOTION_MODE_GROUNDED := MotionMode.MOTION_MODE_GROUNDED
const MOTION_MODE_FLOATING := MotionMode.MOTION_MODE_FLOATING
const PLATFORM_ON_LEAVE_ADD_VELOCITY := PlatformOnLeave.PLATFORM_ON_LEAVE_ADD_VELOCITY
const PLATFORM_ON_LEAVE_ADD_UPWARD_VELOCITY := PlatformOnLeave.PLATFORM_ON_LEAVE_ADD_UPWARD_VELOCITY
const PLATFORM_ON_LEAVE_DO_NOTHING := PlatformOnLeave.PLATFORM_ON_LEAVE_DO_NOTHING

const _KCC_LOCAL_CONTROL := preload("local_control.gd")

## Gives [code]_tick[/code] this machine's input actions while its player controls the character.
## Turn it off for a bot that shares the player's script, and set its buttons in
## [code]_gather_input[/code].
@export var reads_input_map := true:
	set(value):
		reads_input_map = value
		_kcc_read_actions(value)

## Whether there are floors and ceilings, or only walls.
@export_enum("Grounded", "Floating") var motion_mode: int = MOTION_MODE_GROUNDED:
	get:
		return _kcc_get_setting("motion_mode")
	set(value):
		_kcc_set_setting("motion_mode", value)

## Whether a jump slides along a sloping ceiling, or ends there.
@export var slide_on_ceiling := true:
	get:
		return _kcc_get_setting("slide_on_ceiling")
	set(value):
		_kcc_set_setting("slide_on_ceiling", value)

## A move that meets a wall within this angle of head-on stops instead of sliding. In grounded mode
## that holds only on the floor.
@export_range(0.0, 180.0, 0.1, "radians_as_degrees") var wall_min_slide_angle := PI / 12.0:
	get:
		return _kcc_get_setting("wall_min_slide_angle")
	set(value):
		_kcc_set_setting("wall_min_slide_angle", value)

@export_group("Floor", "floor_")

## Whether a character that stands on a slope stays there under gravity.
@export var floor_stop_on_slope := true:
	get:
		return _kcc_get_setting("floor_stop_on_slope")
	set(value):
		_kcc_set_setting("floor_stop_on_slope", value)

## Whether the speed along the ground is the same uphill and downhill.
@export var floor_constant_speed := false:
	get:
		return _kcc_get_setting("floor_constant_speed")
	set(value):
		_kcc_set_setting("floor_constant_speed", value)

## Whether walking is kept from climbing slopes that are steeper than [member floor_max_angle].
@export var floor_block_on_wall := true:
	get:
		return _kcc_get_setting("floor_block_on_wall")
	set(value):
		_kcc_set_setting("floor_block_on_wall", value)

## The steepest slope that is a floor. It is [member max_ground_angle] under another name.
@export_range(0.0, 90.0, 0.1, "radians_as_degrees") var floor_max_angle := PI / 4.0:
	get:
		return max_ground_angle
	set(value):
		max_ground_angle = minf(value, PI / 2.0)

## How far down a character that is not on its way up is pulled to stay on the floor. It is
## [member snap_distance] under another name.
@export_range(0.0, 1.0, 0.01, "or_greater", "suffix:m") var floor_snap_length := 0.1:
	get:
		return snap_distance
	set(value):
		snap_distance = value

@export_group("Moving Platform", "platform_")

## What is added to [member velocity] on leaving a moving platform.
@export_enum("Add Velocity", "Add Upward Velocity", "Do Nothing")
var platform_on_leave: int = PLATFORM_ON_LEAVE_ADD_VELOCITY:
	get:
		return _kcc_get_setting("platform_on_leave")
	set(value):
		_kcc_set_setting("platform_on_leave", value)

## The layers of the floors that carry the character.
@export_flags_3d_physics var platform_floor_layers := 0xFFFFFFFF:
	get:
		return _kcc_get_setting("platform_floor_layers")
	set(value):
		_kcc_set_setting("platform_floor_layers", value)

## The layers of the walls that carry the character while it is off the floor.
@export_flags_3d_physics var platform_wall_layers := 0:
	get:
		return _kcc_get_setting("platform_wall_layers")
	set(value):
		_kcc_set_setting("platform_wall_layers", value)

## The velocity for [method move_and_slide], in metres a second. It is sent and rolled back, so it
## need not be listed in [member networked_properties].
var velocity := Vector3.ZERO

## Accepted for scripts that set it. The solver resolves all contacts at once, so it has no effect.
var max_slides := 6

## Accepted for scripts that set it. The capsule rests with no gap, so it has no effect.
var safe_margin := 0.001

# An initializer runs even if a subclass has its own _init.
@warning_ignore("unused_private_class_variable")
var _kcc_is_body: bool = _kcc_become_body()


## Moves by [member velocity], sliding along what is in the way, and takes out of the velocity what
## was blocked. Returns whether it ran into anything. Call it from [code]_tick[/code].
func move_and_slide() -> bool:
	return _kcc_move_and_slide()


## Pulls the character down to a floor within [member floor_snap_length], even while it is on its
## way up. Call it from [code]_tick[/code].
func apply_floor_snap() -> void:
	_kcc_apply_floor_snap()


## Whether the last move ended on a floor.
func is_on_floor() -> bool:
	return _kcc_is_on_floor()


## Whether the last move ran into a wall.
func is_on_wall() -> bool:
	return data.is_on_wall


## Whether the last move ran into a ceiling.
func is_on_ceiling() -> bool:
	return data.is_on_ceiling


## Whether it is on a floor, and on no wall or ceiling.
func is_on_floor_only() -> bool:
	return is_on_floor() and not is_on_wall() and not is_on_ceiling()


## Whether it is on a wall, and on no floor or ceiling.
func is_on_wall_only() -> bool:
	return is_on_wall() and not is_on_floor() and not is_on_ceiling()


## Whether it is on a ceiling, and on no floor or wall.
func is_on_ceiling_only() -> bool:
	return is_on_ceiling() and not is_on_floor() and not is_on_wall()


## The normal of the floor, or zero.
func get_floor_normal() -> Vector3:
	return data.ground_normal


## The angle between the floor's normal and [param up], in radians.
func get_floor_angle(up := Vector3.UP) -> float:
	var normal := get_floor_normal()
	return PI / 2.0 if normal == Vector3.ZERO else KCCMath.angle(normal, up)


## The normal of the wall, or zero.
func get_wall_normal() -> Vector3:
	return data.wall_normal


## How many things the last move ran into.
func get_slide_collision_count() -> int:
	return data.contacts.size()


## One of the things that the last move ran into.
func get_slide_collision(slide_idx: int) -> KCCContact:
	return data.contacts[slide_idx]


## The last of the things that the last move ran into, or null.
func get_last_slide_collision() -> KCCContact:
	var contacts := data.contacts
	return null if contacts.is_empty() else contacts[-1]


## The distance that the last move really covered, over its time.
func get_real_velocity() -> Vector3:
	return data.real_velocity


## How far the last move really went.
func get_position_delta() -> Vector3:
	return data.real_velocity * data.update_delta_time


## The same as [method get_position_delta], as a move is not made in separate slides.
func get_last_motion() -> Vector3:
	return get_position_delta()


## The velocity of the floor underfoot.
func get_platform_velocity() -> Vector3:
	return data.ground_velocity


## The angular velocity of the floor underfoot.
func get_platform_angular_velocity() -> Vector3:
	return data.ground_angular_velocity


# The addon calls this when this machine's player gains or loses control of the character.
func _kcc_set_local_control(is_local: bool) -> void:
	_KCC_LOCAL_CONTROL.apply(self, is_local)
