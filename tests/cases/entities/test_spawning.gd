extends "entity_case.gd"
## spawn_predicted and despawn.

const SHELL := preload("res://cases/entities/shell.tscn")
const WALL := preload("res://cases/entities/wall.tscn")
const SHOTS := 10

## For each machine, the names of the signals that its rockets have emitted, by node.
var _seen: Dictionary[Node, Dictionary] = {}


class Bag:
	extends Node
	var items := range(400).map(func(i: int) -> float: return sqrt(i))


func test_each_rocket_is_there_at_once_and_is_one_node_on_every_machine() -> void:
	for link: Array in [[2, 0.0], [9, 0.02], [24, 0.1]]:
		var network := await _start_range(ROCKET, link[0], link[1])
		var player: Player = network.clients[0].get_node("Player")
		for shot: int in SHOTS:
			player.is_pressing = true
			await ticks(3)
			check_eq(_seen[network.clients[0]].size(), shot + 1, "rockets so far at %s" % [link])
			await ticks(9)
		await ticks(150)
		for rockets: Dictionary in _seen.values():
			check_eq(
				rockets.values(),
				range(SHOTS).map(func(_i: int) -> Array: return ["burst"]),
				"signals"
			)
		check_eq(rockets_in(network).size(), 0, "rockets left")
		network.free()


func test_a_blast_throws_by_its_speed_and_reaches_as_far_as_its_radius() -> void:
	Build.ground(self)
	var thrown: Array[float] = []
	for blast: Array in [[3.0, 6.0], [3.0, 12.0], [0.5, 12.0]]:
		var player := add_player(self)
		await ticks(10)
		var shell: KCCProjectile = SHELL.instantiate()
		shell.blast_radius = blast[0]
		shell.blast_speed = blast[1]
		shell.transform = Transform3D(Basis(Vector3.LEFT, PI / 2.0), Vector3(1.5, 1, 0))
		add_child(shell)
		var fastest := 0.0
		for tick: int in 20:
			await ticks(1)
			fastest = maxf(fastest, player.fixed_data.dynamic_velocity.y)
		thrown.append(fastest)
		player.free()
	check(thrown[0] > 1.0 and thrown[1] > 1.8 * thrown[0], "it is thrown up at %s m/s" % [thrown])
	check_eq(thrown[2], 0.0, "the speed beyond the radius")


func test_random_play_on_bad_links_ends_with_the_servers_nodes_on_every_client() -> void:
	time_limit = 120.0
	for seed_number: int in 3:
		var random := RandomNumberGenerator.new()
		random.seed = seed_number
		var network := await start(_fill_arena, 2, random.randi_range(2, 20), 0.1)
		for i: int in 400:
			if i in [150, 300]:
				network.join()
			_play_at_random(network, random)
			await ticks(1)
		await ticks(420)
		var truth := _describe(network.server)
		check(truth.size() > 4, "seed %d leaves %d entities" % [seed_number, truth.size()])
		for client: Node in network.clients:
			var found := _describe(client)
			var is_alike := func(title: StringName) -> bool:
				return found.get(title, Vector3.INF).distance_to(truth[title]) < 0.002
			var is_equal := found.size() == truth.size() and truth.keys().all(is_alike)
			check(is_equal, "seed %d: %s has %s, not %s" % [seed_number, client.name, found, truth])
		network.free()
	await frames(2)
	check_eq(Node.get_orphan_node_ids().filter(_is_entity).size(), 0, "nodes left out of the tree")


func test_a_rocket_jump_needs_no_correction() -> void:
	for scene: PackedScene in [ROCKET, SHELL]:
		var network := await _start_range(scene)
		var player: Player = network.clients[0].get_node("Player")
		player.pitch = -1.3
		player.is_pressing = true
		var highest := 0.0
		for i: int in 90:
			await ticks(1)
			highest = maxf(highest, network.server.get_node("Player").position.y)
		check(highest > 1.5, "it got %s m up" % highest)
		check_eq(
			[player.corrections, player.get_network_stats().dropped_packets],
			[0, 0.0],
			"corrections"
		)
		network.free()


