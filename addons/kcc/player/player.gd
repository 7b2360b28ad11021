class_name KCCPlayer
extends KinematicCharacterController
## A character that is played with keyboard, mouse and gamepad.
##
## It reads the project's input actions, and adds those that are missing with default bindings. Only
## the machine that controls it reads any input. A script that extends it and overrides
## [code]_gather_input[/code], [code]_process[/code] or [code]_unhandled_input[/code] has to call
## [code]super[/code].

const DefaultActions := preload("default_actions.gd")

## The input actions that are sent as buttons of the same name, for [code]_tick[/code] and for
## processors to read.
@export var buttons: Array[StringName] = [&"jump", &"sprint", &"crouch", &"dash", &"fly"]

@export_group("Look")
## How far the look turns for each pixel that the mouse moves.
@export_range(0.01, 1.0, 0.01, "radians_as_degrees") var mouse_sensitivity := deg_to_rad(0.15)
## How far the look turns in a second with the stick fully over.
@export_range(10.0, 720.0, 1.0, "radians_as_degrees") var stick_sensitivity := PI
## Looks down when the mouse or the stick goes up.
@export var invert_pitch := false
## Captures the mouse on taking control and on a click, and frees it on [code]ui_cancel[/code].
## While the mouse is free, dragging with its right button looks around.
@export var capture_mouse := true

@export_group("Actions")
## The input action that walks left.
@export var left_action := &"move_left"
## The input action that walks right.
@export var right_action := &"move_right"
## The input action that walks forward.
@export var forward_action := &"move_forward"
## The input action that walks back.
@export var back_action := &"move_back"

var _has_control := false


# Unlike `_ready` and `_exit_tree`, this still runs when a script that extends it has its own.
func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		_add_missing_actions()
		# A player that the server no longer sends would otherwise stand where it was last seen.
		view_changed.connect(set_visible)
	elif what == NOTIFICATION_EXIT_TREE:
		_set_control(false)


func _process(delta: float) -> void:
	_set_control(is_locally_controlled())
	if _has_control and not _is_typing():
		var stick := Input.get_vector(&"look_left", &"look_right", &"look_up", &"look_down")
		# Squaring the stick's tilt leaves room for fine aim.
		_turn(stick * stick.length() * stick_sensitivity * delta)


func _unhandled_input(event: InputEvent) -> void:
	if not _has_control:
		return
	var motion := event as InputEventMouseMotion
	var click := event as InputEventMouseButton
	if motion:
		var is_dragging := motion.button_mask & MOUSE_BUTTON_MASK_RIGHT != 0
		if is_dragging or Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
			_turn(motion.screen_relative * mouse_sensitivity)
	elif click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		_hold_mouse(true)
	elif event.is_action_pressed(&"ui_cancel"):
		_hold_mouse(false)


func _gather_input(input: KCCInput) -> void:
	if _is_typing():
		return
	var stick := Input.get_vector(left_action, right_action, forward_action, back_action)
	if stick != Vector2.ZERO:
		# Going by the body, and not by the world's axes, holds for any `up_direction`.
		var turn := Quaternion(Vector3.UP, input.look_yaw - fixed_data.look_yaw)
		input.direction = fixed_data.transform_rotation * turn * Vector3(stick.x, 0.0, stick.y)
	for button: StringName in buttons:
		input.set_button(button, InputMap.has_action(button) and Input.is_action_pressed(button))


func _add_missing_actions() -> void:
	DefaultActions.add(left_action, &"move_left")
	DefaultActions.add(right_action, &"move_right")
	DefaultActions.add(forward_action, &"move_forward")
	DefaultActions.add(back_action, &"move_back")
	for action: StringName in [&"look_left", &"look_right", &"look_up", &"look_down"]:
		DefaultActions.add(action, action)
	for button: StringName in buttons:
		if DefaultActions.BINDINGS.has(button):
			DefaultActions.add(button, button)
		elif not InputMap.has_action(button):
			push_error('%s: buttons lists "%s", which is not in the Input Map.' % [name, button])


func _set_control(has_control: bool) -> void:
	if has_control != _has_control:
		_has_control = has_control
		# Of two windows on one desktop, the one in the background must leave the mouse alone.
		_hold_mouse(has_control and get_window().has_focus())


func _hold_mouse(is_held: bool) -> void:
	if capture_mouse:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED if is_held else Input.MOUSE_MODE_VISIBLE


## Turns the look by an angle to the right and an angle down, as screens and sticks count them.
func _turn(angles: Vector2) -> void:
	if angles != Vector2.ZERO:
		add_look_rotation(angles.y if invert_pitch else -angles.y, -angles.x)


func _is_typing() -> bool:
	var focus := get_viewport().gui_get_focus_owner()
	return focus is LineEdit or focus is TextEdit
