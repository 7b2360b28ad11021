class_name KCCPlayer
extends KinematicCharacterController
## A character that is played with keyboard, mouse and gamepad.
##
## It reads the project's input actions, and adds those that are missing with default bindings. Only
## the machine that controls it reads any input. A script that extends it and overrides
## [code]_gather_input[/code], [code]_process[/code] or [code]_unhandled_input[/code] has to call
## [code]super[/code].
##
## For a second player on the same machine, give it actions of its own in the Actions group, and
## turn off [member mouse_controls_look].

const DefaultActions := preload("default_actions.gd")
const _KCC_OVERRIDES := preload("overrides.gd")

## The buttons that are sent for [code]_tick[/code] and for processors to read. Each follows the
## input action of the same name, unless [member button_action_overrides] names another.
@export var buttons: Array[StringName] = [&"jump", &"sprint", &"crouch", &"dash", &"fly"]

@export_group("Look")
## Whether the mouse belongs to this player. If off, the player ignores the mouse, and neither
## captures nor frees it.
@export var mouse_controls_look := true
## How far the look turns for each pixel that the mouse moves.
@export_range(0.01, 1.0, 0.01, "radians_as_degrees") var mouse_sensitivity := deg_to_rad(0.15)
## How far the look turns in a second with the stick fully tilted.
@export_range(10.0, 720.0, 1.0, "radians_as_degrees") var stick_sensitivity := PI
## Looks down when the mouse or the stick goes up.
@export var invert_pitch := false
## Captures the mouse when this machine takes control of the player, and on a left click.
## [member uncapture_mouse_action] frees it. While the mouse is free, dragging with its right button
## looks around.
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
## The input action that looks left.
@export var look_stick_left_action := &"look_left"
## The input action that looks right.
@export var look_stick_right_action := &"look_right"
## The input action that looks up.
@export var look_stick_up_action := &"look_up"
## The input action that looks down.
@export var look_stick_down_action := &"look_down"
## The input action that frees a captured mouse.
@export var uncapture_mouse_action := &"ui_cancel"
## Maps a name in [member buttons] to the input action that presses it, such as [code]jump[/code] to
## [code]p2_jump[/code]. The button keeps its name, so scripts and abilities need no change.
@export var button_action_overrides: Dictionary[StringName, StringName] = {}

var _has_control := false


# A subclass would replace `_ready` or `_exit_tree`, but Godot calls every script's `_notification`.
func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		_add_missing_actions()
		_kcc_check_overrides()
		# A player that the server no longer sends would otherwise stand where it was last seen.
		view_changed.connect(set_visible)
	elif what == NOTIFICATION_EXIT_TREE:
		_set_control(false)


func _process(delta: float) -> void:
	_set_control(is_locally_controlled())
	if _has_control and not _is_typing():
		var stick := Input.get_vector(
			look_stick_left_action,
			look_stick_right_action,
			look_stick_up_action,
			look_stick_down_action
		)
		# The tilt is squared, so that a small tilt turns slowly enough for fine aim.
		_turn(stick * stick.length() * stick_sensitivity * delta)


func _unhandled_input(event: InputEvent) -> void:
	if not _has_control or not mouse_controls_look:
		return
	var motion := event as InputEventMouseMotion
	var click := event as InputEventMouseButton
	if motion:
		var is_dragging := motion.button_mask & MOUSE_BUTTON_MASK_RIGHT != 0
		if is_dragging or Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
			_turn(motion.screen_relative * mouse_sensitivity)
	elif click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		_hold_mouse(true)
	elif event.is_action_pressed(uncapture_mouse_action):
		_hold_mouse(false)


func _gather_input(input: KCCInput) -> void:
	if _is_typing():
		return
	var stick := Input.get_vector(left_action, right_action, forward_action, back_action)
	if stick != Vector2.ZERO:
		# The direction is built from the body's rotation, so it is right for any `up_direction`.
		var turn := Quaternion(Vector3.UP, input.look_yaw - fixed_data.look_yaw)
		input.direction = fixed_data.transform_rotation * turn * Vector3(stick.x, 0.0, stick.y)
	for button: StringName in buttons:
		var action: StringName = button_action_overrides.get(button, button)
		input.set_button(button, InputMap.has_action(action) and Input.is_action_pressed(action))


func _add_missing_actions() -> void:
	DefaultActions.add(left_action, &"move_left")
	DefaultActions.add(right_action, &"move_right")
	DefaultActions.add(forward_action, &"move_forward")
	DefaultActions.add(back_action, &"move_back")
	DefaultActions.add(look_stick_left_action, &"look_left")
	DefaultActions.add(look_stick_right_action, &"look_right")
	DefaultActions.add(look_stick_up_action, &"look_up")
	DefaultActions.add(look_stick_down_action, &"look_down")
	DefaultActions.add(uncapture_mouse_action, &"ui_cancel")
	for button: StringName in buttons:
		var action: StringName = button_action_overrides.get(button, button)
		if DefaultActions.BINDINGS.has(button):
			DefaultActions.add(action, button)
		elif not InputMap.has_action(action):
			var list := "buttons" if action == button else "button_action_overrides"
			push_error('%s: %s lists "%s", which is not in the Input Map.' % [name, list, action])
	for button: StringName in button_action_overrides:
		if button not in buttons:
			var problem := '%s: button_action_overrides has the key "%s", which is not in buttons.'
			push_error(problem % [name, button])


func _kcc_check_overrides() -> void:
	if mouse_controls_look and OS.is_debug_build() and not get_script().has_meta(&"_kcc_checked"):
		get_script().set_meta(&"_kcc_checked", true)
		var methods: PackedStringArray = ["_process", "_unhandled_input"]
		var method := _KCC_OVERRIDES.first_without_super(get_script(), methods)
		if method:
			var advice := "Call super in it, or turn off Mouse Controls Look if you turn the look."
			push_warning("%s: the script's %s turns off mouse look. %s" % [name, method, advice])


func _set_control(has_control: bool) -> void:
	if has_control != _has_control:
		_has_control = has_control
		if mouse_controls_look:
			# A window in the background must not take the mouse from the one in front.
			_hold_mouse(has_control and get_window().has_focus())


func _hold_mouse(is_held: bool) -> void:
	if capture_mouse:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED if is_held else Input.MOUSE_MODE_VISIBLE


## Turns the look. As on a screen or a stick, positive x is to the right and positive y is down.
func _turn(angles: Vector2) -> void:
	if angles != Vector2.ZERO:
		add_look_rotation(angles.y if invert_pitch else -angles.y, -angles.x)


func _is_typing() -> bool:
	var focus := get_viewport().gui_get_focus_owner()
	return focus is LineEdit or focus is TextEdit
