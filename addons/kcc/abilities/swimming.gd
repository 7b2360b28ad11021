class_name KCCSwimming
extends KCCProcessor
## Makes an area behave as water. A character wades where it is shallow, swims where it is deep, and
## floats up when there is no input.
##
## Give it to a [KCCProcessorCarrier] under an area of any shape. The character rises and dives with
## two buttons, or with an input direction that points up or down. At the surface,
## [member up_button] leaps out of the water.

## The character swims when the water is above this fraction of its height.
const WAIST := 0.5
## It floats with the water at this fraction of its height.
const SHOULDERS := 0.75

## The button of the [KCCInput] that rises and leaps out.
@export var up_button := &"jump"
## The button that dives.
@export var down_button := &"crouch"
## The speed at full input, both horizontally and vertically.
@export_range(0.5, 10.0, 0.1, "or_greater", "suffix:m/s") var speed := 3.5
## How fast a character rises when there is no input. Below zero it sinks.
@export_range(-3.0, 3.0, 0.1, "suffix:m/s") var float_speed := 1.0
## How quickly the water slows a character, for example after it falls in.
@export_range(0.5, 20.0, 0.1, "or_greater", "suffix:/s") var drag := 6.0
## The upward speed of the leap out of the water.
@export_range(0.0, 20.0, 0.1, "or_greater", "suffix:m/s") var leap_speed := 9.0


func _prepare_gravity(character: KinematicCharacterController, data: KCCData) -> void:
	if get_collider() == null:
		return
	character.carry_with_base(get_collider())
	var up := character.up_direction
	var input := character.get_input()
	var is_under := _reaches(character, SHOULDERS)
	var rise := data.dynamic_velocity.dot(up)
	if not is_under and (rise > speed or not _reaches(character, WAIST)):
		return
	data.jump_impulse = Vector3.ZERO
	if not is_under and input.is_just_pressed(up_button):
		character.jump(up * (leap_speed - maxf(rise, 0.0)) * character.mass)
		return
	data.gravity = Vector3.ZERO
	data.kinematic_speed = speed
	data.acceleration = speed * drag

	var climb := data.input_direction.dot(up)
	climb += float(input.is_down(up_button)) - float(input.is_down(down_button))
	var wanted := lerpf(float_speed, signf(climb) * speed, minf(absf(climb), 1.0))
	if not is_under:
		wanted = minf(wanted, 0.0)
	var share := drag * data.delta_time / (1.0 + drag * data.delta_time)
	data.dynamic_velocity = data.dynamic_velocity.lerp(up * wanted, share)


# Whether the water comes up to a fraction of the character's height.
func _reaches(character: KinematicCharacterController, share: float) -> bool:
	var lift := character.up_direction * character.height * share
	return get_collider() in character.overlap_capsule(character.data.target_position + lift)
