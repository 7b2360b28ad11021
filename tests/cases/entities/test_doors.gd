extends "entity_case.gd"
## Entities of a scene, with colliders that characters meet and ride.

const LINKS := [[2, 0.0], [9, 0.02], [24, 0.1]]


func test_a_door_opens_at_once_and_is_walked_through_with_no_correction() -> void:
	for link: Array in LINKS:
		var network := await start(_fill_door, 1, link[0], link[1])
		var player: Player = network.clients[0].get_node("Player")
		player.direction = Vector3.FORWARD
		player.is_pressing = true
		await ticks(3)
		check(
			network.clients[0].get_node("Door").position.y > 0.0, "it has started, at %s" % [link]
		)
		network.join()
		await ticks(150)
		check(network.server.get_node("Player").position.z < -3.0, "the player is through")
		check_eq(values(network, "Door", ":position:y"), [3.0, 3.0, 3.0], "the doors")
		check(player.corrections == 0 or link[1] > 0.05, "%d corrections" % player.corrections)
		network.free()


func test_a_door_that_the_server_refuses_shuts_again_and_the_corrections_stop() -> void:
	for link: Array in LINKS:
		var network := await start(_fill_door, 1, link[0], link[1])
		var player: Player = network.clients[0].get_node("Player")
		network.server.get_node("Player").on_use = Callable()
		player.direction = Vector3.FORWARD
		player.is_pressing = true
		await ticks(90)
		player.corrections = 0
		await ticks(90)
		check_eq(values(network, "Door", ":position:y"), [0.0, 0.0], "the doors at %s" % [link])
		check_eq([player.corrections, player.position.z > -2.0], [0, true], "the player")
		network.free()


func test_a_called_lift_is_ridden_with_no_correction_and_drawn_under_its_rider() -> void:
	var network := await start(_fill_lift, 2)
	var player: Player = network.clients[0].get_node("Player")
	player.is_pressing = true
	var widest := 0.0
	for i: int in 150:
		await _until_drawn()
		for machine: Node in network.clients:
			var gap: float = (
				machine.get_node("Player").position.y - machine.get_node("Lift").position.y
			)
			widest = maxf(widest, absf(gap - 0.2))
	check_near(network.server.get_node("Player").position.y, 6.2, 0.01, "its height")
	check_eq(player.corrections, 0, "corrections")
	check(widest < 0.02, "the rider is drawn %s off the lift" % widest)


func test_a_ride_is_exact_again_after_a_correction() -> void:
	var rises := func(lift: Thing, delta: float) -> void:
		lift.position += Vector3(1.0, 0.5, 0.0) * delta * lift.count
		lift.rotate_y(0.3 * delta * lift.count)
	var network := await start(
		func(machine: Node) -> void:
			Build.box(add_thing(machine, rises), Vector3(-9, 0, -9), Vector3(9, 0.2, 9), "Deck")
			add_player(machine, {}, Vector3(2, 0.2, 0))
	)
	var player: Player = network.clients[0].get_node("Player")
	network.server.get_node("Thing").count = 1
	await ticks(60)
	check(player.corrections > 0, "the start was a surprise")
	var replayed: float = player.get_network_stats().resimulated_ticks
	await ticks(120)
	check_eq(player.get_network_stats().resimulated_ticks, replayed, "replayed ticks")
	check(player.position.y > 1.5, "it has risen")


func test_a_door_on_a_moving_platform_goes_along_and_is_predicted() -> void:
	var network := await start(
		func(machine: Node) -> void:
			var ship := KCCPlatform.new()
			ship.spin = Vector3.UP * 0.05
			Build.with_box(ship, machine, Vector3(-20, 0, -20), Vector3(20, 0.2, 20), "Ship")
			_add_door(ship)
			var opens := func(it: Player) -> void: it.get_node("../Ship/Door").open()
			add_player(machine, {"on_use": opens}, Vector3.UP * 0.2)
	)
	var player: Player = network.clients[0].get_node("Player")
	player.direction = -network.server.get_node("Ship").global_basis.z
	await ticks(60)
	check(player.position.length() < 2.2, "it is stopped, at %s" % player.position)
	network.server.get_node("Player").coins = 1
	await ticks(30)
	player.corrections = 0
	player.is_pressing = true
	await ticks(90)
	check_eq([player.corrections, player.position.length() > 4.0], [0, true], "the player")


