extends KinematicCharacterController
## Walks a polygon and jumps. The corners are sharp, so only one who knows the input can predict it.

const TICKS_PER_SIDE := 20
const TICKS_PER_JUMP := 70

var _ticks := 0


func _physics_process(_delta: float) -> void:
	_ticks += 1


func _gather_input(input: KCCInput) -> void:
	input.look_yaw = wrapf(floorf(float(_ticks) / TICKS_PER_SIDE), -PI, PI)
	input.direction = Vector3.FORWARD.rotated(Vector3.UP, input.look_yaw)
	input.set_button(&"jump", _ticks % TICKS_PER_JUMP == 0)
