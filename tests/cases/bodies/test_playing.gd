extends "res://cases/bodies/body_case.gd"
## Players who push, ride and share rigid bodies over a lossy link.


func test_a_pushed_crate_gives_way_at_once_and_every_screen_shows_the_pusher_against_it() -> void:
	var judge := await play(
		func(machine: Node) -> void:
			add_crate(machine, Vector3(0, 0, -2))
			add_player(machine)
	)
	var gap := func(machine: Node) -> float:
		var reach: float = machine.get_node("Player").position.z - player_of(0).radius
		return reach - machine.get_node("Crate").position.z - 0.6
	player_of(0).direction = Vector3.FORWARD * 0.5
	var waited := 0
	var widest := 0.0
	for tick: int in 180:
		await drawn()
		var is_still: bool = network.clients[0].get_node("Crate").position.z > -2.002
		waited += int(is_still and gap.call(network.clients[0]) < 0.05)
		if tick == 90:
			truth("Crate").apply_central_impulse(Vector3.RIGHT * 8.0)
		if tick > 60:
			widest = maxf(widest, network.clients.map(gap).map(absf).max())
	check(waited <= 3, "it waited for %d ticks" % waited)
	check(widest < 0.1, "the widest gap is %f m" % widest)
	check(truth("Crate").position.z < -6.0, "it is pushed to %s" % truth("Crate").position)
	check_eq(
		everywhere(network, "Crate/Sync").map(_is_predicted), [false, true, false], "predicted"
	)
	check(judge.corrections < 20, "%d corrections" % judge.corrections)
	await finish(judge)
	network.join()
	await ticks(90)
	check_same_everywhere("Crate")


func test_a_ball_is_dribbled() -> void:
	var judge := await play(
		func(machine: Node) -> void:
			add_ball(machine, Vector3(0.05, 0, -2))
			add_player(machine)
	)
	var ball: Node3D = network.clients[0].get_node("Ball")
	var travelled := 0.0
	for tick: int in 420:
		var way := (ball.position - player_of(0).position).slide(Vector3.UP).normalized()
		player_of(0).direction = way * (0.9 if tick % 90 < 50 else 0.3)
		travelled += truth("Ball").linear_velocity.length() / 60.0
		await ticks(1)
	check(travelled > 15.0, "it went %f m" % travelled)
	await finish(judge, 600)


func test_a_stack_of_three_is_toppled() -> void:
	var judge := await play(
		func(machine: Node) -> void:
			for level: int in 3:
				var at := Vector3(0.1 * level, 0.7 * level, -3)
				add_crate(machine, at, "Crate%d" % level, Vector3.ONE * 0.7, 4.0)
			add_player(machine)
	)
	player_of(0).direction = Vector3.FORWARD
	await ticks(120)
	await finish(judge, 360)
	check(truth("Crate2").position.y < 1.2, "the top one is at %s" % truth("Crate2").position)


func test_a_player_rides_a_crate_that_another_pushes() -> void:
	var judge := await play(
		func(machine: Node) -> void:
			add_crate(machine, Vector3(0, 0, -2), "Crate", Vector3(1.6, 0.8, 1.6))
			add_player(machine)
			add_player(machine, {"name": "Rider", "input_authority": 3}, Vector3(0, 0.85, -2.2)),
		3
	)
	player_of(0).direction = Vector3.FORWARD * 0.5
	var slide := 0.0
	for tick: int in 180:
		await drawn()
		for machine: Node in network.clients:
			var place: Vector3 = machine.get_node("Crate").to_local(
				machine.get_node("Rider").position
			)
			slide = maxf(slide, place.distance_to(Vector3(0, 0.4, -0.2)))
	check(slide < 0.15, "the rider is drawn %f m from its place" % slide)
	check(truth("Rider").position.z < -6.0, "it rides to %s" % truth("Rider").position)
	await finish(judge)


func test_two_players_push_one_crate_from_both_sides() -> void:
	var judge := await play(
		func(machine: Node) -> void:
			add_crate(machine, Vector3(0, 0, -2))
			add_player(machine)
			add_player(machine, {"name": "Rival", "input_authority": 3}, Vector3(0, 0, -4.5)),
		3
	)
	player_of(0).direction = Vector3.FORWARD * 0.5
	player_of(1, "Rival").direction = Vector3.BACK * 0.5
	await ticks(120)
	check_near(truth("Crate").position.z, -2.25, 0.4, "neither wins")
	player_of(1, "Rival").direction = Vector3.ZERO
	await ticks(60)
	player_of(0).direction = Vector3.ZERO
	player_of(1, "Rival").direction = Vector3.BACK * 0.5
	await ticks(60)
	await finish(judge)


func test_a_kick_from_afar_shows_at_once_and_the_ball_goes_back_to_its_snapshots() -> void:
	var kick := func(player: Player) -> void:
		if not player.is_resimulating():
			player.get_node("../Ball").apply_central_impulse(Vector3(0, 4, -5))
	var judge := await play(
		func(machine: Node) -> void:
			add_ball(machine, Vector3(0, 0, -6))
			add_player(machine, {"on_use": kick})
	)
	var ball: Node3D = network.clients[0].get_node("Ball")
	check(not ball.get_node("Sync").is_predicted(), "it is interpolated")
	player_of(0).is_pressing = true
	await ticks(4)
	check(ball.position.z < -6.1, "it has left: %s" % ball.position)
	check_near(truth("Ball").position.z, -6.0, 0.001, "before the server's has")
	await finish(judge, 600)
	check(not ball.get_node("Sync").is_predicted(), "it is interpolated again")


func test_a_ball_that_rolls_into_a_player_is_met_on_the_players_timeline() -> void:
	var judge := await play(
		func(machine: Node) -> void:
			add_ball(machine, Vector3(0, 0, -6), 0.6).mass = 30.0
			add_player(machine, {"mass": 70.0})
	)
	truth("Ball").linear_velocity = Vector3.BACK * 8.0
	truth("Ball").angular_velocity = Vector3.RIGHT * 13.0
	await finish(judge, 600)
	check(truth("Player").position.z > 0.05, "it is knocked to %s" % truth("Player").position)


func _is_predicted(sync: KCCBodySync) -> bool:
	return sync.is_predicted()
