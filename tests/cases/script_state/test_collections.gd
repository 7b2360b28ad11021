extends "fixtures/state_case.gd"
## Networked properties that are collections, larger values or nodes.


func _spend(it: Packer) -> void:
	it.ammo[0] -= 1
	it.bag[&"keys"].append(it.ammo[0])
	it.trail.append(Vector3.UP * it.ammo[0])


func test_every_type_reaches_every_peer_through_loss() -> void:
	await play(["anything"], Callable(), {}, 0.1)
	for sample: Variant in samples():
		on_server.anything = sample
		await ticks(35)
		for copy: Packer in copies():
			check_same(copy.anything, sample, "the variable")
			check_same(copy.fixed_data.get_networked_property("anything"), sample, "the data")
	check_same((await join_late()).anything, samples()[-1], "on a late joiner")


func test_a_rollback_restores_them_in_place() -> void:
	await play(["ammo", "bag", "trail"], on_press(_spend))
	var held := copies().map(func(it: Packer) -> Array: return [it.ammo, it.bag[&"keys"], it.trail])
	for shot: int in 10:
		nudge()
		await press(20)
	await ticks(20)
	check_eq(corrections.size(), 10, "one correction for each push")
	check_eq([on_server.ammo, on_server.trail.size()], [[40, 50], 10], "on the server")
	for references: Array in held:
		check_same(
			references, [on_server.ammo, on_server.bag[&"keys"], on_server.trail], "references"
		)


func test_predicting_them_costs_no_correction() -> void:
	await play(["ammo", "bag", "trail"], on_press(_spend), {}, 0.02)
	for shot: int in 10:
		await press(5)
	await ticks(30)
	check_eq([corrections, on_proxy.ammo], [[], [40, 50]], "corrections and ammunition")


func test_a_rollback_never_writes_to_a_collection_that_was_put_in() -> void:
	var table := [{"name": "sword"}, {"name": "shield"}]
	var equip := func(it: Packer) -> void:
		it.anything = table[1 if it.has_state_authority() else 0]
		it.bag[&"keys"].append(it.anything)
	await play(["anything", "bag"], on_press(equip))
	await press(40)
	check_eq([on_owner.anything, on_owner.bag[&"keys"]], [table[1], [table[1]]], "corrected")
	check_eq(table, [{"name": "sword"}, {"name": "shield"}], "the table")


func test_the_history_shares_nothing_with_the_script() -> void:
	var packer: Packer = await stand({"script": Packer, "networked_properties": ["ammo"]})
	var past := packer.get_history_data(packer.fixed_data.tick)
	packer.ammo[0] = 7
	past.get_networked_property("ammo")[1] = 8
	await ticks(2)
	check_eq([past.get_networked_property("ammo"), packer.ammo], [[50, 50], [7, 50]], "values")


func test_a_client_s_write_outside_a_tick_is_undone_and_order_is_kept() -> void:
	await play(["ammo", "bag"])
	on_owner.ammo.append(1)
	on_proxy.bag.clear()
	await ticks(2)
	check_eq([on_owner.ammo, on_proxy.bag.size()], [[50, 50], 1], "put back")
	on_server.bag.erase(&"keys")
	on_server.bag.merge({&"z": [1], &"keys": [], &"a": []})
	await ticks(30)
	for copy: Packer in copies():
		check_same(copy.bag, on_server.bag, "the dictionary")


func test_one_changed_item_costs_about_one_item() -> void:
	var stock := {}
	for item: int in 60:
		stock["item%d" % item] = item
	await play(["anything"])
	on_server.anything = stock
	await ticks(60)
	var idle := await _bytes_per_tick(func(_tick: int) -> void: pass)
	var changing := await _bytes_per_tick(func(tick: int) -> void: stock.item30 = tick)
	check(changing - idle < 2 * 16, "bytes for two clients: %s against %s" % [changing, idle])
	var erasing := await _bytes_per_tick(func(tick: int) -> void: stock.erase("item%d" % tick))
	check(erasing - idle < 2 * 24, "bytes for two clients: %s against %s" % [erasing, idle])


func test_a_node_is_each_machine_s_own_and_null_once_it_is_freed() -> void:
	var aim := func(it: Packer) -> void:
		it.target = it.get_node("../Flag")
		it.anything = {it: [it.target]}
	await play(["target", "anything"], on_press(aim))
	await press(40)
	for copy: Packer in copies():
		var flag := copy.get_node("../Flag")
		check_eq([copy.target, copy.anything], [flag, {copy: [flag]}], "nodes")
	check_eq(corrections, [], "corrections")
	on_server.target.free()
	await ticks(30)
	for copy: Packer in copies():
		check_eq(typeof(copy.target), TYPE_NIL, "the freed node")
	check_eq(on_proxy.anything, {on_proxy: [null]}, "the freed item")


func test_a_node_that_a_client_gets_later_is_null_until_then() -> void:
	await play(["target"])
	on_server.target = on_server.add_state("Late")
	await ticks(60)
	check_eq([on_owner.target, corrections.size()], [null, 1], "while it is missing")
	var late: Array = [on_owner.add_state("Late"), on_proxy.add_state("Late")]
	await ticks(2)
	check_eq([on_owner.target, on_proxy.target], late, "once it is there")


