extends "res://support/test_case.gd"
## What people's scripts, levels and links do to the netcode.

const Build := preload("res://support/build.gd")
const Network := preload("res://support/network.gd")


class Runner:
	extends KinematicCharacterController
	var cooldown := 50.0
	var stamina := 0.0
	var rate := 0.0
	var heading := Vector3.RIGHT
	var turn := 0.0

	func _init() -> void:
		networked_properties = ["cooldown", "stamina"]

	func _gather_input(input: KCCInput) -> void:
		heading = heading.rotated(Vector3.UP, turn)
		input.direction = heading

	func _tick(_input: KCCInput, delta: float) -> void:
		cooldown -= rate * delta
		stamina += 12.0 * rate * delta


func test_floats_that_count_cost_next_to_nothing_and_are_exact_once_they_stop() -> void:
	var network := _start(_add_runners.bind(8), 6)
	var bytes: Array[float] = []
	for rate: float in [0.0, 1.0]:
		network.server.propagate_call("set", ["rate", rate])
		await ticks(90)
		var before := network.peer_of(network.server).bytes_sent
		await ticks(240)
		bytes.append((network.peer_of(network.server).bytes_sent - before) / 240.0 / 8.0)
	check(bytes[1] - bytes[0] <= 1.0, "two floats add %.1f bytes" % (bytes[1] - bytes[0]))
	var truth: Runner = network.server.get_node("Runner0")
	var proxy: Runner = network.clients[0].get_node("Runner0")
	var lag := proxy.cooldown - truth.cooldown
	check(lag > 0.0 and lag < 0.2, "the countdown is %.3f s behind" % lag)
	truth.rate = 0.0
	await ticks(30)
	check_eq([proxy.cooldown, proxy.stamina], [truth.cooldown, truth.stamina], "at rest")


func test_a_teammate_that_blocks_is_drawn_in_front_and_is_shot_where_it_is_drawn() -> void:
	var fill := func(machine: Node) -> void:
		Build.ground(machine)
		Build.character(machine, Vector3.ZERO, {"name": "Follower", "input_authority": 2})
		Build.character(machine, Vector3(0, 0, -3), {"name": "Leader", "input_authority": 3})
	var network := _start(fill, 7)
	var second := network.join()
	await ticks(120)
	var follower: KinematicCharacterController = network.clients[0].get_node("Follower")
	var leader: KinematicCharacterController = network.clients[0].get_node("Leader")
	follower.set_input_direction(Vector3.FORWARD)
	second.get_node("Leader").set_input_direction(Vector3.FORWARD * 0.6)
	await ticks(180)
	var gap := follower.render_data.target_position.z - leader.render_data.target_position.z
	check(gap > 0.6 and gap < 0.9, "drawn %.2f m apart, and they touch at 0.7 m" % gap)

	# A ray across the leader's way, where it is drawn. Its snapshots are well behind that.
	var shooter: KinematicCharacterController = network.server.get_node("Follower")
	var chest := shooter.fixed_data.target_position + Vector3(0, 1, -gap)
	var hit := shooter.cast_ray_as_seen(chest + Vector3.LEFT * 2.0, chest + Vector3.RIGHT * 2.0)
	check_eq(hit.get("collider"), network.server.get_node("Leader"), "what is hit")


func test_a_level_that_is_off_by_too_little_to_see_is_seldom_resimulated() -> void:
	for error: Vector2 in [Vector2(pow(2.0, -25), 0), Vector2(0, 0.0001)]:
		var network := _start(_add_slope.bind(error), 9)
		var player: Runner = network.clients[0].get_node("Player")
		for heading: Vector3 in [Vector3.RIGHT, Vector3.ZERO]:
			player.heading = heading
			await ticks(180)
			var before: float = player.get_network_stats().resimulated_ticks
			await ticks(300)
			var replays: float = (player.get_network_stats().resimulated_ticks - before) / 300.0
			check(replays <= 0.5, "%.2f replays a tick, off by %s" % [replays, error])
		var truth: Vector3 = network.server.get_node("Player").fixed_data.target_position
		check(player.fixed_data.target_position.distance_to(truth) < 0.002, "the error has grown")
		network.free()


