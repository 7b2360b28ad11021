extends KinematicCharacterController
## Walks in a curve, jumps, and dashes whenever a ray finds the floor.

var cooldown := 0.0
## Not networked, so that a test can change what the script does.
var cooldown_seconds := 0.5


func _init() -> void:
	networked_properties = ["cooldown"]


func _gather_input(input: KCCInput) -> void:
	input.look_yaw += 0.03
	input.direction = Vector3.FORWARD.rotated(Vector3.UP, input.look_yaw)
	input.set_button(&"jump", fixed_data.tick % 40 < 2)


func _tick(input: KCCInput, delta: float) -> void:
	cooldown = maxf(cooldown - delta, 0.0)
	var floor_below := cast_ray(position + Vector3.UP, position + Vector3.DOWN)
	if cooldown == 0.0 and not floor_below.is_empty():
		add_external_impulse(input.direction * 4.0)
		cooldown = cooldown_seconds
		emit_event(&"dashed")