func test_a_seat_on_an_entity_is_carried_in_the_same_tick_and_through_replays() -> void:
	var drives := func(cart: Thing, delta: float) -> void:
		cart.position -= cart.basis.z * 8.0 * delta * cart.count
		cart.rotate_y(delta * cart.count)
	var sits := func(it: Player) -> void:
		it.attach_to_base(it.get_node("../Thing/Seat"))
		it.get_node("../Thing").count = 1
	var network := await start(
		func(machine: Node) -> void:
			var seat := Node3D.new()
			seat.name = "Seat"
			seat.position.y = 1.0
			add_thing(machine, drives).add_child(seat)
			add_player(machine, {"on_use": sits})
	)
	var player: Player = network.clients[0].get_node("Player")
	player.is_pressing = true
	await ticks(10)
	for i: int in 60:
		network.server.get_node("Thing").age += 1.0
		await ticks(1)
		for machine: Node in [network.server, network.clients[0]]:
			var seat: Node3D = machine.get_node("Thing/Seat")
			check_near(
				machine.get_node("Player").position, seat.global_position, 0.0001, "the rider"
			)
	check_eq([player.corrections, player.position.length() > 5.0], [0, true], "the player")


func test_a_shape_that_a_variable_disables_is_rolled_back() -> void:
	var blinks := func(wall: Thing, _delta: float) -> void:
		wall.get_node("Leaf").get_child(0).disabled = wall.get_tick() % 40 < 20
	var network := await start(
		func(machine: Node) -> void:
			var wall := add_thing(machine, blinks)
			Build.box(wall, Vector3(-5, 0, -2.2), Vector3(5, 3, -2), "Leaf").get_child(0).name = "Shape"
			wall.networked_properties += PackedStringArray(["Leaf/Shape:disabled"])
			add_player(machine)
	)
	var player: Player = network.clients[0].get_node("Player")
	var sides: Array[bool] = []
	var waits := 0
	for i: int in 400:
		player.direction = Vector3.FORWARD if i % 200 < 100 else Vector3.BACK
		# Each change makes the client replay.
		network.server.get_node("Thing").count += 1
		await ticks(1)
		sides.append(player.position.z < -2.2)
		waits += int(player.data.real_velocity.length() < 0.01)
	check(true in sides and waits > 5, "it has waited %d ticks, and passed" % waits)
	check_eq(player.corrections, 0, "corrections")


func test_a_hazard_hurts_and_pushes_in_its_own_tick_with_no_correction() -> void:
	var erupts := func(geyser: Thing, _delta: float) -> void:
		if geyser.get_tick() % 50 == 0:
			for hit: Dictionary in geyser.overlap_sphere(geyser.position, 2.0):
				if hit.target is Player:
					hit.target.coins += 1
					hit.target.add_external_velocity(Vector3.UP * 4.0)
	var network := await start(
		func(machine: Node) -> void:
			add_thing(machine, erupts)
			add_player(machine),
		2
	)
	var player: Player = network.clients[0].get_node("Player")
	var before := player.coins
	await ticks(200)
	check_eq([player.coins - before, player.corrections], [4, 0], "hits and corrections")


func test_the_ready_made_door_swings_closes_by_itself_and_signals_once_everywhere() -> void:
	var network := await start(_fill_door, 2)
	var heard: Array[String] = []
	for door: KCCDoor in everywhere(network, "Door"):
		door.slide = Vector3.ZERO
		door.swing = PI / 2.0
		door.close_after = 1.5
		door.opening.connect(heard.append.bind("opening"))
		door.closing.connect(heard.append.bind("closing"))
	network.clients[0].get_node("Player").is_pressing = true
	await ticks(70)
	for door: KCCDoor in everywhere(network, "Door"):
		check_near(door.rotation.y, PI / 2.0, 0.001, "its turn")
	await ticks(120)
	check_eq(values(network, "Door", ":progress"), [0.0, 0.0, 0.0], "their progress")
	check_eq([heard.count("opening"), heard.count("closing"), heard.size()], [3, 3, 6], "signals")


