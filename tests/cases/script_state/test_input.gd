extends "res://cases/processors/fixtures/gameplay_case.gd"
## Named buttons and values, taps from real key events, and the scripts that the manual prints.

const KEYS := {
	&"left": KEY_A,
	&"right": KEY_D,
	&"forward": KEY_W,
	&"back": KEY_S,
	&"jump": KEY_SPACE,
	&"sprint": KEY_R,
	&"dash": KEY_E,
	&"carry": KEY_G,
	&"throw": KEY_T,
	&"crouch": KEY_C,
	&"fly": KEY_F,
}


func _ready() -> void:
	for action: StringName in KEYS:
		var event := InputEventKey.new()
		event.keycode = KEYS[action]
		InputMap.add_action(action)
		InputMap.action_add_event(action, event)


func _notification(what: int) -> void:
	if what == NOTIFICATION_EXIT_TREE:
		for action: StringName in KEYS:
			_key(action, false)
		Input.flush_buffered_events()
		KEYS.keys().map(InputMap.erase_action)


# The engine delivers it as the next frame begins.
func _key(action: StringName, down: bool) -> void:
	var event := InputEventKey.new()
	event.keycode = KEYS[action]
	event.pressed = down
	Input.parse_input_event(event)


func _tap(action: StringName) -> void:
	_key(action, true)
	_key(action, false)


func _read_dash(_it: Puppet, input: KCCInput) -> void:
	input.set_button(&"dash", Input.is_action_pressed(&"dash"))


func _count_presses(it: Puppet, input: KCCInput) -> void:
	it.count += int(input.is_just_pressed(&"dash"))
	it.meter += float(input.is_down(&"dash"))


func _play_counting(behavior: int, loss := 0.0) -> void:
	var properties := {
		"networked_properties": ["count", "meter"],
		"on_gather": _read_dash,
		"on_tick": _count_presses,
		"input_authority_behavior": behavior,
	}
	await play_online(properties, Callable(), loss)


func test_a_held_button_is_pressed_once_and_down_throughout() -> void:
	await _play_counting(Puppet.INTERPOLATE_RENDER)
	_key(&"dash", true)
	await ticks(10)
	_key(&"dash", false)
	await ticks(20)
	check_eq([on_server.count, on_server.meter], [1, 10.0], "presses, and ticks down")


func test_a_tap_shorter_than_a_tick_counts_once_under_interpolate_render() -> void:
	await _check_taps(Puppet.INTERPOLATE_RENDER)


func test_a_tap_shorter_than_a_tick_counts_once_under_predict_render() -> void:
	await _check_taps(Puppet.PREDICT_RENDER)


# Taps within one frame and taps that last a frame, at each phase of a tick of three frames.
func _check_taps(behavior: int) -> void:
	Engine.physics_ticks_per_second = SLOW_TICK_RATE
	await _play_counting(behavior)
	for i: int in 12:
		_key(&"dash", true)
		await frames(int(i >= 6))
		_key(&"dash", false)
		await frames(7)
	await ticks(10)
	check_eq([on_server.count, on_owner.count, corrections], [12, 12, []], "presses")


func test_taps_survive_lost_packets() -> void:
	await _play_counting(Puppet.INTERPOLATE_RENDER, 0.1)
	for i: int in 20:
		_tap(&"dash")
		await ticks(5)
	await ticks(40)
	check_eq([on_server.count, on_owner.count], [20, 20], "presses")


func test_values_reach_the_server_as_the_client_predicts_them() -> void:
	var keep := func(it: Puppet, input: KCCInput) -> void:
		if input.get_value(&"aim") != null:
			it.anything = input.get_value(&"aim")
	await play_online({"networked_properties": ["anything"], "anything": 0, "on_tick": keep})
	for value: Variant in [3, 0.1, Vector3(0.1, 2, 3), "bow"]:
		on_owner.on_gather = func(_it: Puppet, input: KCCInput) -> void:
			input.set_value(&"aim", value)
		await ticks(20)
		check_eq(on_server.anything, value, "on the server")
	check_eq(corrections, [], "corrections")


func test_a_bad_value_or_one_too_many_is_an_error_that_names_it() -> void:
	var input := KCCInput.new()
	for bad: Variant in [self, [1], NAN]:
		input.set_value(&"target", bad)
		expect_error('"target" is left out')
	check_eq(input.get_value(&"target"), null, "nothing was set")
	for index: int in 65:
		input.set_button("button%d" % index, true)
	expect_error('"button64" is left out')
	check(input.is_down(&"button63") and not input.is_down(&"button64"), "the rest are kept")


func test_the_manual_s_player_sprints_and_dashes_without_a_correction() -> void:
	var script := Manual.whole_script("scripting.md", "A predicted player")
	await play_online({"script": script, "networked_properties": ["dash_cooldown"]})
	var events := []
	for copy: KinematicCharacterController in copies():
		copy.event_emitted.connect(events.append)
	_key(&"forward", true)
	_key(&"sprint", true)
	await ticks(30)
	check_near(on_server.data.real_velocity, Vector3.FORWARD * 9.0, 0.01, "sprinting")
	_tap(&"dash")
	await ticks(3)
	check(on_owner.data.real_velocity.length() > 20.0, "dashing")
	_tap(&"dash")
	_tap(&"jump")
	await ticks(30)
	check(on_proxy.position.y > 0.5 and on_proxy.dash_cooldown > 0.5, "the proxy shows both")
	check_eq(events, [&"dashed", &"dashed", &"dashed"], "one dash on each of three peers")
	check_eq(corrections, [], "corrections")
	check_agreement()


func test_the_manual_s_buttons_drive_the_abilities() -> void:
	Build.ground(self)
	var script := Manual.whole_script("abilities.md", "Buttons")
	var abilities := [KCCCrouch.new(), KCCFlying.new(), KCCDoubleJump.new(), KCCDash.new()]
	var player := add_puppet(self, Vector3.ZERO, {"script": script, "processors": abilities})
	var events := []
	player.event_emitted.connect(events.append)
	for action: StringName in [&"jump", &"fly", &"jump", &"dash", &"fly", &"jump"]:
		await ticks(8)
		_tap(action)
	_key(&"crouch", true)
	await ticks(3)
	check_eq(events, [&"started_flying", &"dashed", &"stopped_flying", &"double_jumped"], "events")
	check(player.height < 1.5, "crouching")


func test_the_manual_s_processor_glides() -> void:
	var glider: KCCProcessor = Manual.whole_script("abilities.md", "Writing a processor").new()
	var hold := func(_it: Puppet, input: KCCInput) -> void: input.set_button(&"jump", true)
	var properties := {"processors": [glider], "on_gather": hold, "sync_test": true}
	var puppet := add_puppet(self, Vector3.ZERO, properties)
	await ticks(60)
	check_near(puppet.data.real_velocity.y, -2.0, 0.01, "gliding")
	await ticks(90)
	check(puppet.data.real_velocity.y < -8.0, "falling once the stamina is gone")
