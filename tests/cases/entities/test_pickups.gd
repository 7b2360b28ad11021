extends "entity_case.gd"
## Races for an entity, despawning one of a scene, and writes that do not count.


func test_the_loser_of_a_race_has_its_pickup_taken_back() -> void:
	var network := await start(_fill_race.bind(10.0), 2)
	var heard: Array[String] = []
	for client: Node in network.clients:
		var pickup: KCCPickup = client.get_node("Pickup")
		var note := func(what: Variant) -> void:
			heard.append("%s: %s" % [client.name, what.name if what is Node else "not " + what])
		pickup.taken.connect(note)
		pickup.event_cancelled.connect(note)
	network.clients[0].get_node("Near").direction = Vector3.RIGHT
	network.clients[1].get_node("Far").direction = Vector3.LEFT
	await ticks(150)
	check_eq(
		values(network, "Near", ":coins") + values(network, "Far", ":coins"),
		[1, 1, 1, 0, 0, 0],
		"coins"
	)
	check_eq(values(network, "Pickup", ":visible"), [false, false, false], "whether it is visible")
	heard.sort()
	check_eq(
		heard, ["Client2: Near", "Client3: Far", "Client3: Near", "Client3: not taken"], "signals"
	)


func test_a_characters_own_event_is_cancelled_when_it_loses() -> void:
	var takes := func(it: Player) -> void:
		var thing: Thing = it.get_node("../Thing")
		if thing.count == 0 and it.data.target_position.length() < 1.0:
			thing.count = 1
			it.coins += 1
			it.emit_event(&"took")
	var network := await start(
		func(machine: Node) -> void:
			add_thing(machine)
			_add_rivals(machine, takes),
		2
	)
	var heard: Array[String] = []
	for player: Player in [network.clients[0].get_node("Near"), network.clients[1].get_node("Far")]:
		player.event_emitted.connect(heard.append.bind("%s took" % player.name).unbind(1))
		player.event_cancelled.connect(heard.append.bind("%s lost" % player.name).unbind(1))
		player.direction = Vector3.RIGHT * -signf(player.position.x)
	await ticks(150)
	heard.sort()
	check_eq(heard, ["Far lost", "Far took", "Near took"], "signals")
	check_eq(
		values(network, "Near", ":coins") + values(network, "Far", ":coins"),
		[1, 1, 1, 0, 0, 0],
		"coins"
	)


func test_a_pickup_comes_back_and_is_taken_again_with_no_correction() -> void:
	var network := await start(_fill_race.bind(1.0), 1)
	var player: Player = network.clients[0].get_node("Near")
	player.direction = Vector3.RIGHT
	while player.coins == 0:
		await ticks(1)
	player.direction = Vector3.ZERO
	await ticks(150)
	check_eq(values(network, "Near", ":coins"), [3, 3], "coins")
	check_eq(player.corrections, 0, "corrections")


func test_a_pickup_adds_its_amount() -> void:
	_fill_race(self, 10.0)
	Build.ground(self)
	get_node("Pickup").amount = 5.0
	var player := add_player(self)
	await ticks(10)
	check_eq(player.coins, 5, "coins")


func test_a_pickup_fills_up_to_its_maximum_and_then_is_left_lying() -> void:
	_fill_race(self, 0.1)
	Build.ground(self)
	get_node("Pickup").amount = 5.0
	get_node("Pickup").maximum = 7.0
	var player := add_player(self)
	await ticks(40)
	check_eq([player.coins, get_node("Pickup").is_available], [7, true], "coins, and the pick-up")


func test_a_pickup_names_a_variable_that_the_character_lacks() -> void:
	_fill_race(self, 10.0)
	Build.ground(self)
	get_node("Pickup").property = &"cions"
	add_player(self)
	await ticks(10)
	expect_warning('has no variable "cions"')


func test_a_despawned_entity_of_a_scene_goes_everywhere_even_for_a_late_joiner() -> void:
	for way: String in ["despawn", "queue_free", "free"]:
		var network := await start(_fill_race.bind(0.0), 1)
		network.server.get_node("Pickup").call(way)
		await ticks(200)
		network.join()
		await ticks(90)
		check(not everywhere(network, "Pickup").any(is_instance_valid), "after " + way)
		network.free()


func test_a_level_that_is_loaded_again_has_its_entities_again() -> void:
	var add_level := func(machine: Node) -> void:
		var level := Node3D.new()
		level.name = "Level"
		add_thing(level)
		machine.add_child(level)
	var network := await start(
		func(machine: Node) -> void:
			add_level.call(machine)
			add_player(machine)
	)
	network.server.get_node("Level/Thing").despawn()
	for machine: Node in [network.clients[0], network.server]:
		await ticks(30)
		machine.get_node("Level").free()
		add_level.call(machine)
	network.server.get_node("Level/Thing").count = 7
	await ticks(60)
	check_eq(values(network, "Level/Thing", ":count"), [7, 7], "the counts")