func test_a_shot_that_the_server_refuses_goes_away() -> void:
	var network := await _start_range(ROCKET)
	network.server.get_node("Player").on_use = Callable()
	var player: Player = network.clients[0].get_node("Player")
	player.pitch = -1.3
	player.is_pressing = true
	await ticks(40)
	check_eq(_seen[network.clients[0]].values(), [["burst", "not burst"]], "what was heard")
	check_eq([rockets_in(network).size(), player.position.y < 0.01], [0, true], "the outcome")


func test_what_the_spawner_sets_reaches_everyone_and_survives_replays() -> void:
	var network := await _start_range(ROCKET)
	for player: Player in everywhere(network, "Player"):
		player.on_use = func(it: Player) -> void:
			it.fire(ROCKET).speed = it.get_tick_random().randf_range(1.0, 2.0)
	network.clients[0].get_node("Player").is_pressing = true
	await ticks(2)
	var rocket := rockets_in(network.clients[0])[0]
	var speed: float = rocket.speed
	for i: int in 40:
		network.server.get_node("Player").coins += 1
		await ticks(1)
	check_eq(
		rockets_in(network).map(func(it: Node) -> float: return it.speed),
		[speed, speed, speed],
		"speeds"
	)
	check(speed < 2.0 and rockets_in(network.clients[0]) == [rocket], "it is the same node")
	check_eq(
		rockets_in(network.clients[1])[0].get_spawner(),
		network.clients[1].get_node("Player"),
		"its spawner"
	)


func test_a_spawned_wall_blocks_at_once_and_is_gone_once_despawned() -> void:
	var network := await _start_range(ROCKET)
	for player: Player in everywhere(network, "Player"):
		player.on_use = func(it: Player) -> void:
			it.spawn_predicted(WALL, Transform3D.IDENTITY.translated(Vector3(0, 2, -0.9)))
	var player: Player = network.clients[0].get_node("Player")
	player.direction = Vector3.FORWARD
	player.is_pressing = true
	await ticks(60)
	check_eq([player.position.z > -0.7, player.corrections], [true, 0], "the player")
	rockets_in(network.server)[0].despawn()
	await ticks(60)
	check_eq([player.position.z < -2.0, rockets_in(network).size()], [true, 0], "afterwards")


func test_the_server_spawns_outside_a_tick_and_a_late_joiner_gets_it() -> void:
	var network := await _start_range(ROCKET)
	var place := Transform3D(
		Basis(Vector3.UP, 1.0).scaled_local(Vector3(2, 1, 1)), Vector3(9, 2, 9)
	)
	network.server.get_node("Player").spawn_predicted(WALL, place)
	check_eq(network.clients[0].get_node("Player").spawn_predicted(WALL, place), null, "a client's")
	expect_warning("spawn_predicted: it does nothing on a client outside a tick")
	await ticks(30)
	network.join()
	await ticks(60)
	check_eq(rockets_in(network).size(), 4, "walls")
	for wall: Node3D in rockets_in(network):
		check_near(wall.transform * Vector3.ONE, place * Vector3.ONE, 0.002, "its transform")
	check_eq(network.clients[0].get_node("Player").corrections, 0, "corrections")
	rockets_in(network.server)[0].set_visibility_for(3, false)
	await ticks(40)
	check_eq(rockets_in(network.clients[1]).size(), 0, "walls of the client that it is hidden from")


func test_a_rocket_outlives_its_spawner() -> void:
	var network := await _start_range(SHELL)
	network.clients[0].get_node("Player").is_pressing = true
	await ticks(20)
	everywhere(network, "Player").map(func(player: Node) -> void: player.free())
	await ticks(120)
	check_eq(
		_seen.values().map(func(it: Dictionary) -> Array: return it.values()),
		[[["exploded"]], [["exploded"]], [["exploded"]]],
		"signals"
	)


