extends "entity_case.gd"
## A client's KCCProjectile against a player that runs across its path.

const SHELL := preload("res://cases/entities/shell.tscn")
## How far from the line of fire the target is drawn as each shell is fired, in metres.
const LEADS: Array[float] = [0.9, 1.3, 1.7, 1.9, 2.1, 2.7, 3.1, 3.5]


func test_the_server_agrees_with_the_shooter_on_each_hit_and_miss() -> void:
	for round_trip: int in [4, 9, 15]:
		var outcomes := await _fire_at_a_runner(round_trip, true)
		check(outcomes[1].has(true) and outcomes[1].has(false), "some hit: %s" % [outcomes[1]])
		check_eq(outcomes[0], outcomes[1], "hits at a round trip of %d ticks" % round_trip)


func test_without_it_what_the_shooter_sees_hit_misses() -> void:
	var outcomes := await _fire_at_a_runner(9, false)
	var is_denied := func(shot: int) -> bool: return outcomes[1][shot] and not outcomes[0][shot]
	check(range(LEADS.size()).any(is_denied), "the server has %s, and the shooter %s" % outcomes)


func test_a_blast_throws_a_runner_away_from_where_the_shooter_saw_it() -> void:
	var network := await _start_range(9, func(shell: KCCProjectile) -> void: shell.speed = 200.0)
	var shooter: Player = network.clients[0].get_node("Player")
	var runner: Player = network.server.get_node("Runner")
	shooter.pitch = -atan2(1.6, 6.0)
	await _until_seen_at(network, 1.0)
	shooter.is_pressing = true
	for i: int in 30:
		await ticks(1)
		if runner.fixed_data.dynamic_velocity.y > 1.0:
			break
	var thrown := runner.fixed_data.dynamic_velocity
	check(runner.position.x > 0.3, "it has passed the blast, to %s" % runner.position)
	check(thrown.y > 1.0 and thrown.x < -1.0, "it is thrown at %s" % thrown)


## Whether each shell has hit the runner: on the server, and for the shooter.
func _fire_at_a_runner(round_trip: int, compensates: bool) -> Array:
	var last_hits: Dictionary[Node, bool] = {}
	var prepare := func(shell: KCCProjectile) -> void:
		var machine := shell.get_viewport()
		shell.lag_compensation = compensates
		shell.blast_radius = 0.0
		shell.lifetime = 0.6
		if not shell.exploded.has_connections():
			shell.exploded.connect(
				func(_at: Vector3, _normal: Vector3) -> void: last_hits[machine] = true
			)
	var network := await _start_range(round_trip, prepare)
	var outcomes := [[], []]
	for lead: float in LEADS:
		last_hits.clear()
		await _until_seen_at(network, lead)
		network.clients[0].get_node("Player").is_pressing = true
		# The shooter's verdict is taken before the server's can reach it.
		await ticks(22)
		outcomes[1].append(last_hits.has(network.clients[0]))
		await ticks(40)
		outcomes[0].append(last_hits.has(network.server))
	network.free()
	return outcomes


func _start_range(round_trip: int, prepare: Callable) -> Network:
	var fill := func(machine: Node) -> void:
		add_player(machine, {"on_use": func(it: Player) -> void: prepare.call(it.fire(SHELL))})
		var running := {"name": "Runner", "input_authority": 0, "direction": Vector3.RIGHT}
		add_player(machine, running, Vector3(-9, 0, -6))
	return await start(fill, 1, round_trip)


## Starts the runner again, and waits until the shooter draws it this far before the line of fire.
func _until_seen_at(network: Network, lead: float) -> void:
	network.server.get_node("Runner").teleport(Vector3(-9, 0, -6))
	await ticks(30)
	while network.clients[0].get_node("Runner").position.x < -lead:
		await ticks(1)
