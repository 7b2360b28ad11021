extends "res://cases/bodies/body_case.gd"
## KCCBodySync: what it costs, what shots meet, and bodies that come to a bad end.


func push_crate() -> Judge:
	var judge := await play(
		func(machine: Node) -> void:
			add_crate(machine, Vector3(0, 0, -1.5))
			add_player(machine)
	)
	player_of(0).direction = Vector3.FORWARD * 0.5
	await ticks(60)
	return judge


func check_player_walks_on() -> void:
	await ticks(60)
	var before := player_of(0).position.z
	player_of(0).corrections = 0
	await ticks(60)
	check(player_of(0).position.z < before - 2.0, "the player walks on")
	check(player_of(0).corrections <= 1, "%d corrections" % player_of(0).corrections)


func test_a_body_that_the_server_frees_in_mid_push_goes_everywhere() -> void:
	(await push_crate()).free()
	truth("Crate").free()
	await check_player_walks_on()
	check(not everywhere(network, "Crate").any(is_instance_valid), "the crates are gone")


func test_a_body_that_every_peer_frees() -> void:
	(await push_crate()).free()
	for crate: Node in everywhere(network, "Crate"):
		crate.queue_free()
		await ticks(3)
	await check_player_walks_on()


func test_a_body_that_is_thrown_to_infinity() -> void:
	(await push_crate()).free()
	truth("Crate").position = Vector3(0, -1.0e12, 0)
	await check_player_walks_on()
	check(network.clients[0].get_node("Crate").position.y < -1000.0, "the client's is gone too")
	truth("Crate").position = Vector3(5, 1, 0)
	truth("Crate").linear_velocity = Vector3.ZERO
	await ticks(150)
	check_same_everywhere("Crate")


func test_a_body_that_the_server_freezes_is_a_wall_until_it_thaws() -> void:
	await push_crate()
	truth("Crate").freeze = true
	await ticks(90)
	player_of(0).corrections = 0
	await ticks(30)
	check_eq(values(network, "Crate", ":freeze"), [true, true, true], "frozen")
	check_eq(player_of(0).corrections, 0, "corrections")
	check_same_everywhere("Crate")
	truth("Crate").freeze = false
	await check_player_walks_on()


func test_a_body_that_every_peer_reparents() -> void:
	(await push_crate()).free()
	for crate: Node in everywhere(network, "Crate"):
		var shelf := Node3D.new()
		shelf.name = "Shelf"
		shelf.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(3, 0, 0))
		crate.add_sibling(shelf)
		crate.reparent(shelf)
		await ticks(2)
	await check_player_walks_on()
	player_of(0).direction = Vector3.ZERO
	await ticks(180)
	check_same_everywhere("Shelf/Crate")


func test_it_may_be_added_and_removed_while_the_game_runs() -> void:
	(await push_crate()).free()
	for sync: Node in everywhere(network, "Crate/Sync"):
		sync.free()
	await ticks(30)
	check(truth("Crate").linear_velocity.z < -1.0, "the body is still pushed")
	player_of(0).direction = Vector3.ZERO
	truth("Crate").position.x += 3.0
	for crate: Node in everywhere(network, "Crate"):
		crate.add_child(KCCBodySync.new())
	await ticks(180)
	check_same_everywhere("Crate")


func test_a_body_from_a_spawner_is_kept_in_step_and_despawned_without_an_error() -> void:
	var make := func(_data: Variant) -> Node:
		var holder := Node.new()
		var crate := add_crate(holder, Vector3(4, 2, 0))
		holder.remove_child(crate)
		holder.free()
		return crate
	var fill := func(machine: Node) -> void:
		var spawner := MultiplayerSpawner.new()
		spawner.name = "Spawner"
		spawner.spawn_function = make
		spawner.spawn_path = ".."
		machine.add_child(spawner)
		add_player(machine)
	(await play(fill)).free()
	network.server.get_node("Spawner").spawn(0).apply_torque_impulse(Vector3(9, 5, 0))
	await ticks(300)
	check_same_everywhere("Crate")
	truth("Crate").queue_free()
	await ticks(90)
	check(not everywhere(network, "Crate").any(is_instance_valid), "the crates are gone")


