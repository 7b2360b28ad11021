extends KinematicCharacterController
## The player of lossy.gd: it turns sharply and jumps now and then.

## Whether look and direction change in every tick, as under a hand on a mouse.
var is_turning := false
## How often a tick has run, resimulations included.
var ticks := 0

var _gathered := 0


func _init() -> void:
	unnetworked_properties = ["ticks"]


func _gather_input(input: KCCInput) -> void:
	_gathered += 1
	var heading := floorf(_gathered / 40.0) * 2.4
	if is_turning:
		heading += _gathered * 0.02 + 0.5 * sin(_gathered * 0.13)
		input.look_yaw = wrapf(heading, -PI, PI)
		input.look_pitch = 0.6 * sin(_gathered * 0.07)
	input.direction = Vector3.RIGHT.rotated(Vector3.UP, heading)
	input.set_button(&"jump", _gathered % 90 == 0)


func _tick(_input: KCCInput, _delta: float) -> void:
	ticks += 1
