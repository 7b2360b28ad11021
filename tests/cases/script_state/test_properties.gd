extends "res://cases/processors/fixtures/gameplay_case.gd"
## Networked properties, and the two aids that find a variable that should have been one.

const SAMPLES := [
	true, -7, 0.1, Vector2(1, 2), Vector3(1, 2, 3), Quaternion(0, 1, 0, 0), Color.CORAL, "grüß"
]


func _count(it: Puppet, _input: KCCInput) -> void:
	it.count += 1
	it.meter += it.data.delta_time


func _play_counting(properties := {}) -> void:
	await play_online(
		properties.merged({"networked_properties": ["count", "meter"], "on_tick": _count})
	)


func test_they_are_saved_with_each_tick() -> void:
	var puppet := await stand({"networked_properties": ["count", "meter"], "on_tick": _count})
	await ticks(10)
	var past := puppet.get_history_data(puppet.data.tick - 4)
	check_eq([puppet.count, past.get_networked_property("count")], [13, 9], "now and earlier")


func test_every_supported_type_reaches_every_peer() -> void:
	await play_online({"networked_properties": ["anything"], "anything": 0})
	for sample: Variant in SAMPLES:
		on_server.anything = sample
		await ticks(25)
		check_eq([on_owner.anything, on_proxy.anything], [sample, sample], "values")
	check_eq((await join_late()).anything, SAMPLES[-1], "on a late joiner")


func test_they_are_restored_before_a_resimulation() -> void:
	await _play_counting()
	on_server.count += 1000
	await ticks(30)
	check_eq(corrections.size(), 1, "corrections")
	check_eq(on_owner.count - on_owner.data.tick, on_server.count - on_server.data.tick, "count")


func test_a_client_cannot_change_them_outside_a_tick() -> void:
	await play_online({"networked_properties": ["count"]})
	on_owner.count = 5
	on_proxy.count = 5
	await ticks(2)
	check_eq([on_owner.count, on_proxy.count, corrections.size()], [0, 0, 0], "put back")


func test_they_are_interpolated_for_drawing() -> void:
	Engine.physics_ticks_per_second = SLOW_TICK_RATE
	await _play_counting()
	await drawn
	for i: int in 6:
		var before := [on_owner.render_data.get_networked_property("meter"), on_proxy.meter]
		await drawn
		var after := [on_owner.render_data.get_networked_property("meter"), on_proxy.meter]
		check_near(after[0] - before[0], 1.0 / 60.0, 0.002, "a frame's worth on the owner")
		check_near(after[1] - before[1], 1.0 / 60.0, 0.002, "and on a proxy")


func test_predict_render_runs_hooks_between_ticks_and_leaves_no_trace() -> void:
	Engine.physics_ticks_per_second = SLOW_TICK_RATE
	await _play_counting({"input_authority_behavior": Puppet.PREDICT_RENDER})
	var deltas: Array[float] = []
	on_owner.on_tick = func(it: Puppet, input: KCCInput) -> void:
		_count(it, input)
		if it.is_in_render_update():
			deltas.append(it.data.delta_time)
			it.kinematic_speed = 1.0
			it.emit_event(&"ghost")
	await ticks(10)
	check(deltas.size() >= 20 and deltas.max() < 0.02, "short updates between the ticks")
	check_eq(on_owner.count - on_owner.data.tick, on_server.count - on_server.data.tick, "count")
	check_eq([on_owner.kinematic_speed, on_owner.heard, corrections], [6.0, [], []], "no trace")


func test_an_unknown_name_or_unsupported_type_is_an_error_that_names_it() -> void:
	var mistakes := {
		"cuont": '"cuont", but the script has no such variable',
		"position": '"position", but the script has no such variable',
		"on_gather": '"on_gather", but its type is Callable',
		"anything": '"anything", but its type is Object',
	}
	for mistake: String in mistakes:
		var names := [mistake, "count", "meter"]
		var properties := {"networked_properties": names, "on_tick": _count}
		properties.anything = RefCounted.new()
		var puppet := add_puppet(self, Vector3.ZERO, properties)
		await ticks(3)
		expect_error(mistakes[mistake])
		check_eq(puppet.data.get_networked_property("count"), 3, "the others still work")


func test_a_processor_s_mistake_names_the_processor() -> void:
	var probe := Probe.new()
	probe.networked_properties = ["missing"]
	await stand({"processors": [probe]})
	expect_error('probe.gd: networked_properties lists "missing"')


func test_an_object_put_in_later_is_never_sent() -> void:
	await play_online({"networked_properties": ["anything"], "anything": 1})
	on_server.anything = RefCounted.new()
	await ticks(30)
	expect_error('"anything" is left out')
	check_eq([on_owner.anything, on_proxy.anything], [1, 1], "the last good value")


func test_changing_another_variable_warns_once_by_name() -> void:
	await stand({"networked_properties": ["count"], "on_tick": _count})
	await ticks(10)
	expect_warning('_tick changed "meter"')


func test_a_processor_is_watched_for_its_own_variables_and_the_character_s() -> void:
	var probe := Probe.new()
	probe.actions.end_move = func(_it: Puppet, _data: KCCData) -> void: probe.prefix += "x"
	var puppet := await stand({"processors": [probe]})
	expect_warning('probe.gd: _end_move changed "prefix"')
	probe.actions = {"begin_move": func(it: Puppet, _data: KCCData) -> void: it.count += 1}
	await ticks(3)
	expect_warning('%s: _begin_move changed "count"' % puppet.name)


func test_an_exempt_variable_does_not_warn() -> void:
	var puppet := await stand({"unnetworked_properties": ["count", "meter"], "on_tick": _count})
	check_eq(puppet.count, 3, "count")


func test_the_sync_test_names_the_first_field_that_differs() -> void:
	var leaks := {
		"meter": func(it: Puppet) -> void: it.meter = it.count,
		"jump_speed": func(it: Puppet) -> void: it.jump_speed = it.count,
		"dynamic_velocity":
		func(it: Puppet) -> void: it.add_external_impulse(Vector3.UP * it.count),
	}
	for field: String in leaks:
		var puppet: Puppet = add_puppet(
			self, Vector3.ZERO, {"sync_test": true, "collision_mask": 0}
		)
		puppet.networked_properties = ["meter"]
		puppet.unnetworked_properties = ["count"]
		puppet.on_tick = func(it: Puppet, _input: KCCInput) -> void:
			it.count += 1
			leaks[field].call(it)
		await ticks(5)
		expect_error("sync test: %s differs" % field)


func test_the_sync_test_names_a_processor_s_variable() -> void:
	var probe := Probe.new()
	probe.actions.end_move = func(_it: Puppet, _data: KCCData) -> void:
		probe.count = probe.calls.size()
	await stand({"processors": [probe], "sync_test": true})
	expect_error("count of res://cases/processors/fixtures/probe.gd differs")
	probe.actions.clear()
