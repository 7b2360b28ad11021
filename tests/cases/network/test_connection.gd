extends "res://cases/network/match_case.gd"
## Peers that come and go, made-up bad links, and the figures.


func test_a_character_whose_player_leaves_stops() -> void:
	await start()
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(30)
	network.peer_of(network.clients[0]).close()
	await ticks(60)
	check_eq(on_server.fixed_data.real_velocity, Vector3.ZERO, "on the server")
	check_near(on_onlooker.position, on_server.position, 0.001, "for the onlooker")


func test_a_client_can_reconnect() -> void:
	await start()
	var machine := network.clients[0]
	network.peer_of(machine).close()
	await ticks(30)
	var peer := Network.VirtualPeer.new(9)
	machine.multiplayer.multiplayer_peer = peer
	network.peer_of(network.server).accept(peer)
	on_server.input_authority = 9
	await ticks(60)
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(60)
	check(on_server.position.x > 4.0, "it walks again")
	check_agreement()


func test_a_character_may_be_respawned_under_its_name() -> void:
	await start()
	for machine: Node in [network.server, network.clients[0]]:
		machine.get_node("Player").free()
		await ticks(10)
		var properties := {"name": "Player", "input_authority": Network.FIRST_CLIENT}
		Build.character(machine, Vector3(0, 0, 5), properties)
	on_server = network.server.get_node("Player")
	on_client = network.clients[0].get_node("Player")
	await ticks(60)
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(60)
	check(on_server.position.x > 4.0, "it walks")
	check_near(on_onlooker.position.z, 5.0, 0.001, "the onlooker sees the new one")
	check_agreement()


func test_a_paused_client_recovers() -> void:
	await start()
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(30)
	network.clients[0].process_mode = Node.PROCESS_MODE_DISABLED
	await ticks(120)
	check_eq(on_server.fixed_data.real_velocity, Vector3.ZERO, "the server stops it")
	network.clients[0].process_mode = Node.PROCESS_MODE_INHERIT
	await ticks(60)
	check_near(on_server.fixed_data.real_velocity.x, 6.0, 0.001, "it walks again")
	check_agreement()


func test_the_project_settings_make_the_link_worse_and_the_figures_show_it() -> void:
	await start()
	var before := on_client.get_network_stats()
	check_near(before.round_trip, 0.15, 0.04, "the client's round trip")
	check_near(on_server.get_network_stats().round_trip, 0.15, 0.04, "the server's")
	var added := {"added_round_trip": 200.0, "added_jitter": 10.0, "added_loss": 5.0}
	for setting: String in added:
		ProjectSettings.set_setting("kcc/debug/" + setting, added[setting])
	await ticks(300)
	on_server.add_external_delta(Vector3.RIGHT * 0.5)
	await ticks(60)
	for setting: String in added:
		ProjectSettings.set_setting("kcc/debug/" + setting, 0.0)
	var after := on_client.get_network_stats()
	check_near(after.round_trip, 0.35, 0.06, "the round trip with 200 ms added")
	for figure: String in ["bytes_sent", "bytes_received", "corrections", "resimulated_ticks"]:
		check(after[figure] > before[figure], figure + " goes up")
		check(Performance.has_custom_monitor("KCC/" + figure), figure + " has a monitor")
	check_agreement()


func test_a_lower_send_rate_sends_less_and_still_looks_even() -> void:
	var bytes := []
	for rate: float in [0.0, 20.0]:
		ProjectSettings.set_setting("kcc/network/send_rate", rate)
		await start({"input_authority": 0})
		on_server.set_input_direction(Vector3.RIGHT)
		await ticks(60)
		var before := network.peer_of(network.server).bytes_sent
		for tick: int in 60:
			var x := on_client.render_data.target_position.x
			await ticks(1)
			check_near(on_client.render_data.target_position.x - x, 0.1, 0.025, "a step")
		bytes.append(network.peer_of(network.server).bytes_sent - before)
		network.free()
	ProjectSettings.set_setting("kcc/network/send_rate", 0.0)
	check(bytes[1] < bytes[0] * 0.5, "bytes: %s" % [bytes])


func test_garbage_is_dropped_and_counted() -> void:
	await start()
	var link := network.clients[0].get_node("_KCCLink")
	for garbage: PackedByteArray in [[1, 2, 3], range(2000), []]:
		link.rpc_id(1, &"_receive", garbage)
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(60)
	expect_warning("peer %d" % Network.FIRST_CLIENT)
	check_eq(on_server.get_network_stats().dropped_packets, 3, "dropped packets")
	check(on_server.position.x > 4.0, "the game goes on")
	check_agreement()
