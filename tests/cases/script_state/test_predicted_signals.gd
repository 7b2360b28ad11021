extends "fixtures/state_case.gd"
## emit_predicted and event_cancelled.


func _blast(it: Packer) -> void:
	it.emit_predicted(it.blasted, [Vector3.RIGHT * 10.0 * it.count, it.count])
	it.count += 1


func test_each_is_heard_once_and_in_order_at_a_low_rate_with_loss() -> void:
	ProjectSettings.set_setting("kcc/network/send_rate", 20)
	await play(["count"], on_press(_blast), {}, 0.05)
	for blast: int in 12:
		nudge()
		await press(3)
	await ticks(120)
	ProjectSettings.set_setting("kcc/network/send_rate", 0)
	var expected := range(12).map(func(n: int) -> Array: return [Vector3.RIGHT * 10.0 * n, n])
	for copy: Packer in copies():
		check_eq([copy.emitted, copy.cancelled, copy.heard], [expected, [], []], "signals")


func test_the_player_hears_at_once_and_a_proxy_as_it_draws_it() -> void:
	await play(["count"], on_press(_blast))
	var counts := []
	on_proxy.blasted.connect(func(_at: Vector3, _n: int) -> void: counts.append(on_proxy.count))
	await press(0)
	check_eq([on_owner.emitted.size(), on_server.emitted], [1, []], "after one tick")
	await ticks(40)
	check_eq(counts, [1], "the state that the proxy shows as it hears")


func test_the_server_sends_any_type_from_outside_a_tick() -> void:
	await play([])
	var loot: Array[int] = [1, 2]
	for sample: Variant in samples():
		on_server.emit_predicted(on_server.carried, [sample])
		await ticks(4)
	on_server.emit_predicted(on_server.looted, [loot])
	on_server.emit_predicted(on_server.blasted, [Vector3.UP, 1])
	on_server.emit_predicted(on_server.waved)
	var expected := samples() + [loot.duplicate(), [Vector3.UP, 1], &"waved"]
	loot.clear()
	await ticks(30)
	var late: Packer = await join_late()
	for copy: Packer in copies():
		check_same(copy.emitted, expected, "arguments")
	var nodes: Array[Node] = [network.server.get_node("Flag")]
	on_server.emit_predicted(on_server.carried, nodes)
	await ticks(30)
	check_eq(late.emitted, [late.get_node("../Flag")], "a late joiner hears only what is new")


func test_the_server_s_slightly_different_version_is_the_same_event() -> void:
	var plan := {"tick": 0, "shift": 0}
	var disagree := func(it: Packer, _input: KCCInput) -> void:
		var is_real := it.has_state_authority()
		if it.data.tick == plan.tick + (plan.shift if is_real else 0):
			it.emit_predicted(it.blasted, [Vector3.ONE * int(is_real), int(is_real)])
	await play([], disagree)
	for shift: int in [-3, 0, 3]:
		plan.assign({"tick": on_owner.data.tick + 5, "shift": shift})
		await ticks(120)
		check_eq([on_owner.emitted, on_owner.cancelled], [[[Vector3.ZERO, 0]], []], "on the owner")
		check_eq(on_proxy.emitted, [[Vector3.ONE, 1]], "on a proxy")
		on_owner.emitted.clear()
		on_proxy.emitted.clear()


func test_what_the_server_never_had_is_cancelled_on_the_owner_alone() -> void:
	var shoot := func(it: Packer) -> void:
		if it.count == 0:
			it.emit_predicted(it.waved)
			it.emit_event(&"shot")
	await play(["count"], on_press(shoot))
	on_server.count = 1
	await press(20)
	check_eq([on_owner.emitted, on_owner.cancelled], [[&"waved"], []], "it may yet come")
	await ticks(200)
	check_eq([on_owner.cancelled, on_owner.heard], [[&"waved", &"shot"], [&"shot"]], "the owner")
	for copy: Packer in [on_server, on_proxy]:
		check_eq([copy.emitted, copy.heard, copy.cancelled], [[], [], []], "the others")


func test_a_press_that_comes_late_is_not_cancelled() -> void:
	await play(["count"], on_press(_blast))
	network.peer_of(network.clients[0]).loss = 1.0
	await press(40)
	network.peer_of(network.clients[0]).loss = 0.0
	await ticks(200)
	for copy: Packer in copies():
		check_eq([copy.emitted.size(), copy.cancelled], [1, []], "signals")


func test_predict_render_and_the_sync_test_repeat_nothing() -> void:
	Engine.physics_ticks_per_second = SLOW_TICK_RATE
	var extra := {"input_authority_behavior": Puppet.PREDICT_RENDER, "sync_test": true}
	await play(["count"], on_press(_blast), extra)
	await press(60)
	for copy: Packer in copies():
		check_eq([copy.emitted, copy.cancelled], [[[Vector3.ZERO, 0]], []], "signals")


func test_a_client_emits_only_what_its_own_script_declares() -> void:
	await play([])
	var impostor := GDScript.new()
	impostor.source_code = "extends KinematicCharacterController\nsignal other\nsignal carried"
	impostor.reload()
	var bot := Build.character(
		network.server, Vector3.RIGHT * 5, {"script": impostor, "name": "Bot"}
	)
	var copy: Packer = add_puppet(
		network.clients[0], Vector3.ZERO, {"script": Packer, "name": "Bot"}
	)
	await ticks(40)
	bot.emit_predicted(bot.other)
	bot.emit_predicted(bot.carried)
	await ticks(40)
	expect_warning("does not declare")
	check_eq(copy.emitted, [], "signals")


func test_a_mistake_is_an_error_that_names_the_signal() -> void:
	var other := Packer.new()
	var mistakes := [
		[&"jumped", [], "it must be a signal that this node's script declares"],
		[&"blasted", [1], "it takes 2 arguments, but got 1"],
		[&"carried", [RefCounted.new()], "argument 1 cannot be sent"],
		[&"carried", [range(200)], "with its arguments it takes"],
	]
	for mistake: Array in mistakes:
		var packer: Packer = add_puppet(self, Vector3.ZERO, {"script": Packer})
		packer.emit_predicted(Signal(packer, mistake[0]), mistake[1])
		expect_error('"%s": %s' % [mistake[0], mistake[2]])
		packer.emit_predicted(other.waved)
		expect_error('"waved": it must be a signal')
		await ticks(2)
		check_eq([packer.emitted, packer.heard], [[], []], "signals")
	other.free()


func test_too_many_at_once_is_an_error_and_the_first_arrive() -> void:
	await play([])
	for index: int in 40:
		on_server.emit_predicted(on_server.carried, [index])
	expect_error("room for 32 events")
	on_owner.emit_predicted(on_owner.waved)
	expect_warning("on a client outside a tick")
	await ticks(40)
	for copy: Packer in copies():
		check_eq(copy.emitted, range(32), "signals")


func test_another_thread_may_emit_anything_but_a_node() -> void:
	var packer: Packer = await stand({"script": Packer})
	var work := func() -> void:
		packer.emit_predicted(packer.carried, [{"a": [1]}])
		packer.emit_predicted(packer.carried, [packer])
	var thread := Thread.new()
	thread.start(work)
	thread.wait_to_finish()
	expect_error("only be read on the main thread")
	await ticks(2)
	check_eq(packer.emitted, [{"a": [1]}], "signals")
