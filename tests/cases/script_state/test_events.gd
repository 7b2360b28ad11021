extends "res://cases/processors/fixtures/gameplay_case.gd"
## Signals and events fire once for each occurrence, on every peer and at the right moment.

## Friction stops a push at 2 cm/s, which a preview may overshoot by one slow tick. In metres.
const LAST_CREEP := 0.001


func _cheer_on_jump(it: Puppet, input: KCCInput) -> void:
	if input.is_just_pressed(&"jump"):
		it.emit_event(&"cheer")


func test_the_player_hears_at_once_and_a_proxy_as_it_draws_it() -> void:
	await play_online({"on_tick": _cheer_on_jump})
	var heights := {}
	for event: StringName in [&"jumped", &"landed"]:
		on_proxy.connect(event, func() -> void: heights[event] = on_proxy.position.y)
	on_owner.jump(Vector3.UP)
	await ticks(1)
	check_eq([on_owner.heard, on_server.heard], [[&"cheer", &"jumped"], []], "after one tick")
	await ticks(80)
	for copy: Puppet in copies():
		check_eq(copy.heard, [&"cheer", &"jumped", &"landed"], "signals")
	check(heights.jumped > 0.0 and heights.jumped < 0.35, "the proxy has just taken off")
	check_near(heights.landed, 0.0, 0.01, "the proxy is drawn on the ground as it lands")


func test_resimulations_repeat_nothing() -> void:
	var furnish := func(machine: Node) -> void: zone(machine, 3, 5, Probe.new())
	await play_online({"on_tick": _cheer_on_jump}, furnish)
	var touches := []
	on_owner.collision_entered.connect(func(it: Node) -> void: touches.append("+" + it.name))
	on_owner.collision_exited.connect(func(it: Node) -> void: touches.append("-" + it.name))
	on_owner.jump(Vector3.UP)
	on_owner.set_input_direction(Vector3.RIGHT)
	for i: int in 80:
		on_server.add_external_delta(Vector3.BACK * 0.001)
		await ticks(1)
	check(corrections.size() > 20, "the client has been resimulating throughout")
	check_eq(on_owner.heard, [&"cheer", &"jumped", &"landed"], "signals")
	check_eq(touches, ["-Ground", "+Zone", "+Ground", "-Zone"], "collisions")


func test_events_that_only_the_server_saw_arrive_through_loss() -> void:
	await play_online({}, Callable(), 0.3)
	var sent := []
	for i: int in 40:
		sent.append(StringName("event%d" % (i % 3)))
		on_server.emit_event(sent[-1])
		await ticks(i % 7)
	await ticks(60)
	for copy: Puppet in copies():
		check_eq(copy.heard, sent, "events")


func test_a_late_joiner_hears_nothing_of_the_past() -> void:
	await play_online()
	on_server.emit_event(&"old")
	await ticks(5)
	var late: Puppet = await join_late()
	on_server.emit_event(&"new")
	await ticks(30)
	check_eq(late.heard, [&"new"], "events")


func test_a_knock_back_is_smoothed_under_interpolate_render() -> void:
	await _check_knock_back(Puppet.INTERPOLATE_RENDER)


func test_a_knock_back_is_smoothed_under_predict_render() -> void:
	Engine.physics_ticks_per_second = SLOW_TICK_RATE
	await _check_knock_back(Puppet.PREDICT_RENDER)


# The server knocks the character aside, as the player is in a jump that it has predicted.
func _check_knock_back(behavior: int) -> void:
	await play_online({"on_tick": _cheer_on_jump, "input_authority_behavior": behavior})
	on_owner.jump(Vector3.UP)
	await frames(18)
	on_server.add_external_impulse(Vector3(8, 2, 0))
	on_server.emit_event(&"hit")
	await drawn
	var strides: Array[float] = []
	for i: int in 150:
		var before := on_owner.position.x
		await drawn
		strides.append(on_owner.position.x - before)
	check_eq(corrections.size(), 1, "corrections")
	check(corrections[0].length() > 1.0, "the prediction was far off")
	check(strides.max() < corrections[0].length() / 3.0, "no frame jumps: %s" % strides.max())
	check(strides.min() > -LAST_CREEP, "nor goes back: %s" % strides.min())
	check_near(on_owner.position, on_server.position, 0.001, "where it ends")
	for copy: Puppet in copies():
		check_eq(copy.heard, [&"cheer", &"jumped", &"hit", &"landed"], "signals")