func test_a_render_prediction_spawns_and_writes_nothing() -> void:
	Build.ground(self)
	var thing := add_thing(self)
	var uses := func(it: Player) -> void:
		thing.count += 1
		it.fire(ROCKET).speed = 1.0
	var player := add_player(self, {"on_use": uses, "input_authority": 1})
	player.input_authority_behavior = KinematicCharacterController.PREDICT_RENDER
	Engine.physics_ticks_per_second = 20
	await ticks(3)
	await frames(1)
	player.is_pressing = true
	await ticks(4)
	Engine.physics_ticks_per_second = 60
	check_eq([thing.count, rockets_in(self).size()], [1, 1], "writes and rockets")
	check(rockets_in(self)[0].visible, "the rocket is shown")


func test_a_client_loads_only_a_scene_whose_root_is_an_entity() -> void:
	var network := await start(add_player)
	var impostor: PackedScene = WALL.duplicate()
	for path: String in [
		"res://cases/entities/rocket.gd", "res://no_such.tscn", "res://addons/kcc/player/body.tscn"
	]:
		# The server has an entity's scene under a path at which the clients find something else.
		impostor.set_path_cache(path)
		network.server.get_node("Player").spawn_predicted(
			impostor, Transform3D.IDENTITY.translated(Vector3.RIGHT * 20.0)
		)
		await ticks(60)
		expect_error("the server has spawned %s, but" % path)
	check_eq(rockets_in(network.clients[0]).size(), 0, "nodes made")


func test_bad_spawns_are_refused_with_the_cause() -> void:
	var network := await _start_range(ROCKET)
	var unsaved := PackedScene.new()
	var root := KCCEntity.new()
	unsaved.pack(root)
	root.free()
	var cases := [
		[null, Transform3D.IDENTITY, "its scene is null"],
		[load("res://addons/kcc/player/body.tscn"), Transform3D.IDENTITY, "is not a KCCEntity"],
		[ROCKET, Transform3D.IDENTITY.translated(Vector3.INF), "must be finite"],
		[unsaved, Transform3D.IDENTITY, "has to be saved under res://"],
	]
	for case: Array in cases:
		check_eq(network.server.get_node("Player").spawn_predicted(case[0], case[1]), null, case[2])
		expect_error(case[2])
	check(
		add_player(self).spawn_predicted(unsaved, Transform3D.IDENTITY) != null,
		"offline it need not be saved"
	)


func test_past_a_limit_there_is_an_error_and_the_game_goes_on() -> void:
	var player := add_player(self)
	for i: int in 257:
		player.spawn_predicted(ROCKET, Transform3D.IDENTITY)
	expect_error("a tick has at most 256 spawns")
	var crowd := Node3D.new()
	add_child(crowd)
	for i: int in 8192 - 256 + 1:
		crowd.add_child(KCCEntity.new())
	expect_error("a game has at most 8192 entities. This one is left out")
	await ticks(70)
	check_eq(player.spawn_predicted(ROCKET, Transform3D.IDENTITY), null, "one more")
	expect_error("spawns nothing: a game has at most 8192 entities")
	check_near(rockets_in(self)[0].position.z, -23.0, 0.5, "the first rocket")


func test_a_state_that_is_too_large_is_named() -> void:
	var network := await start(func(machine: Node) -> void: add_thing(machine))
	var thing: Thing = network.server.get_node("Thing")
	var bag := Bag.new()
	bag.name = "Bag"
	thing.add_child(bag)
	thing.networked_properties += PackedStringArray(["Bag:items"])
	await ticks(10)
	expect_error('and events. The largest networked property is "Bag:items"')
	bag.items.clear()
	thing.count = 1
	await ticks(30)
	check_eq(values(network, "Thing", ":count"), [1, 1], "the counts")


