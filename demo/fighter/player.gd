extends "fighter.gd"
## A fighter that is played with the keyboard and mouse, or with a gamepad.

## In radians for each pixel, and for each second of a full tilt.
const MOUSE_SENSITIVITY := 0.0024
const STICK_SENSITIVITY := 3.2


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		_turn(event.screen_relative * MOUSE_SENSITIVITY)


func _process(delta: float) -> void:
	$Shoulder.position.y = lerpf(height - 0.15, $Shoulder.position.y, exp(-15.0 * delta))
	$Shoulder.rotation.x = render_data.look_pitch
	if is_locally_controlled():
		var stick := Input.get_vector(&"look_left", &"look_right", &"look_up", &"look_down")
		_turn(stick * stick.length() * STICK_SENSITIVITY * delta)
		# A click on the panel of settings is no shot.
		reads_input_map = get_viewport().gui_get_hovered_control() == null


func _gather_input(input: KCCInput) -> void:
	var stick := Input.get_vector(&"move_left", &"move_right", &"move_forward", &"move_back")
	input.direction = Vector3(stick.x, 0.0, stick.y).rotated(Vector3.UP, input.look_yaw)


func _turn(angles: Vector2) -> void:
	if angles != Vector2.ZERO:
		add_look_rotation(-angles.y, -angles.x)
