extends "lobby_case.gd"
## Respawns, spectators and bots.

const BOT := preload("bot.tscn")


func _exit_tree() -> void:
	ProjectSettings.set_setting("kcc/network/range", 0)
	ProjectSettings.set_setting("kcc/debug/added_round_trip", 0)


func add_marker(lobby: KCCLobby, at: Vector3) -> void:
	var marker := Marker3D.new()
	marker.position = at
	lobby.add_child(marker)


func test_a_respawn_is_a_new_player_far_from_the_others() -> void:
	ProjectSettings.set_setting("kcc/debug/added_round_trip", 150)
	var host := add_lobby()
	add_marker(host, Vector3.ZERO)
	add_marker(host, Vector3(30, 0, 0))
	host.host()
	var client := await join(host)
	var id := client.multiplayer.get_unique_id()
	host.get_player(id).teleport(Vector3(0, 0, 9))
	host.get_player(id).kinematic_speed = 0.0
	var old := client.get_player(id)
	host.respawn_player_of(id, 1.0)
	await ticks(58)
	check(client.get_player(id) == old, "the old one stays until then")
	await client.player_spawned
	var fresh := client.get_player(id)
	var strays := 0
	for i: int in 60:
		await frames(1)
		strays += int(fresh.visible and fresh.position.distance_to(Vector3(30, 0, 0)) > 0.1)
	check_eq(strays, 0, "frames in which it is shown elsewhere")
	check(fresh.is_ancestor_of(client.get_viewport().get_camera_3d()), "it has the view")
	fresh.set_input_direction(Vector3.BACK)
	await until("it walks", func() -> bool: return host.get_player(id).position.z > 0.05)


func test_a_freed_player_stays_away_until_it_is_respawned() -> void:
	var lobby := add_lobby()
	lobby.play_solo()
	lobby.get_player(1).queue_free()
	await ticks(10)
	check(lobby.get_player(1) == null, "it is gone")
	lobby.respawn_player_of(1)
	await has_players(lobby, 1)
	lobby.respawn_player_of(7)
	expect_error("No peer or bot has the id 7")
	lobby.respawn_player_of(1, NAN)
	expect_error("The delay")


func test_a_spectator_follows_a_player_who_is_out_of_range_and_plays_again() -> void:
	ProjectSettings.set_setting("kcc/network/range", 10)
	var host := add_lobby()
	host.host()
	var client := await join(host)
	var id := client.multiplayer.get_unique_id()
	host.get_player(1).teleport(Vector3(60, 0, 0))
	host.set_peer_spectating(id, true)
	await has_players(client, 1)
	await ticks(60)
	var eye := client.get_viewport().get_camera_3d().global_position
	check_near(eye, Vector3(60, 2.3, 4), 0.1, "the camera is behind the host")
	host.respawn_player_of(1)
	host.respawn_player_of(id)
	await ticks(60)
	check(client.get_player(1).is_ancestor_of(client.get_viewport().get_camera_3d()), "it follows")
	check(host.get_player(id) == null, "a spectator does not respawn")
	var late := await join(host)
	check(late.is_peer_spectating(id), "a late joiner knows")
	client.spectate_player_of(late.multiplayer.get_unique_id())
	await frames(3)
	check(
		not client.get_player(1).is_ancestor_of(client.get_viewport().get_camera_3d()), "it moves"
	)
	host.set_peer_spectating(id, false)
	await has_players(client, 3)
	await frames(10)
	check(client.get_player(id).is_ancestor_of(client.get_viewport().get_camera_3d()), "own view")


func test_a_spectator_keeps_its_view_when_a_players_camera_makes_itself_current() -> void:
	var host := add_lobby()
	host.host()
	await join(host)
	host.set_peer_spectating(1, true)
	await has_players(host, 1)
	await frames(3)
	var own := host.get_viewport().get_camera_3d()
	var thief := Camera3D.new()
	thief.current = true
	host.get_players()[0].add_child(thief)
	await frames(2)
	check(own.current, "the spectator's camera is current")


func test_a_spectator_gets_a_camera_only_if_that_is_enabled() -> void:
	var host := add_lobby()
	host.host()
	var client := await join(host)
	var watched := host.get_player(client.multiplayer.get_unique_id())
	var own_cameras := watched.find_children("*", "Camera3D", true, false).size()
	for is_enabled: bool in [false, true]:
		host.spectator_camera_enabled = is_enabled
		host.set_peer_spectating(1, true)
		await frames(5)
		var cameras := watched.find_children("*", "Camera3D", true, false).size()
		check_eq(cameras - own_cameras, int(is_enabled), "cameras behind the other player")
		host.set_peer_spectating(1, false)
		await frames(5)


func test_a_client_spectates_by_itself_only_if_the_server_allows_it() -> void:
	var host := add_lobby()
	host.host()
	var client := await join(host)
	var id := client.multiplayer.get_unique_id()
	client.set_peer_spectating(id, true)
	expect_error("set_peer_spectating")
	client.clients_may_spectate = true
	client.set_peer_spectating(1, true)
	expect_error("set_peer_spectating")
	client.set_peer_spectating(id, true)
	await ticks(30)
	check(not host.is_peer_spectating(id), "the server refuses")
	host.clients_may_spectate = true
	client.set_peer_spectating(id, true)
	await has_players(host, 1)
	client.leave()
	await until("it is forgotten", func() -> bool: return not host.is_peer_spectating(id))


func test_bots_respawn_and_change_level_as_players_do() -> void:
	var host := add_lobby()
	host.host(true)
	check_eq(host.add_lobby_bot(), 0, "with no scene")
	expect_error("Lobby Bot Scene")
	host.lobby_bot_scene = BOT
	var id := host.add_lobby_bot()
	var client := add_lobby()
	client.lobby_bot_scene = BOT
	await join(host, client)
	var bot := client.get_player(id)
	check(bot.is_proxy() and bot.kinematic_speed == 2.0, "a client has it")
	check_eq(client.get_lobby_id_of(bot), id, "its id")
	host.respawn_player_of(id)
	check(await client.player_spawned != bot, "a new one")
	host.change_level("res://cases/lobby/cellar.tscn")
	await client.level_change_finished
	await has_players(client, 2)
	host.remove_lobby_bot(id)
	await has_players(client, 1)
	check_eq(host.get_lobby_bots(), [] as Array[int], "bots")
