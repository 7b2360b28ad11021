class_name KCCDash
extends KCCProcessor
## A short horizontal burst of speed, on the ground or in the air. It goes in the input direction,
## or straight ahead if there is no input.
##
## Put it in a character's [code]processors[/code]. It emits the event [code]dashed[/code].

## The button of the [KCCInput] to press.
@export var button := &"dash"
## The speed during the dash. Afterwards the character slows down at its usual acceleration.
@export_range(1.0, 50.0, 0.5, "or_greater", "suffix:m/s") var speed := 20.0
## How long the dash lasts.
@export_range(0.02, 1.0, 0.01, "or_greater", "suffix:s") var duration := 0.15
## The shortest time from the start of one dash to the next.
@export_range(0.0, 5.0, 0.05, "or_greater", "suffix:s") var cooldown := 0.8

var direction := Vector3.ZERO
var time_left := 0.0
var cooldown_left := 0.0


func _init() -> void:
	networked_properties = ["direction", "time_left", "cooldown_left"]


func _begin_move(character: KinematicCharacterController, data: KCCData) -> void:
	if cooldown_left > 0.0 or not character.get_input().is_just_pressed(button):
		return
	direction = data.input_direction.slide(character.up_direction).normalized()
	if direction == Vector3.ZERO:
		direction = data.transform_rotation * Vector3.FORWARD
	time_left = duration
	cooldown_left = cooldown
	data.dynamic_velocity = Vector3.ZERO
	character.emit_event(&"dashed")


func _prepare_dynamic_velocity(character: KinematicCharacterController, data: KCCData) -> void:
	if _is_dashing(data) and data.dynamic_velocity.dot(character.up_direction) < 0.0:
		data.dynamic_velocity = data.dynamic_velocity.slide(character.up_direction)


func _prepare_kinematic_velocity(_character: KinematicCharacterController, data: KCCData) -> void:
	if _is_dashing(data):
		data.kinematic_velocity = direction * speed


func _end_move(_character: KinematicCharacterController, data: KCCData) -> void:
	time_left = maxf(time_left - data.delta_time, 0.0)
	cooldown_left = maxf(cooldown_left - data.delta_time, 0.0)


# Rounds to the nearest whole update, so that ticks and the shorter render updates agree.
func _is_dashing(data: KCCData) -> bool:
	return time_left > data.delta_time / 2.0