func test_a_clients_write_to_an_interpolated_entity_is_undone_with_a_warning() -> void:
	for write: Array in [["count", 5, '"count"'], ["position", Vector3.ONE, "its transform"]]:
		var network := await start(func(machine: Node) -> void: add_thing(machine))
		var thing: Thing = network.clients[0].get_node("Thing")
		thing.set(write[0], write[1])
		await ticks(2)
		expect_warning("a write to %s is undone" % write[2])
		check_eq(
			[thing.count, thing.position, thing.is_predicted()], [0, Vector3.ZERO, false], "it"
		)
		network.free()


func test_a_clients_write_outside_a_tick_does_not_last() -> void:
	var network := await start(_fill_race.bind(1.0))
	var pickup: KCCPickup = network.clients[0].get_node("Pickup")
	pickup.position.y = 9.0
	pickup.despawn()
	expect_warning("despawn: it does nothing on a client outside a tick")
	await ticks(60)
	check_eq([pickup.position, pickup.is_predicted()], [Vector3.UP, true], "it")


func test_what_the_server_animates_is_interpolated() -> void:
	var network := await start(
		func(machine: Node) -> void:
			add_thing(machine)
			add_player(machine)
	)
	var thing: Thing = network.clients[0].get_node("Thing")
	check(thing.is_predicted(), "at rest it is predicted")
	create_tween().tween_property(network.server.get_node("Thing"), "scale", Vector3(2, 3, -1), 1.0)
	create_tween().tween_property(network.server.get_node("Thing"), "position:x", 5.0, 1.0)
	await ticks(120)
	check(not thing.is_predicted(), "now it is not")
	var truth: Transform3D = network.server.get_node("Thing").transform
	check(thing.transform.is_equal_approx(truth), "%s is not %s" % [thing.transform, truth])
	check(
		truth.basis.is_equal_approx(Basis.from_scale(Vector3(2, 3, -1))), "it is %s" % truth.basis
	)


func test_a_scale_that_passes_through_zero_does_not_turn_it() -> void:
	for thinnest: float in [0.0, 1.0e-7, -1.0e-7, -1.0e-14]:
		var thing := add_thing(self)
		thing.rotation.y = 0.5
		for depth: float in [0.5, thinnest, -0.5, -1.0, thinnest, 2.0]:
			thing.scale = Vector3(2, 3, depth)
			await ticks(2)
			check_near(
				thing.basis.x, Vector3(2, 0, 0).rotated(Vector3.UP, 0.5), 1e-4, "at %s" % depth
			)
		thing.free()


func test_one_property_chooses_who_predicts_and_a_hidden_entity_is_not_sent() -> void:
	var network := await start(
		func(machine: Node) -> void:
			add_thing(machine)
			add_player(machine),
		2
	)
	var thing: Thing = network.server.get_node("Thing")
	var expected := [[true, false], [false, false], [true, true], [false, false]]
	for prediction: int in 4:
		thing.prediction = prediction
		await ticks(40)
		var copies := everywhere(network, "Thing").slice(1)
		check_eq(
			copies.map(func(it: Thing) -> bool: return it.is_predicted()),
			expected[prediction],
			"who"
		)
	thing.prediction = 4
	expect_error("prediction must be from 0 to 3")
	thing.set_visibility_for(3, false)
	thing.count = 1
	await ticks(40)
	check_eq(values(network, "Thing", ":count"), [1, 1, 0], "the counts")
	check(not network.clients[1].get_node("Thing").is_in_view(), "it is out of view")


func test_a_resting_entity_is_not_ticked_until_it_is_written_to() -> void:
	var runs: Array[int] = []
	var rests := func(it: Thing, _delta: float) -> void:
		runs.append(it.count)
		it.rest()
	add_player(self)
	for i: int in 200:
		add_thing(self, rests, Vector3.RIGHT * 100.0, "Thing%d" % i)
	await ticks(5)
	runs.clear()
	await ticks(20)
	check_eq(runs, [], "runs at rest")
	get_node("Thing150").count = 3
	await ticks(10)
	check_eq(runs, [3], "runs after a write")


func _fill_race(machine: Node, respawn_time: float) -> void:
	var pickup := KCCPickup.new()
	pickup.name = "Pickup"
	pickup.property = &"coins"
	pickup.position.y = 1.0
	pickup.radius = 0.9
	pickup.respawn_time = respawn_time
	machine.add_child(pickup)
	_add_rivals(machine, Callable())


func _add_rivals(machine: Node, on_tick: Callable) -> void:
	add_player(machine, {"name": "Near", "on_tick": on_tick}, Vector3(-5, 0, 0.5))
	add_player(
		machine, {"name": "Far", "on_tick": on_tick, "input_authority": 3}, Vector3(5.4, 0, -0.5)
	)
