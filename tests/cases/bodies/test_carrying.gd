extends "res://cases/bodies/body_case.gd"
## KCCCarry, against walls, rivals and a lossy link.


class Carrier:
	extends Player
	var yaw := 0.0
	var is_throwing := false
	var events: Array[StringName] = []

	func _init() -> void:
		super()
		pitch = -0.6
		processors.append(KCCCarry.new())
		event_emitted.connect(events.append)

	func _gather_input(input: KCCInput) -> void:
		input.look_yaw = yaw
		input.set_button(&"carry", is_pressing)
		input.set_button(&"throw", is_throwing)
		super(input)

	func held() -> Variant:
		return processors[0].get_networked_property(self, "held")


func add_parcel(machine: Node, mass := 5.0) -> RigidBody3D:
	return add_crate(machine, Vector3(0, 0, -1.7), "Crate", Vector3.ONE * 0.5, mass)


## Starts a game in which the first player has lifted the crate, and looks straight ahead.
func lift(fill := func(_machine: Node) -> void: pass) -> Judge:
	var judge := await play(
		func(machine: Node) -> void:
			add_parcel(machine)
			add_player(machine, {"script": Carrier})
			fill.call(machine)
	)
	player_of(0).is_pressing = true
	await ticks(6)
	check(network.clients[0].get_node("Crate").position.y > 0.3, "it rises at once")
	player_of(0).pitch = 0.0
	await ticks(40)
	return judge


func check_let_go() -> void:
	check_eq(values(network, "Crate", ":gravity_scale"), [1.0, 1.0, 1.0], "its weight is back")
	for crate: RigidBody3D in everywhere(network, "Crate"):
		check_eq(crate.get_collision_exceptions().size(), 0, "exceptions")


func test_every_screen_shows_it_in_the_hands_until_it_is_thrown() -> void:
	var judge := await lift()
	player_of(0).direction = Vector3.FORWARD
	await ticks(60)
	var furthest := 0.0
	for tick: int in 90:
		await drawn()
		for machine: Node in network.clients:
			var place: Vector3 = (
				machine.get_node("Crate").position - machine.get_node("Player").position
			)
			furthest = maxf(furthest, place.distance_to(Vector3(0, 1.53, -1.4)))
	check(furthest < 0.2, "it is drawn %f m from the hands" % furthest)
	player_of(0).direction = Vector3.ZERO
	await ticks(30)
	player_of(0).is_throwing = true
	await finish(judge)
	check(truth("Crate").position.z < truth("Player").position.z - 5.0, "it is thrown")
	check_eq(judge.corrections, 0, "corrections")
	for player: Carrier in everywhere(network, "Player"):
		check_eq(player.events, [&"picked_up", &"threw"], "events")
	check_let_go()


func test_it_is_neither_carried_nor_swung_through_a_thin_wall() -> void:
	var judge := await lift(
		func(machine: Node) -> void:
			Build.box(machine, Vector3(-9, 0, -3.05), Vector3(9, 4, -3), "Wall")
	)
	judge.free()
	player_of(0).direction = Vector3.FORWARD
	var deepest := 0.0
	for tick: int in 240:
		if tick > 90 and tick % 20 == 0:
			player_of(0).yaw = PI - player_of(0).yaw
		if tick == 205:
			player_of(0).is_throwing = true
		await drawn()
		deepest = minf(deepest, values(network, "Crate", ":position:z").min())
	check(deepest > -3.0, "its centre gets to %f" % deepest)
	player_of(0).direction = Vector3.BACK * 0.2
	await ticks(240)
	check_same_everywhere("Crate")
	check_let_go()


func test_it_is_dropped_when_it_is_stuck_behind_a_wall() -> void:
	await lift(
		func(machine: Node) -> void:
			Build.box(machine, Vector3(0.6, 0, -9), Vector3(0.7, 4, -0.8), "Wall")
			Build.box(machine, Vector3(0.6, 0, -0.9), Vector3(9, 4, -0.8), "Side")
	)
	player_of(0).direction = Vector3.RIGHT * 0.5
	await ticks(150)
	check_eq(player_of(0).events, [&"picked_up", &"dropped"], "events")
	check_let_go()


func test_of_two_who_reach_for_it_at_once_one_gets_it() -> void:
	await play(
		func(machine: Node) -> void:
			add_parcel(machine)
			add_player(machine, {"script": Carrier})
			var rival := {"script": Carrier, "name": "Rival", "input_authority": 3, "yaw": PI}
			add_player(machine, rival, Vector3(0, 0, -3.4))
	)
	player_of(0).is_pressing = true
	player_of(1, "Rival").is_pressing = true
	await ticks(90)
	var winner := "Player" if truth("Player").held() else "Rival"
	for machine: Node in [network.server] + network.clients:
		for title: String in ["Player", "Rival"]:
			check_eq(machine.get_node(title).held() != null, title == winner, title + " holds it")
		var spared: Array = machine.get_node("Crate").get_collision_exceptions()
		check_eq(spared, [machine.get_node(winner)], "whom it passes")


func test_it_falls_when_its_carrier_is_freed() -> void:
	(await lift()).free()
	for player: Node in everywhere(network, "Player"):
		player.free()
	await ticks(180)
	check_near(
		truth("Crate").position.y, 0.24, 0.015, "it is on the floor, which Jolt lets it sink into"
	)
	check_same_everywhere("Crate")
	check_let_go()


func test_the_hands_are_free_when_it_is_freed() -> void:
	(await lift()).free()
	truth("Crate").free()
	await ticks(120)
	check(not player_of(0).held() and not truth("Player").held(), "nothing is held")


func test_a_heavy_body_stays_where_it_is() -> void:
	Build.ground(self)
	add_parcel(self, 31.0)
	var player: Carrier = add_player(self, {"script": Carrier})
	await ticks(10)
	player.is_pressing = true
	await ticks(10)
	check_eq(player.events, [], "events")


func test_its_settings_choose_the_load_the_height_and_the_throw() -> void:
	Build.ground(self)
	var parcel := add_parcel(self, 31.0)
	var player: Carrier = add_player(self, {"script": Carrier})
	var carry: KCCCarry = player.processors[0]
	carry.max_mass = 40.0
	carry.eye_level = 0.7
	carry.throw_button = &"carry"
	carry.throw_speed = 3.0
	await ticks(10)
	player.is_pressing = true
	await ticks(6)
	player.pitch = 0.0
	player.is_throwing = true
	await ticks(40)
	check_near(parcel.position.y, 0.7 * player.height, 0.05, "the height at which it is held")
	player.is_pressing = true
	await ticks(3)
	check_eq(player.events, [&"picked_up", &"threw"], "events")
	check_near(parcel.linear_velocity.z, -3.0, 0.1, "the speed of the throw")
