extends KinematicCharacterController
## The script of the saved characters. The recording depends on what it does, so do not change that.

@export var dash_speed := 4.0

var stamina := 100.0
var dashes := 0
var is_tired := false
var last_dash_at := Vector3.ZERO

## What the player is doing while the recording is made. A replay takes its input from the file.
var steering := Vector3.ZERO
var held := &""
## What each tick began with, for the test to read.
var trace: Array[Dictionary] = []


func _gather_input(input: KCCInput) -> void:
	input.direction = steering
	input.look_yaw += 0.01
	input.set_button(&"jump", held == &"jump")
	input.set_button(&"dash", held == &"dash")
	input.set_value(&"effort", 0.25)


func _tick(input: KCCInput, _delta: float) -> void:
	stamina -= input.get_value(&"effort")
	is_tired = stamina < 50.0
	if input.is_just_pressed(&"dash"):
		dashes += 1
		last_dash_at = data.target_position
		add_external_impulse(input.direction * dash_speed)
		emit_event(&"dashed")
	var variables := [stamina, dashes, is_tired]
	trace.append({at = data.target_position, is_grounded = data.is_grounded, variables = variables})