func test_what_a_client_writes_as_it_leaves_the_game_is_kept() -> void:
	for prediction: int in [KCCEntity.PREDICTED, KCCEntity.INTERPOLATED]:
		var network := await start(
			func(machine: Node) -> void:
				Build.character(machine, Vector3.ZERO, {"name": "Player", "input_authority": 2})
				add_thing(machine).prediction = prediction
		)
		network.server.get_node("Thing").count = 7
		await ticks(30)
		var thing: Thing = network.clients[0].get_node("Thing")
		check_eq(thing.count, 7, "the server's count")
		await get_tree().process_frame
		thing.multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
		thing.count = 0
		thing.position.x = 3.0
		await ticks(30)
		check_eq([thing.count, thing.position.x], [0, 3.0], "with prediction %d" % prediction)
		network.free()


func test_it_all_works_offline() -> void:
	Build.ground(self)
	_fill_door(self)
	var player: Player = get_node("Player")
	player.direction = Vector3.FORWARD
	await ticks(60)
	check(player.position.z > -2.0, "the shut door stops it")
	player.is_pressing = true
	await ticks(90)
	check(player.position.z < -3.0, "the open one does not")


func test_a_collider_that_is_animated_under_a_resting_entity_is_followed() -> void:
	Build.ground(self)
	var door := _add_door(self)
	var player := add_player(self, {"direction": Vector3.FORWARD})
	await ticks(60)
	door.get_node("Leaf").position.y += 10.0
	await ticks(60)
	check(player.position.z < -3.0, "it is through")


func test_an_origin_shift_takes_doors_and_rockets_along() -> void:
	var fires := func(it: Player) -> void: it.fire(ROCKET).speed = 2.0
	var network := await start(
		func(machine: Node) -> void:
			Build.box(machine, Vector3(50, 0, 0), Vector3(51, 1, 1), "Post")
			Build.box(add_thing(machine), Vector3(-5, 0, 2), Vector3(5, 3, 2.2), "Leaf")
			add_player(machine, {"on_use": fires})
	)
	var player: Player = network.clients[0].get_node("Player")
	player.is_pressing = true
	for machine: Node in [network.server, network.clients[0]]:
		await ticks(30)
		for child: Node in machine.get_children():
			if child is Node3D:
				child.position.x -= 500.0
	player.direction = Vector3.BACK
	await ticks(60)
	check_eq(values(network, "Thing", ":position:x"), [-500.0, -500.0], "the doors")
	check(player.position.z < 2.0, "the door is still in the way")
	for machine: Node in [network.server, network.clients[0]]:
		check_near(rockets_in(machine)[0].position, Vector3(-500, 1.6, -4), 0.5, "the rocket")


func _until_drawn() -> void:
	await get_tree().create_timer(0.0).timeout


func _fill_door(machine: Node) -> void:
	_add_door(machine)
	add_player(machine, {"on_use": func(it: Player) -> void: it.get_node("../Door").is_open = true})


func _add_door(parent: Node) -> KCCDoor:
	var door := KCCDoor.new()
	door.name = "Door"
	door.slide = Vector3.UP * 3.0
	door.travel_time = 0.4
	Build.box(door, Vector3(-5, 0, -2.2), Vector3(5, 3, -2), "Leaf")
	parent.add_child(door)
	return door


func _fill_lift(machine: Node) -> void:
	var lift := KCCDoor.new()
	lift.name = "Lift"
	lift.slide = Vector3.UP * 6.0
	lift.travel_time = 2.0
	Build.with_box(AnimatableBody3D.new(), lift, Vector3(-2, 0, -2), Vector3(2, 0.2, 2), "Floor")
	machine.add_child(lift)
	add_player(machine, {"on_use": func(_it: Player) -> void: lift.open()}, Vector3.UP * 0.2)
