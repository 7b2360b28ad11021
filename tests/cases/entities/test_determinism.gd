extends "entity_case.gd"
## Randomness, sync_test and recordings with entities.


func test_random_numbers_are_the_same_on_every_peer_and_in_every_replay() -> void:
	var drawn := {}
	var draw := func(it: Node, tick: int) -> void:
		var numbers := [it.get_tick_random().randi(), it.get_tick_random().randi()]
		drawn.get_or_add([it.name, tick], []).append(numbers)
	var network := await start(
		func(machine: Node) -> void:
			add_thing(machine, func(it: Thing, _delta: float) -> void: draw.call(it, it.get_tick()))
			add_player(machine, {"on_tick": func(it: Player) -> void: draw.call(it, it.data.tick)})
	)
	drawn.clear()
	for i: int in 30:
		network.server.get_node("Player").coins += 1
		await ticks(1)
	var distinct := {}
	for runs: Array in drawn.values():
		check_eq(runs.count(runs[0]), runs.size(), "runs that agree")
		distinct.merge({runs[0][0]: true, runs[0][1]: true})
	check_eq(distinct.size(), 2 * drawn.size(), "different numbers")
	check(
		drawn.values().any(func(runs: Array) -> bool: return runs.size() > 5), "ticks were replayed"
	)


func test_sync_test_passes_a_sound_entity_and_repeats_none_of_its_effects() -> void:
	Build.ground(self)
	var player := add_player(self)
	var acts := func(it: Thing, _delta: float) -> void:
		it.count += 1
		it.position.x += it.get_tick_random().randf()
		if it.count == 3:
			player.coins += 1
			player.add_external_delta(Vector3.RIGHT)
			it.spawn_predicted(ROCKET, Transform3D.IDENTITY.translated(Vector3.UP * 9.0))
			it.emit_predicted(it.rang, [it.count])
	var thing := add_thing(self, acts)
	thing.sync_test = true
	var heard: Array[int] = []
	thing.rang.connect(heard.append)
	await ticks(10)
	check_eq(
		[thing.count, player.coins, rockets_in(self).size(), heard], [10, 1, 1, [3]], "effects"
	)
	check_near(player.position.x, 1.0, 0.001, "the push")


func test_sync_test_names_what_an_entity_does_not_roll_back() -> void:
	var hidden := [0]
	var leaks := func(it: Thing, _delta: float) -> void:
		hidden[0] += 1
		it.count = hidden[0]
	add_thing(self, leaks).sync_test = true
	await ticks(3)
	expect_error("sync test: count differs")


func test_a_characters_sync_test_takes_an_entity_and_spawns_only_once() -> void:
	Build.ground(self)
	var thing := add_thing(self)
	var uses := func(it: Player) -> void:
		thing.count += 1
		it.coins = thing.count
		it.fire(ROCKET)
	var player := add_player(self, {"on_use": uses, "sync_test": true})
	await ticks(3)
	player.is_pressing = true
	await ticks(3)
	check_eq([thing.count, player.coins, rockets_in(self).size()], [1, 1, 1], "effects")


func test_a_recording_replays_with_the_entities_as_they_were_and_leaves_them_alone() -> void:
	Build.ground(self)
	var lift := add_thing(
		self, func(it: Thing, delta: float) -> void: it.position.y += it.count * delta
	)
	Build.box(lift, Vector3(-3, 0, -3), Vector3(3, 0.2, 3), "Floor")
	var uses := func(it: Player) -> void:
		lift.count += 1
		it.coins = lift.count + it.get_tick_random().randi_range(0, 1000)
		it.fire(ROCKET)
	var player := add_player(self, {"on_use": uses, "pitch": -1.3}, Vector3.UP * 0.2)
	await ticks(3)
	var recording := KCCRecording.start(player)
	for i: int in 3:
		player.is_pressing = true
		await ticks(50)
	recording.stop()
	check_eq(recording.save("user://entities.kccrec"), OK, "saving")
	await ticks(80)
	var before := [lift.count, lift.position, player.coins]
	var result := KCCRecording.open("user://entities.kccrec").replay(player)
	check(result.matches, result.message)
	check_eq([lift.count, lift.position, player.coins], before, "the game")
	await ticks(3)
	check_eq([lift.count, rockets_in(self).size()], [3, 0], "and afterwards")


func test_an_entity_is_paused_with_the_tree() -> void:
	var thing := add_thing(self, func(it: Thing, _delta: float) -> void: it.count += 1)
	await ticks(3)
	thing.process_mode = Node.PROCESS_MODE_DISABLED
	await ticks(3)
	thing.process_mode = Node.PROCESS_MODE_INHERIT
	await ticks(3)
	check_eq(thing.count, 6, "its ticks")
