extends "res://cases/network/match_case.gd"
## Characters as other players see them.


func test_a_proxy_moves_evenly_in_spite_of_loss() -> void:
	await start({}, Callable(), 0.05)
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(60)
	await drawn()
	for frame: int in 120:
		var before := on_onlooker.position.x
		await drawn()
		check_near(on_onlooker.position.x - before, 0.1, 0.025, "a frame's step")


func test_full_mode_follows_data_and_settings_and_transform_mode_only_the_pose() -> void:
	for mode: int in 2:
		await start({"proxy_interpolation_mode": mode})
		on_server.kinematic_speed = 3.0
		on_client.set_input_direction(Vector3.RIGHT)
		on_client.set_look_rotation(0.3, 1.0)
		await ticks(90)
		var is_full := mode == KinematicCharacterController.PROXY_FULL
		var data := on_onlooker.render_data
		check(on_onlooker.position.x > 3.0, "the position follows")
		check_near(on_onlooker.rotation.y, 1.0, 0.01, "the rotation follows")
		check_near(data.look_pitch, 0.3, 0.01, "the pitch follows")
		check_eq(on_onlooker.kinematic_speed, 3.0 if is_full else 6.0, "a setting")
		check_near(data.kinematic_velocity.x, 3.0 if is_full else 0.0, 0.05, "the velocity")
		on_server.proxy_interpolation_mode = 1 - mode
		await ticks(40)
		check_eq(on_onlooker.proxy_interpolation_mode, 1 - mode, "the mode itself travels")
		check_eq(on_onlooker.kinematic_speed, 3.0, "the setting in the end")
		network.free()


func test_a_compressed_position_costs_fewer_bytes_and_some_precision() -> void:
	var bytes := []
	for is_compressed: bool in [false, true]:
		await start({"input_authority": 0, "compress_network_position": is_compressed})
		var before := network.peer_of(network.server).bytes_sent
		for tick: int in 120:
			on_server.set_input_direction(Vector3.RIGHT.rotated(Vector3.UP, tick * 0.03))
			await ticks(1)
		bytes.append(network.peer_of(network.server).bytes_sent - before)
		on_server.set_input_direction(Vector3.ZERO)
		await ticks(60)
		check_near(on_client.position, on_server.position, 0.002, "position")
		check_eq(on_client.position == on_server.position, not is_compressed, "it is exact")
		network.free()
	check(bytes[1] < bytes[0], "bytes: %s" % [bytes])


func test_a_teleport_is_not_drawn_as_a_glide() -> void:
	await start()
	on_server.teleport(Vector3(0.5, 0, 0))
	var seen := {}
	for frame: int in 40:
		await drawn()
		seen[on_onlooker.position.x] = true
	check_eq(seen.keys(), [0.0, 0.5], "the drawn positions")


func test_a_hidden_character_tells_that_peer_nothing() -> void:
	await start()
	var changes := []
	on_onlooker.view_changed.connect(changes.append)
	on_server.set_visibility_for(Network.FIRST_CLIENT + 1, false)
	await ticks(5)
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(60)
	check_eq(on_onlooker.position, Vector3.ZERO, "hidden")
	check(on_client.is_in_view() and not on_onlooker.is_in_view(), "who has it in view")
	on_server.set_visibility_for(Network.FIRST_CLIENT + 1, true)
	await ticks(40)
	check(on_onlooker.position.x > 6.0, "shown again")
	check_eq(changes, [false, true], "the signal")


func test_a_synchronizer_that_hides_the_character_hides_it_from_the_built_in_carrier() -> void:
	var add_synchronizer := func(machine: Node) -> void:
		var synchronizer := MultiplayerSynchronizer.new()
		synchronizer.name = "Visibility"
		synchronizer.replication_config = SceneReplicationConfig.new()
		synchronizer.public_visibility = false
		synchronizer.set_visibility_for(Network.FIRST_CLIENT, true)
		machine.get_node("Player").add_child(synchronizer)
	await start({}, add_synchronizer)
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(60)
	check(on_server.position.x > 4.0, "the player walks")
	check_eq(on_onlooker.position, Vector3.ZERO, "unseen")


func test_a_character_out_of_range_is_not_sent() -> void:
	ProjectSettings.set_setting("kcc/network/range", 20.0)
	var add_bots := func(machine: Node) -> void:
		for distance: int in [10, 40]:
			Build.character(machine, Vector3(distance, 0, 0), {"name": "Bot%d" % distance})
	await start({}, add_bots)
	for bot: String in ["Bot10", "Bot40"]:
		network.server.get_node(bot).set_input_direction(Vector3.BACK)
	await ticks(60)
	ProjectSettings.set_setting("kcc/network/range", 0.0)
	check(network.clients[0].get_node("Bot10").position.z > 4.0, "near")
	check_eq(network.clients[0].get_node("Bot40").position.z, 0.0, "far")


func test_a_proxy_is_smoothed_on_stairs() -> void:
	var add_step := func(machine: Node) -> void:
		Build.box(machine, Vector3(1, 0, -2), Vector3(50, 0.3, 2))
	await start({}, add_step)
	on_client.set_input_direction(Vector3.RIGHT)
	var steepest := Vector2.ZERO
	for frame: int in 70:
		var before := Vector2(on_onlooker.fixed_data.target_position.y, on_onlooker.position.y)
		await drawn()
		var after := Vector2(on_onlooker.fixed_data.target_position.y, on_onlooker.position.y)
		steepest = steepest.max(after - before)
	check(
		steepest.y < steepest.x * 0.5, "the largest rise in a frame, real and drawn: %s" % steepest
	)
	check_near(on_onlooker.position.y, 0.3, 0.001, "it catches up")
