extends "recipe_case.gd"


func test_each_gamepad_drives_one_player_in_a_view_of_its_own() -> void:
	Build.ground(self)
	var screen: Control = recipe("Split screen").new()
	screen.size = Vector2(800, 600)
	add_child(screen)
	await ticks(5)
	var players := screen.find_children("*", "KinematicCharacterController", true, false)
	if not check_eq(players.size(), 2, "players"):
		return
	for gamepad: int in 2:
		var player: KCCPlayer = players[gamepad]
		var other: KCCPlayer = players[1 - gamepad]
		check_eq(player.get_viewport().get_camera_3d(), player.get_node("Head/Camera"), "camera")
		check_near(player.get_viewport().size.x, 400, 4, "the width of its view")
		var others_pose := other.global_transform
		_hold(gamepad, true)
		await ticks(15)
		_hold(gamepad, false)
		check(player.position.z < -0.5, "it walks")
		check(player.position.y > 0.5, "it jumps")
		check(player.data.look_yaw < -0.2, "it looks to the right")
		check(other.global_transform.is_equal_approx(others_pose), "the other one stands still")
		await ticks(90)


func _hold(gamepad: int, is_held: bool) -> void:
	for axis: JoyAxis in [JOY_AXIS_LEFT_Y, JOY_AXIS_RIGHT_X]:
		var tilt := InputEventJoypadMotion.new()
		tilt.device = gamepad
		tilt.axis = axis
		tilt.axis_value = float(is_held) * (-1.0 if axis == JOY_AXIS_LEFT_Y else 1.0)
		Input.parse_input_event(tilt)
	var press := InputEventJoypadButton.new()
	press.device = gamepad
	press.button_index = JOY_BUTTON_A
	press.pressed = is_held
	Input.parse_input_event(press)
