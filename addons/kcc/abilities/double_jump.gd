class_name KCCDoubleJump
extends KCCProcessor
## Lets a character jump again in the air. Landing resets the count of jumps.
##
## Put it in a character's [code]processors[/code]. It emits the event [code]double_jumped[/code].

## The button of the [KCCInput] to press.
@export var button := &"jump"
## How many jumps there are between two landings, not counting the one from the ground.
@export_range(1, 5, 1, "or_greater") var air_jumps := 1
## The upward speed after a jump in the air.
@export_range(1.0, 30.0, 0.1, "or_greater", "suffix:m/s") var speed := 7.0

var jumps_used := 0


func _init() -> void:
	networked_properties = ["jumps_used"]
	# It runs after flying, swimming and ladders, to see whether one of them has turned gravity off
	# or used the jump.
	priority = -10


func _prepare_gravity(character: KinematicCharacterController, data: KCCData) -> void:
	if data.is_grounded:
		jumps_used = 0
		return
	var is_falling_freely := data.gravity != Vector3.ZERO and data.jump_impulse == Vector3.ZERO
	var is_asked := jumps_used < air_jumps and character.get_input().is_just_pressed(button)
	# `jump` cancels downward speed but adds to upward speed, so the upward speed is subtracted.
	var boost := speed - maxf(data.dynamic_velocity.dot(character.up_direction), 0.0)
	if is_falling_freely and is_asked and boost > 0.0:
		jumps_used += 1
		character.jump(character.up_direction * boost * character.mass)
		character.emit_event(&"double_jumped")
