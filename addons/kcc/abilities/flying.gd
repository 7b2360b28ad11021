class_name KCCFlying
extends KCCProcessor
## Switches between walking and flying at the press of a button.
##
## Put it in a character's [code]processors[/code]. The character rises and sinks with two more
## buttons, or with an input direction that points up or down. It emits the events
## [code]started_flying[/code] and [code]stopped_flying[/code].

## The button of the [KCCInput] that starts and stops the flight.
@export var button := &"fly"
## The button to hold to rise.
@export var up_button := &"jump"
## The button to hold to sink.
@export var down_button := &"crouch"
## The speed at full input, both horizontally and vertically.
@export_range(1.0, 50.0, 0.5, "or_greater", "suffix:m/s") var speed := 10.0
## How quickly the velocity follows the input.
@export_range(1.0, 200.0, 1.0, "or_greater", "suffix:m/s²") var acceleration := 40.0

var is_flying := false


func _init() -> void:
	networked_properties = ["is_flying"]


func _prepare_gravity(character: KinematicCharacterController, data: KCCData) -> void:
	var input := character.get_input()
	if input.is_just_pressed(button):
		is_flying = not is_flying
		character.emit_event(&"started_flying" if is_flying else &"stopped_flying")
	if not is_flying:
		return
	data.gravity = Vector3.ZERO
	data.jump_impulse = Vector3.ZERO
	data.kinematic_speed = speed
	data.acceleration = acceleration

	var climb := data.input_direction.dot(character.up_direction)
	climb += float(input.is_down(up_button)) - float(input.is_down(down_button))
	var wanted := character.up_direction * clampf(climb, -1.0, 1.0) * speed
	data.dynamic_velocity = data.dynamic_velocity.move_toward(
		wanted, acceleration * data.delta_time
	)
