extends "res://support/test_case.gd"
## Two ready-made players on one machine, each with its own controls.

const Build := preload("res://support/build.gd")
const ExtendedPlayer := preload("extended_player.gd")
const SCENE := preload("res://addons/kcc/player/third_person.tscn")

## Each action property, its default action, and which way it moves x, z, the yaw and the pitch.
const AXES := [
	["left_action", &"move_left", Vector4(-1, 0, 0, 0)],
	["right_action", &"move_right", Vector4(1, 0, 0, 0)],
	["forward_action", &"move_forward", Vector4(0, -1, 0, 0)],
	["back_action", &"move_back", Vector4(0, 1, 0, 0)],
	["look_stick_left_action", &"look_left", Vector4(0, 0, 1, 0)],
	["look_stick_right_action", &"look_right", Vector4(0, 0, -1, 0)],
	["look_stick_up_action", &"look_up", Vector4(0, 0, 0, 1)],
	["look_stick_down_action", &"look_down", Vector4(0, 0, 0, -1)],
]


func _ready() -> void:
	Build.ground(self)


func _exit_tree() -> void:
	InputMap.load_from_project_settings()


func test_each_player_walks_and_looks_by_its_own_actions() -> void:
	var actions := {}
	for axis: Array in AXES:
		actions[axis[0]] = _add_action("p2_" + axis[1])
	var players := [_spawn(), _spawn(actions)]
	await ticks(3)
	for axis: Array in AXES:
		for index: int in 2:
			var action: StringName = [axis[1], actions[axis[0]]][index]
			var before := players.map(_pose)
			Input.action_press(action)
			await ticks(5)
			Input.action_release(action)
			await ticks(10)
			var moved: Vector4 = _pose(players[index]) - before[index]
			check(moved.dot(axis[2]) > 0.2, "%s moves its player: %s" % [action, moved])
			check_near(_pose(players[1 - index]), before[1 - index], 1e-5, "the other player")


func test_each_player_presses_its_buttons_by_its_own_actions() -> void:
	var first := _spawn()
	var overrides: Dictionary[StringName, StringName] = {}
	for button: StringName in first.buttons:
		overrides[button] = _add_action("p2_" + button)
	var second := _spawn({"button_action_overrides": overrides})
	await ticks(3)
	for button: StringName in first.buttons:
		for action: StringName in [button, overrides[button]]:
			Input.action_press(action)
			await ticks(2)
			check_eq(first.get_input().is_down(button), action == button, "first, " + action)
			check_eq(second.get_input().is_down(button), action != button, "second, " + action)
			Input.action_release(action)
			await ticks(2)


func test_a_player_without_the_mouse_does_not_follow_it() -> void:
	var first := _spawn({"mouse_sensitivity": 0.01})
	var second := _spawn({"mouse_controls_look": false})
	await ticks(3)
	var drag := InputEventMouseMotion.new()
	drag.screen_relative = Vector2(50, 0)
	drag.button_mask = MOUSE_BUTTON_MASK_RIGHT
	get_viewport().push_input(drag)
	await ticks(2)
	check_near(first.fixed_data.look_yaw, -0.5, 0.001, "the first player's yaw")
	check_eq(second.fixed_data.look_yaw, 0.0, "the second player's yaw")


func test_a_player_without_the_mouse_neither_captures_nor_frees_it() -> void:
	var first: ExtendedPlayer = _spawn({"script": ExtendedPlayer})
	var second: ExtendedPlayer = _spawn({"script": ExtendedPlayer, "mouse_controls_look": false})
	await ticks(3)
	var click := InputEventMouseButton.new()
	click.button_index = MOUSE_BUTTON_LEFT
	click.pressed = true
	get_viewport().push_input(click)
	_push_action(&"ui_cancel")
	for player: KCCPlayer in [first, second]:
		remove_child(player)
		player.queue_free()
	check_eq(first.mouse_requests.slice(1), [true, false, false], "a click, Escape and leaving")
	check_eq(second.mouse_requests, [], "the second player's requests")


func test_another_action_can_free_the_mouse() -> void:
	var player: ExtendedPlayer = _spawn(
		{"script": ExtendedPlayer, "uncapture_mouse_action": _add_action("menu")}
	)
	await ticks(3)
	player.mouse_requests.clear()
	_push_action(&"ui_cancel")
	check_eq(player.mouse_requests, [], "after the default action")
	_push_action(&"menu")
	check_eq(player.mouse_requests, [false], "after its own action")


func test_a_wrong_override_is_reported_once() -> void:
	var buttons: Array[StringName] = [&"wave"]
	for case: Array in [
		[&"wave", 'Player: button_action_overrides lists "p2_wave", which is not in the Input Map'],
		[&"wav", 'Player: button_action_overrides has the key "wav", which is not in buttons'],
	]:
		var overrides: Dictionary[StringName, StringName] = {case[0]: &"p2_wave"}
		_add_action("wave")
		var player := _spawn({"buttons": buttons, "button_action_overrides": overrides})
		await ticks(3)
		expect_error(case[1])
		player.free()


func _spawn(properties := {}) -> KCCPlayer:
	var player: KCCPlayer = SCENE.instantiate()
	player.position.x = get_child_count() * 5.0
	for property: String in properties:
		player.set(property, properties[property])
	add_child(player)
	return player


func _add_action(action: StringName) -> StringName:
	if not InputMap.has_action(action):
		InputMap.add_action(action)
	return action


func _push_action(action: StringName) -> void:
	var event := InputEventAction.new()
	event.action = action
	event.pressed = true
	get_viewport().push_input(event)


func _pose(player: KCCPlayer) -> Vector4:
	var data := player.fixed_data
	return Vector4(data.target_position.x, data.target_position.z, data.look_yaw, data.look_pitch)
