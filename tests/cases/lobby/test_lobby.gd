extends "lobby_case.gd"
## Starting, joining and leaving a game.

const CommandLine := preload("res://addons/kcc/lobby/command_line.gd")


## A socket that holds a port and never answers.
func take_port() -> PacketPeerUDP:
	var socket := PacketPeerUDP.new()
	socket.bind(0, LOOPBACK)
	return socket


func test_players_join_late_and_leave() -> void:
	var host := add_lobby()
	host.host()
	var first := await join(host)
	host.get_player(1).teleport(Vector3(9, 0, 9))
	var late := await join(host)
	await ticks(90)
	check_near(late.get_player(1).position, Vector3(9, 0, 9), 0.01, "the host, to the late joiner")
	for lobby: KCCLobby in [host, first, late]:
		var own := lobby.get_player(lobby.multiplayer.get_unique_id())
		check(own.has_input_authority(), "it controls its own player")
		check(own.is_ancestor_of(lobby.get_viewport().get_camera_3d()), "it looks through it")
	first.leave()
	check_eq(first.get_players().size(), 0, "players after leaving")
	await has_players(host, 2)
	await has_players(late, 2)
	check_eq(reasons, [""] as Array[String], "reasons")


func test_a_client_hears_that_the_host_left_and_can_join_again() -> void:
	var host := add_lobby()
	host.host(true)
	check_eq(host.get_players().size(), 0, "players of a dedicated host")
	var client := await join(host)
	host.leave()
	reasons.clear()
	await until("the end", func() -> bool: return client.state == KCCLobby.State.IDLE)
	check_refusal(client, "The host left")
	host.port = 0
	host.host()
	await join(host, client)
	await ticks(60)
	var id := client.multiplayer.get_unique_id()
	client.get_player(id).set_input_direction(Vector3.BACK)
	await until("it walks", func() -> bool: return host.get_player(id).position.z > 2.0)


func test_players_take_the_markers_and_then_stand_apart() -> void:
	var host := add_lobby()
	var marker := Marker3D.new()
	marker.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(4, 0, 5))
	host.add_child(marker)
	host.host()
	await join(host)
	var players := host.get_players()
	check_near(players[0].position, marker.position, 0.001, "the first player")
	check_near(players[0].fixed_data.look_yaw, 1.0, 0.001, "its yaw")
	check_near(players[1].position.distance_to(marker.position), 1.5, 0.001, "the second")


func test_the_menu_starts_a_game_and_comes_back_after_it() -> void:
	var lobby := add_lobby()
	var menu: CanvasLayer = lobby.get_node("Menu")
	menu.get_node("%Solo").pressed.emit()
	check(lobby.get_player(1) != null and not menu.visible, "the game is on")
	lobby.leave()
	check(lobby.get_player(1) == null and menu.visible, "the menu is back")


func test_a_silent_host_fails_the_join() -> void:
	var socket := take_port()
	var lobby := add_lobby()
	lobby.port = socket.get_local_port()
	lobby.join_timeout = 0.2
	lobby.join()
	await lobby.failed
	check_refusal(lobby, "No answer from 127.0.0.1 on UDP port %d" % socket.get_local_port())


func test_each_reason_for_not_starting_is_named() -> void:
	var socket := take_port()
	var lobby := add_lobby()
	lobby.port = socket.get_local_port()
	lobby.host()
	check_refusal(lobby, "Another program may be using it")
	lobby.address = " "
	lobby.join()
	check_refusal(lobby, "Enter the address")
	lobby.port = 70000
	lobby.host()
	check_refusal(lobby, "70000")
	lobby.player_scene = load("res://addons/kcc/lobby/menu.tscn")
	lobby.play_solo()
	check_refusal(lobby, "Player Scene")


func test_flags_start_a_game_or_say_what_is_wrong() -> void:
	var lobby := add_lobby()
	check_eq(CommandLine.obey(lobby, ["--port=1234", "--level=3"]), "", "flags with no mode")
	check(lobby.port == 1234 and lobby.state == KCCLobby.State.IDLE, "only the port is set")
	check("--port needs a number" in CommandLine.obey(lobby, ["--port=x"]), "a bad port")
	check("--solo and --host" in CommandLine.obey(lobby, ["--host", "--solo"]), "two modes")
	check_eq(CommandLine.obey(lobby, ["--server", "--port=0"]), "", "a server")
	check(lobby.state == KCCLobby.State.HOSTING and lobby.get_players().is_empty(), "it serves")
	check_eq(
		CommandLine.others(["--hidden-server", "--port=1", "--level=3"]),
		PackedStringArray(["--level=3"]),
		"the flags that a hidden server is given"
	)