func test_a_door_on_a_hinge_is_pushed_open() -> void:
	var judge := await play(
		func(machine: Node) -> void:
			var door := add_crate(machine, Vector3(0, 0.1, -2), "Door", Vector3(1.6, 2, 0.1), 20.0)
			door.angular_damp = 3.0
			var hinge := HingeJoint3D.new()
			hinge.transform = Transform3D(Basis(Vector3.RIGHT, PI / 2.0), Vector3(-0.8, 1, -2))
			machine.add_child(hinge)
			hinge.node_a = door.get_path()
			add_player(machine)
	)
	player_of(0).direction = Vector3.FORWARD * 0.5
	await ticks(150)
	await finish(judge)
	check(truth("Player").position.z < -4.0, "the player is at %s" % truth("Player").position)


func test_a_far_body_is_sent_as_soon_as_it_wakes_and_costs_nothing_asleep() -> void:
	var fill := func(machine: Node) -> void:
		for index: int in 100:
			add_crate(machine, Vector3(40 + index % 10 * 3, 0, index / 10 * 3), "Crate%d" % index)
		add_player(machine)
	(await play(fill, 1)).free()
	network.peer_of(network.server).loss = 0.0
	var count_bytes := func() -> int:
		var before: int = network.peer_of(network.server).bytes_sent
		await ticks(60)
		return network.peer_of(network.server).bytes_sent - before
	var with_all: int = await count_bytes.call()
	truth("Crate57").apply_central_impulse(Vector3.UP * 50.0)
	await ticks(12)
	check(network.clients[0].get_node("Crate57").position.y > 0.5, "it is seen to rise")
	for crate: Node in network.find_children("Crate*", "", true, false):
		crate.free()
	await ticks(120)
	var without: int = await count_bytes.call()
	check_near(with_all, without, 30, "the bytes of a second, with and without the crates")


func test_a_shot_meets_a_ball_where_the_shooter_saw_it() -> void:
	var hits: Array[float] = []
	var shoot := func(player: Player) -> void:
		if player.has_state_authority():
			var aim: Vector3 = player.get_input().get_value(&"aim")
			var hit := player.cast_ray_as_seen(aim + Vector3.UP * 3.0, aim, 1)
			hits.append(hit.position.y - aim.y if hit else 0.0)
	var kick := func(machine: Node) -> void:
		machine.get_node("Ball").apply_central_impulse(Vector3.RIGHT * 6.0)
	await play(
		func(machine: Node) -> void:
			add_ball(machine, Vector3(0, 0, -6), 0.25).angular_damp = 0.0
			add_player(machine, {"on_use": shoot})
	)
	var ball: Node3D = network.clients[0].get_node("Ball")
	for is_own_kick: bool in [false, true]:
		if is_own_kick:
			kick.call(network.clients[0])
			await ticks(6)
		kick.call(network.server)
		await ticks(45)
		for shot: int in 5:
			await drawn()
			check_eq(ball.get_node("Sync").is_predicted(), is_own_kick, "predicted")
			player_of(0).aim = ball.position
			player_of(0).is_pressing = true
			await ticks(8)
	await ticks(20)
	check_eq(hits.size(), 10, "shots")
	check(hits.min() > 0.22, "each meets the top of the ball: %s" % [hits])


func test_a_hidden_body_is_not_sent() -> void:
	await play(func(machine: Node) -> void: add_crate(machine, Vector3.ZERO))
	truth("Crate/Sync").set_visibility_for(3, false)
	await ticks(30)
	truth("Crate").position.x = 4.0
	await ticks(60)
	check_eq(values(network, "Crate", ":position:x").map(roundi), [4, 4, 0], "the places")
	check(not network.clients[1].get_node("Crate/Sync").is_in_view(), "it is out of view")
	truth("Crate/Sync").set_visibility_for(3, true)
	await ticks(150)
	check_same_everywhere("Crate")


func test_bodies_stay_in_step_when_one_peer_shifts_its_origin() -> void:
	var judge := await push_crate()
	judge.free()
	const SHIFT := Vector3(500, 0, 200)
	for node: Node in network.clients[0].get_children():
		if node is Node3D:
			node.position += SHIFT
	await ticks(60)
	player_of(0).direction = Vector3.ZERO
	await ticks(180)
	var place: Vector3 = network.clients[0].get_node("Crate").position
	check_near(place - SHIFT, truth("Crate").position, 0.01, "the crate")
	check(truth("Crate").position.z < -5.0, "it is pushed on")


func test_under_anything_else_it_warns() -> void:
	add_child(KCCBodySync.new())
	expect_warning("Make it a child of a RigidBody3D")
	add_crate(self, Vector3.ZERO).add_child(KCCBodySync.new())
	expect_warning("already has a KCCBodySync")
