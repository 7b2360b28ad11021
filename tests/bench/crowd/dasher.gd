extends KinematicCharacterController
## A whole predicted player with a sprint and a dash. Two variables stand in for its keyboard.

var direction := Vector3.ZERO
var held: StringName
var dash_cooldown := 0.0


func _init() -> void:
	networked_properties = ["dash_cooldown"]


func _gather_input(input: KCCInput) -> void:
	input.direction = direction
	for action: StringName in [&"jump", &"sprint", &"dash"]:
		input.set_button(action, action == held)


func _tick(input: KCCInput, delta: float) -> void:
	kinematic_speed = 9.0 if input.is_down(&"sprint") else 6.0
	dash_cooldown = maxf(dash_cooldown - delta, 0.0)
	if input.is_just_pressed(&"dash") and dash_cooldown == 0.0:
		add_external_impulse(input.direction * 15.0)
		dash_cooldown = 1.0
		emit_event(&"dashed")