func test_a_proxy_glides_back_after_an_outage() -> void:
	var network := _start(_add_runners.bind(1), 6)
	var bot: Runner = network.server.get_node("Runner0")
	var proxy: Runner = network.clients[0].get_node("Runner0")
	await ticks(60)
	for outage: int in [3, 6, 9, 12, 18, 30]:
		for turn: float in [1.0, -1.0]:
			bot.heading *= turn
			var longest := 0.0
			for tick: int in 150:
				network.peer_of(network.server).loss = float(tick < outage)
				var before := proxy.render_data.target_position
				await ticks(1)
				longest = maxf(longest, before.distance_to(proxy.render_data.target_position))
			check(longest <= 0.2, "a step of %.2f m after %d ticks" % [longest, outage])
			var error := proxy.render_data.target_position - proxy.fixed_data.target_position
			check(error.length() < 0.001, "it is still %s off its path" % error)


func test_soft_characters_pass_through_each_other_and_are_eased_apart() -> void:
	var fill := func(machine: Node) -> void:
		Build.ground(machine)
		var properties := {"name": "Player", "input_authority": 2, "soft_push_speed": 2.0}
		Build.character(machine, Vector3.ZERO, properties)
		Build.character(machine, Vector3(0.1, 0, 0), {"name": "Bot"})
	var network := _start(fill, 6)
	var player: KinematicCharacterController = network.server.get_node("Player")
	var bot: KinematicCharacterController = network.server.get_node("Bot")
	await ticks(90)
	check_near(player.position.distance_to(bot.position), 0.7, 0.01, "the distance at rest")
	network.clients[0].get_node("Player").set_input_direction(Vector3.RIGHT)
	await ticks(60)
	check(player.position.x > bot.position.x + 1.0, "the player has got past")


func test_a_spectator_sees_what_is_in_range_of_its_viewpoint() -> void:
	ProjectSettings.set_setting("kcc/network/range", 10.0)
	var fill := func(machine: Node) -> void:
		Build.ground(machine)
		Build.character(machine, Vector3.ZERO, {"name": "Near"})
		Build.character(machine, Vector3(50, 0, 0), {"name": "Far"})
	var network := _start(fill, 6)
	network.join()
	var seen := func() -> Array:
		var of := func(client: Node) -> Array:
			return [client.get_node("Near").is_in_view(), client.get_node("Far").is_in_view()]
		return network.clients.map(of)
	var viewpoint := KCCViewpoint.new()
	viewpoint.peer_id = Network.FIRST_CLIENT
	network.server.add_child(viewpoint)
	await ticks(30)
	check_eq(seen.call(), [[true, false], [false, false]], "with one peer's viewpoint")
	viewpoint.position.x = 45.0
	viewpoint.peer_id = 0
	await ticks(30)
	check_eq(seen.call(), [[false, true], [false, true]], "with everyone's")
	viewpoint.free()
	await ticks(30)
	check_eq(seen.call(), [[false, false], [false, false]], "with none")
	ProjectSettings.set_setting("kcc/network/range", 0.0)


func _start(fill: Callable, round_trip: int) -> Network:
	var network := Network.new(fill, round_trip)
	add_child(network)
	network.join()
	return network


func _add_runners(machine: Node, count: int) -> void:
	Build.ground(machine)
	for index: int in count:
		var properties := {"script": Runner, "name": "Runner%d" % index}
		Build.character(machine, Vector3(-40, 0, index * 2), properties)


## The client's slope has an error in its tilt and in its height.
func _add_slope(machine: Node, error: Vector2) -> void:
	var own_error := Vector2.ZERO if machine.name == "Server" else error
	var uphill := Vector3(0.96, 0.28 + own_error.x, 0)
	var slope := Build.ground(machine)
	slope.basis = Basis(uphill, Vector3.BACK.cross(uphill), Vector3.BACK)
	slope.position.y += own_error.y
	var properties := {"script": Runner, "name": "Player", "input_authority": 2, "turn": 0.03}
	Build.character(machine, Vector3(0, 0.5, 0), properties)
