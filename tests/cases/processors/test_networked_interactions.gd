extends "res://cases/processors/fixtures/gameplay_case.gd"
## Collisions, modifiers and ignores are sent, rolled back and given to late joiners.

const Haste := preload("res://cases/processors/fixtures/haste.gd")
const LONG_HASTE := preload("res://cases/processors/fixtures/long_haste.tres")


func _furnish(machine: Node) -> void:
	zone(machine, 2, 4, Probe.new())
	Build.box(machine, Vector3(-3, 0, -2), Vector3(-2, 3, 2), "Wall")


func _names(nodes: Array) -> Array:
	return nodes.map(func(node: Node) -> String: return node.name)


func _probe_of(copy: Node, area := "Zone") -> Probe:
	return copy.get_node("../" + area).get_child(-1).processor


func test_all_three_reach_the_owner_a_proxy_and_a_late_joiner() -> void:
	await play_online({}, _furnish)
	var entered := []
	on_proxy.collision_entered.connect(entered.append)
	on_server.teleport(Vector3.RIGHT * 3.0)
	on_server.add_modifier(LONG_HASTE)
	on_server.set_ignore_collider(on_server.get_node("../Wall"))
	await ticks(30)
	for copy: KinematicCharacterController in copies() + [await join_late()]:
		check_eq(copy.data.collisions, [copy.get_node("../Zone")], "collisions")
		check_eq(copy.data.modifiers, [LONG_HASTE], "modifiers")
		check_eq(copy.data.ignores, [copy.get_node("../Wall")], "ignores")
		check_near(LONG_HASTE.get_networked_property(copy, "time_left"), 58.7, 0.4, "its state")
	check_eq(_names(entered), ["Zone"], "collision_entered on the proxy")

	corrections.clear()
	on_owner.set_input_direction(Vector3.LEFT)
	await ticks(60)
	check(on_server.position.x < -5.0, "in haste through the wall")
	check_eq(corrections, [], "corrections")
	check_agreement()


func test_a_modifier_made_with_new_is_made_from_its_script_elsewhere() -> void:
	await play_online()
	on_owner.set_input_direction(Vector3.RIGHT)
	on_server.add_modifier(Haste.new())
	await ticks(40)
	for copy: KinematicCharacterController in copies():
		check(copy.data.modifiers.size() == 1 and copy.data.modifiers[0] is Haste, "it has one")
	check_near(on_owner.data.real_velocity.x, 12.0, 0.01, "the owner predicts with it")
	await ticks(120)
	check_eq(on_proxy.data.modifiers, [], "modifiers after it has run out")
	check_eq(corrections.size(), 1, "corrections: for its start, and not for its end")


func test_a_modifier_that_other_peers_cannot_make_alike_warns() -> void:
	await play_online()
	var tuned := Haste.new()
	tuned.duration = 9.0
	on_server.add_modifier(tuned)
	await ticks(5)
	expect_warning('"duration"')


func test_wrongly_predicted_interactions_are_rolled_back() -> void:
	await play_online({}, _furnish)
	var cheat := func(it: Puppet) -> void:
		it.teleport(Vector3.RIGHT * 3.0)
		it.add_modifier(LONG_HASTE)
		it.set_ignore_collider(it.get_node("../Wall"))
	on_owner.on_tick = in_tick(on_owner.data.tick + 2, cheat)
	await ticks(5)
	var data := on_owner.fixed_data
	check_eq(
		[data.collisions.size(), data.modifiers.size(), data.ignores.size()], [1, 1, 1], "predicted"
	)
	await ticks(30)
	check_eq([data.collisions, data.modifiers, data.ignores], [[], [], []], "corrected")
	check_eq(LONG_HASTE.get_networked_property(on_owner, "time_left"), 0.0, "the modifier's state")
	check_agreement()


func test_a_resimulation_keeps_an_interaction_and_its_state() -> void:
	await play_online({}, _furnish)
	for copy: KinematicCharacterController in copies():
		var probe := _probe_of(copy)
		probe.actions.stay = func(_it: Puppet, _data: KCCData) -> void: probe.count += 1
	on_owner.set_input_direction(Vector3.RIGHT)
	await ticks(25)
	on_owner.set_input_direction(Vector3.ZERO)
	on_server.add_external_delta(Vector3.BACK * 0.1)
	await ticks(40)
	check_eq(corrections.size(), 1, "corrections")
	check_eq(_probe_of(on_owner).visits(), ["enter"], "visits")
	check_eq(
		_probe_of(on_owner).get_networked_property(on_owner, "count") - on_owner.data.tick,
		_probe_of(on_server).get_networked_property(on_server, "count") - on_server.data.tick,
		"each tick is counted once"
	)
	for copy: KinematicCharacterController in copies():
		_probe_of(copy).actions.clear()


func test_a_collider_freed_on_every_peer_ends_its_interaction_on_every_peer() -> void:
	await play_online({}, _furnish)
	on_server.teleport(Vector3.RIGHT * 3.0)
	await ticks(40)
	var probe := _probe_of(on_server)
	for copy: KinematicCharacterController in copies():
		copy.get_node("../Zone").free()
		await ticks(4)
	await ticks(30)
	check_eq(probe.visits(), ["enter", "exit"], "visits")
	corrections.clear()
	await ticks(30)
	check_eq(corrections, [], "corrections once it is over")


func test_what_was_left_out_is_sent_when_there_is_room() -> void:
	await play_online({"networked_interactions": 1}, _furnish)
	on_server.add_modifier(LONG_HASTE)
	on_server.set_ignore_collider(on_server.get_node("../Wall"))
	await ticks(30)
	expect_warning("Wall is left out")
	check_eq([on_server.data.ignores.size(), on_proxy.data.ignores.size()], [1, 0], "ignores")
	on_server.remove_modifier(LONG_HASTE)
	await ticks(30)
	check_eq(_names(on_proxy.data.ignores), ["Wall"], "ignores on the proxy")


func test_a_nameless_carrier_of_networked_properties_warns() -> void:
	await play_online()
	var area := zone(network.server, -1, 1, Probe.new(), "")
	await ticks(3)
	expect_warning("%s carries a processor" % area.name)


func test_a_pick_up_s_modifier_is_predicted_under_predict_render() -> void:
	Engine.physics_ticks_per_second = SLOW_TICK_RATE
	var give := func(it: Puppet, _data: KCCData) -> void: it.add_modifier(Haste.new())
	var furnish := func(machine: Node) -> void: zone(machine, 1, 2, Probe.new({"enter": give}))
	await play_online({"input_authority_behavior": Puppet.PREDICT_RENDER}, furnish)
	on_owner.set_input_direction(Vector3.RIGHT)
	await ticks(30)
	check_near(on_server.data.real_velocity.x, 12.0, 0.01, "with the modifier")
	await ticks(30)
	check_near(on_server.data.real_velocity.x, 6.0, 0.01, "after it")
	check_eq(corrections, [], "corrections")