func test_an_entity_that_frees_itself_or_fails_in_its_tick_stops_no_other() -> void:
	add_thing(self, func(it: Thing, _delta: float) -> void: it.queue_free(), Vector3.ZERO, "A")
	var fails := func(it: Thing, _delta: float) -> void:
		it.on_tick = Callable()
		it.get_node_or_null("Nothing").free()
	add_thing(self, fails, Vector3.ZERO, "B").unnetworked_properties = ["on_tick"]
	add_thing(self, Callable(), Vector3.ZERO, "D")
	var counts := func(it: Thing, _delta: float) -> void:
		it.count += 1
		if it.count == 2:
			get_node("D").free()
	var last := add_thing(self, counts, Vector3.ZERO, "C")
	await ticks(5)
	expect_error("on a null instance")
	check_eq(last.count, 5, "its ticks")


func _fill_arena(machine: Node) -> void:
	for i: int in 3:
		var uses := func(it: Player) -> void:
			if it.coins % 4 == 0:
				it.spawn_predicted(
					WALL, Transform3D.IDENTITY.translated(it.eye() + Vector3.FORWARD * 9.0)
				)
			else:
				it.fire(SHELL)
			it.coins += 1
		add_player(
			machine,
			{"name": "Player%d" % i, "input_authority": i + 2, "on_use": uses},
			Vector3.RIGHT * i * 3.0
		)
		var pickup := KCCPickup.new()
		pickup.name = "Pickup%d" % i
		pickup.position = Vector3(i * 3.0, 1.0, -2.0)
		pickup.radius = 1.5
		pickup.property = &"coins"
		pickup.respawn_time = 0.0
		machine.add_child(pickup)


func _play_at_random(network: Network, random: RandomNumberGenerator) -> void:
	var index := random.randi_range(0, mini(network.clients.size(), 3) - 1)
	var player: Player = network.clients[index].get_node("Player%d" % index)
	var entities := network.server.find_children("*", "KCCEntity", true, false)
	match random.randi_range(0, 19):
		0, 1, 2:
			player.is_pressing = true
			player.pitch = random.randf_range(-1.0, 0.2)
		3:
			player.direction = Vector3(random.randfn(), 0.0, random.randfn()).normalized() * 0.3
		4:
			network.server.get_node("Player%d" % index).coins += 1
		5 when random.randf() < 0.3 and not entities.is_empty():
			entities[random.randi_range(0, entities.size() - 1)].despawn()
		6 when random.randf() < 0.3:
			var place := Transform3D.IDENTITY.translated(
				Vector3(random.randf_range(-60, 60), 2, 20)
			)
			network.server.get_node("Player0").spawn_predicted(WALL, place)


## The place of each of a machine's entities, by name. A hidden one is nowhere.
func _describe(machine: Node) -> Dictionary:
	var found := {}
	for entity: KCCEntity in machine.find_children("*", "KCCEntity", true, false):
		found[entity.name] = entity.position if entity.visible else Vector3.INF
	return found


func _is_entity(id: int) -> bool:
	return instance_from_id(id) is KCCEntity


func _start_range(scene: PackedScene, round_trip := 9, loss := 0.0) -> Network:
	_seen.clear()
	var fill := func(machine: Node) -> void:
		Build.box(machine, Vector3(-5, 0, -21), Vector3(5, 5, -20), "Wall")
		add_player(machine, {"on_use": func(it: Player) -> void: it.fire(scene)})
		_seen[machine] = {}
		machine.child_entered_tree.connect(_listen.bind(_seen[machine]))
	return await start(fill, 2, round_trip, loss)


func _listen(node: Node, seen: Dictionary) -> void:
	if node is KCCEntity:
		var heard := []
		seen[node.get_instance_id()] = heard
		node.event_cancelled.connect(func(event: StringName) -> void: heard.append("not " + event))
		if node.has_signal("burst"):
			node.burst.connect(heard.append.bind("burst").unbind(1))
		elif node.has_signal("exploded"):
			node.exploded.connect(heard.append.bind("exploded").unbind(2))
