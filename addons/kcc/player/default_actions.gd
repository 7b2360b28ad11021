extends RefCounted
## Bindings for the input actions that a project does not define.

## The fraction of a stick's travel that is ignored.
const DEAD_ZONE := 0.2

## Keys are bound by their physical position, so WASD is ZQSD on a French keyboard.
const BINDINGS: Dictionary[StringName, Dictionary] = {
	&"move_left": {"keys": [KEY_A, KEY_LEFT], "axis": JOY_AXIS_LEFT_X, "way": -1.0},
	&"move_right": {"keys": [KEY_D, KEY_RIGHT], "axis": JOY_AXIS_LEFT_X, "way": 1.0},
	&"move_forward": {"keys": [KEY_W, KEY_UP], "axis": JOY_AXIS_LEFT_Y, "way": -1.0},
	&"move_back": {"keys": [KEY_S, KEY_DOWN], "axis": JOY_AXIS_LEFT_Y, "way": 1.0},
	&"look_left": {"axis": JOY_AXIS_RIGHT_X, "way": -1.0},
	&"look_right": {"axis": JOY_AXIS_RIGHT_X, "way": 1.0},
	&"look_up": {"axis": JOY_AXIS_RIGHT_Y, "way": -1.0},
	&"look_down": {"axis": JOY_AXIS_RIGHT_Y, "way": 1.0},
	&"jump": {"keys": [KEY_SPACE], "button": JOY_BUTTON_A},
	&"sprint": {"keys": [KEY_SHIFT], "button": JOY_BUTTON_LEFT_STICK},
	&"crouch": {"keys": [KEY_C, KEY_CTRL], "button": JOY_BUTTON_B},
	&"dash": {"keys": [KEY_Q], "button": JOY_BUTTON_X},
	&"fly": {"keys": [KEY_F], "button": JOY_BUTTON_Y},
	&"ui_cancel": {"keys": [KEY_ESCAPE]},
}


## Adds an action with the bindings that BINDINGS lists under [param role], unless the project has
## one of that name.
static func add(action: StringName, role: StringName) -> void:
	if InputMap.has_action(action):
		return
	InputMap.add_action(action, DEAD_ZONE)
	var binding := BINDINGS[role]
	for key: Key in binding.get("keys", []):
		var press := InputEventKey.new()
		press.physical_keycode = key
		_bind(action, press)
	if binding.has("button"):
		var press := InputEventJoypadButton.new()
		press.button_index = binding.button
		_bind(action, press)
	if binding.has("axis"):
		var tilt := InputEventJoypadMotion.new()
		tilt.axis = binding.axis
		tilt.axis_value = binding.way
		_bind(action, tilt)


static func _bind(action: StringName, event: InputEvent) -> void:
	event.device = -1  # Any device.
	InputMap.action_add_event(action, event)