func test_only_the_owner_gets_what_is_marked_so() -> void:
	await play(["ammo @owner_only", "count @owner_only", "trail"], on_press(_spend), _exempt_bag())
	on_server.count = 3
	await press(40)
	check_eq([on_owner.ammo, on_owner.count], [[49, 50], 3], "on the owner")
	for copy: Packer in [on_proxy, await join_late()]:
		check_eq([copy.ammo, copy.count, copy.trail.size()], [[50, 50], 0, 1], "on a proxy")
		check_eq(copy.fixed_data.get_networked_property("ammo"), null, "in a proxy's data")
	on_server.input_authority = Network.FIRST_CLIENT + 1
	await ticks(60)
	check_eq([on_owner.count, on_proxy.count], [0, 3], "after a change of owner")


func test_items_are_blended_unless_they_are_marked() -> void:
	Engine.physics_ticks_per_second = SLOW_TICK_RATE
	var advance := func(it: Packer, _input: KCCInput) -> void:
		it.meter += 1.0
		it.anything = {"at": [it.meter]}
	await play(["meter @no_blend", "anything"], advance)
	var between := 0
	for frame: int in 12:
		await drawn
		var shown: float = on_proxy.anything.at[0]
		check_eq(on_proxy.meter, floorf(shown), "the marked variable")
		between += int(shown != floorf(shown))
	check(between >= 6, "frames between two values: %d" % between)


func test_predict_render_and_the_sync_test_leave_no_trace() -> void:
	Engine.physics_ticks_per_second = SLOW_TICK_RATE
	var extra := {"input_authority_behavior": Puppet.PREDICT_RENDER, "sync_test": true}
	var count_down := func(it: Packer, _input: KCCInput) -> void: it.ammo[0] -= 1
	await play(["ammo"], count_down, extra)
	await ticks(20)
	var sums := [on_owner, on_server].map(func(it: Packer) -> int: return it.ammo[0] + it.data.tick)
	check_eq([sums[0], corrections], [sums[1], []], "one step a tick")


func test_the_sync_test_names_the_collection() -> void:
	var leak := func(it: Packer, _input: KCCInput) -> void:
		it.count += 1
		it.ammo[1] = it.count
	var lists := {"networked_properties": ["ammo"], "unnetworked_properties": ["count"]}
	await stand(lists.merged({"script": Packer, "sync_test": true, "on_tick": leak}))
	expect_error("sync test: ammo differs")


func test_a_recording_replays_them_and_names_the_one_that_differs() -> void:
	var step := [1]
	var spend := func(it: Packer, _input: KCCInput) -> void:
		it.ammo[1] -= step[0]
		it.state().marks.append(it.ammo[0])
		it.emit_predicted(it.looted, [it.ammo])
	var names := ["ammo @owner_only", "States/Slide:marks"]
	var packer: Packer = await stand(
		{"script": Packer, "networked_properties": names, "on_tick": spend}
	)
	var recording := KCCRecording.start(packer)
	await ticks(10)
	packer.emit_predicted(packer.waved)
	await ticks(10)
	recording.stop()
	var path := OS.get_temp_dir().path_join("kcc_collections_%d.kccrec" % OS.get_process_id())
	recording.save(path)
	var opened := KCCRecording.open(path)
	DirAccess.remove_absolute(path)
	await ticks(5)
	var before := [packer.ammo.duplicate(), packer.emitted.size()]
	check(opened.replay(packer).matches, "the replay matches")
	step[0] = 2
	check_eq(opened.replay(packer).field, "ammo", "the variable that differs")
	await ticks(1)
	check_eq([packer.ammo[1], packer.emitted.size()], [before[0][1] - 2, before[1] + 1], "after")


func test_each_character_has_its_own_of_a_processor_s() -> void:
	var counter := preload("fixtures/visit_log.gd").new()
	Build.ground(self)
	var first := add_puppet(self, Vector3.ZERO, {"processors": [counter]})
	await ticks(3)
	var second := add_puppet(self, Vector3.RIGHT * 5, {"processors": [counter]})
	await ticks(2)
	check_eq(counter.get_networked_property(first, "visits"), [0, 1, 2, 3, 4], "the first's")
	check_eq(counter.get_networked_property(second, "visits"), [0, 1], "the second's")


func test_what_cannot_be_sent_is_one_error_and_keeps_the_last_good_value() -> void:
	var endless := []
	endless.append(endless)
	var mistakes := [
		[range(768), "it holds more than 768 values"],
		[endless, "its collections are nested more than 8 deep"],
		[{"a": [RefCounted.new()]}, "an item's type is Object"],
		[["x".repeat(256)], "it holds text of over 255 bytes"],
	]
	for mistake: Array in mistakes:
		var properties := {"networked_properties": ["anything"], "anything": [1]}
		var puppet: Puppet = add_puppet(self, Vector3.ZERO, properties)
		await ticks(2)
		puppet.anything = mistake[0]
		await ticks(3)
		expect_error('"anything" is left out: ' + mistake[1])
		check_eq(puppet.anything, [1], "the value")
	endless.clear()


func test_a_snapshot_that_outgrows_a_packet_names_the_largest_variable() -> void:
	await play(["ammo", "trail"])
	for point: int in 120:
		on_server.trail.append(Vector3.ONE * point)
		await ticks(1)
	await ticks(30)
	expect_error('The largest networked property is "trail"')


func test_a_node_with_a_made_up_name_is_an_error_online() -> void:
	await play(["target"])
	on_server.target = Node3D.new()
	network.server.add_child(on_server.target)
	await ticks(3)
	expect_error("whose path differs between peers")


func _exempt_bag() -> Dictionary:
	return {"unnetworked_properties": ["bag"]}


func _bytes_per_tick(change: Callable) -> float:
	var before: int = on_server.get_network_stats().bytes_sent
	for tick: int in 50:
		change.call(tick)
		await ticks(1)
	return (on_server.get_network_stats().bytes_sent - before) / 50.0
