class_name KCCSwimming
extends KCCProcessor
## Water: a character wades in the shallows, swims where it is deep, and floats up when left alone.
##
## Give it to a [KCCProcessorCarrier] under an area of any shape. Two buttons rise and dive, and so
## does an input direction that points up or down. At the surface the first one leaps out.

## The character swims when the water is above this share of its height.
const WAIST := 0.5
## It floats with the water at this share of its height.
const SHOULDERS := 0.75

## The button of the [KCCInput] that rises and leaps out.
@export var up_button := &"jump"
## The button that dives.
@export var down_button := &"crouch"
## The speed at full input, both level and vertical.
@export_range(0.5, 10.0, 0.1, "or_greater", "suffix:m/s") var speed := 3.5
## How fast a character rises when left alone. Below zero it sinks.
@export_range(-3.0, 3.0, 0.1, "suffix:m/s") var float_speed := 1.0
## How quickly the water takes away speed, as that of a dive.
@export_range(0.5, 20.0, 0.1, "or_greater", "suffix:/s") var drag := 6.0
## The upward speed of the leap out of the water.
@export_range(0.0, 20.0, 0.1, "or_greater", "suffix:m/s") var leap_speed := 9.0


func _prepare_gravity(character: KinematicCharacterController, data: KCCData) -> void:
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


# Whether the water comes up to a share of the character's height.
func _reaches(character: KinematicCharacterController, share: float) -> bool:
	var lift := character.up_direction * character.height * share
	return get_collider() in character.overlap_capsule(character.data.target_position + lift)
