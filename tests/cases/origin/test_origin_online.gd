extends "res://cases/network/match_case.gd"
## Peers that shift their levels, together or apart.

const SHIFT := Vector3(-1000.3, 20.0, 512.0)

## How far the client's and the onlooker's players have strayed from a steady walk, in metres.
var _worst_stride := 0.0
var _events: Array[String] = []


func test_peers_may_shift_in_the_same_frame() -> void:
	await _walk_through_shifts([10, 10, 10], true)


func test_clients_may_shift_before_or_after_the_server() -> void:
	await _walk_through_shifts([15, 10, 27], true)


func test_clients_may_shift_the_level_alone() -> void:
	await _walk_through_shifts([15, 15, 12], false)


func test_clients_may_shift_the_level_alone_by_a_short_way() -> void:
	await _walk_through_shifts([15, 15, 12], false, Vector3(2, 1, 0))


func test_each_machine_may_keep_an_origin_of_its_own() -> void:
	await _walk_through_shifts([10, -1, 20], true)


func test_a_late_joiner_may_load_the_level_shifted_or_not() -> void:
	await start()
	for player: Node3D in [on_server, on_client, on_onlooker]:
		_shift(player, SHIFT, true)
	await ticks(30)
	var joiners: Array[Node3D] = []
	for offset: Vector3 in [SHIFT, Vector3.ZERO]:
		joiners.append(network.join().get_node("Player"))
		_shift(joiners[-1], offset, false)
	await ticks(60)
	for joiner: Node3D in joiners:
		check_near(_place(joiner), _place(on_server), 0.002, "the place for a late joiner")

	for player: Node3D in joiners + [on_server]:
		_shift(player, SHIFT, true)
	await ticks(30)
	for joiner: Node3D in joiners:
		check_near(_place(joiner), _place(on_server), 0.002, "the place after another shift")


func test_a_character_that_spawns_after_a_shift_is_in_its_place() -> void:
	await start()
	_shift(on_server, SHIFT, true)
	await ticks(5)
	Build.character(network.server, SHIFT + Vector3(5, 0, 0), {"name": "Bot"})
	var proxy := Build.character(on_client.get_parent(), Vector3.ZERO, {"name": "Bot"})
	await ticks(30)
	check_near(
		proxy.position, Vector3(5, 0, 0), 0.002, "its place on a client that has not shifted"
	)


## The server, the client and the onlooker each shift in a tick of their own, or never.
func _walk_through_shifts(when: Array[int], moves_clients: bool, offset := SHIFT) -> void:
	await start()
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(90)
	var players: Array[KinematicCharacterController] = [on_server, on_client, on_onlooker]
	for player: KinematicCharacterController in players:
		player.teleported.connect(_events.append.bind("teleported"))
		player.landed.connect(_events.append.bind("landed"))
		player.collision_entered.connect(_events.append.bind("collision_entered").unbind(1))
	await drawn()
	var places := players.map(_place)
	for tick: int in 90:
		await ticks(1)
		for index: int in players.size():
			if tick == when[index]:
				_shift(players[index], offset, moves_clients or index == 0)
		await drawn()
		for index: int in players.size():
			var stride: Vector3 = _place(players[index]) - places[index]
			places[index] += stride
			var steady := Vector3.RIGHT * on_server.kinematic_speed / 60.0
			_worst_stride = maxf(_worst_stride, stride.distance_to(steady))
	check_near(_worst_stride, 0.0, 0.005, "the unevenness of the drawn walk")
	check_eq(_events, [], "the events")
	check_eq(corrections, [], "the corrections")
	if when[1] >= 0:
		check_agreement()


func _shift(player: Node3D, offset: Vector3, moves_player: bool) -> void:
	_ground_of(player).position += offset
	if moves_player:
		player.position += offset


func _place(player: Node3D) -> Vector3:
	return player.position - _ground_of(player).position


func _ground_of(player: Node3D) -> Node3D:
	return player.get_node("../Ground")
