extends "lobby_case.gd"
## `change_level`.

const CELLAR := "res://cases/lobby/cellar.tscn"
const ROOF := "res://cases/lobby/roof.tscn"


## Waits until a lobby has these many players, who all stand at a height.
func all_stand_at(lobby: KCCLobby, count: int, height: float) -> void:
	var stands := func(player: KinematicCharacterController) -> bool:
		return player.fixed_data.is_grounded and absf(player.position.y - height) < 0.01
	await until(
		"%d players stand at %s m" % [count, height],
		func() -> bool: return lobby.get_players().filter(stands).size() == count
	)


func test_everyone_follows_and_a_late_joiner_finds_the_level_as_it_is() -> void:
	var host := add_lobby()
	host.host()
	var first := await join(host)
	var hud := CanvasLayer.new()
	first.add_sibling(hud)
	host.change_level(CELLAR)
	await all_stand_at(first, 2, -20.0)
	host.get_lobby_level().get_node("Door").open()
	host.get_lobby_level().get_node("Sign").text = "open"
	var late := await join(host)
	for lobby: KCCLobby in [host, first, late]:
		await all_stand_at(lobby, 3, -20.0)
		var level := lobby.get_lobby_level()
		await until("the door", func() -> bool: return level.get_node("Door").progress == 1.0)
		await until("the sign", func() -> bool: return level.get_node("Sign").text == "open")
		check(not lobby.has_node("../Ground"), "the first level is gone")
	check(hud.is_inside_tree(), "what is not 3D stays")
	check_eq(reasons, [] as Array[String], "nobody was disconnected")


func test_a_player_is_held_until_its_peer_has_loaded() -> void:
	var host := add_lobby()
	host.host()
	var client := await join(host)
	var id := client.multiplayer.get_unique_id()
	var story: Array[String] = []
	client.level_change_began.connect(story.append.bind("began"))
	client.level_change_finished.connect(story.append.bind("loaded").unbind(1))
	host.player_spawned.connect(
		func(player: Node) -> void: story.append("client" if player.name == str(id) else "host")
	)
	# A machine that is busy loading reads no packets.
	get_tree().multiplayer_poll = false
	host.change_level(CELLAR)
	for i: int in 180:
		host.multiplayer.poll()
		await ticks(1)
	get_tree().multiplayer_poll = true
	await all_stand_at(client, 2, -20.0)
	check_eq(story, ["host", "began", "loaded", "client"] as Array[String], "the order")


func test_the_server_loads_only_once_its_clients_have_heard_of_it() -> void:
	var host := add_lobby()
	host.host()
	var client := await join(host)
	get_tree().multiplayer_poll = false
	host.change_level(CELLAR)
	for i: int in 60:
		host.multiplayer.poll()
		await ticks(1)
	get_tree().multiplayer_poll = true
	check(host.get_lobby_level() == null, "it waits")
	var late := add_lobby()
	await ticks(20)
	check(host.get_lobby_level() != null, "the answer has ended the wait")
	await join(host, late)
	await all_stand_at(client, 3, -20.0)


func test_a_peer_that_joins_during_a_change_is_never_left_on_its_loading_screen() -> void:
	for delay: int in 8:
		var host := add_lobby()
		var late := add_lobby()
		var story: Array[String] = []
		late.level_change_began.connect(story.append.bind("began"))
		late.level_change_finished.connect(story.append.bind("loaded").unbind(1))
		host.host()
		host.change_level(CELLAR)
		await frames(delay)
		late.port = host.port
		late.join()
		await all_stand_at(late, 2, -20.0)
		check_eq(story.back(), "loaded", "the last that it heard, %d frames late" % delay)
		for lobby: KCCLobby in [late, host]:
			lobby.get_parent().free()


func test_a_scene_that_does_not_load_ends_the_loading_screens_and_the_game_goes_on() -> void:
	var host := add_lobby()
	host.host()
	var client := await join(host)
	var empty := PackedScene.new()
	empty.take_over_path("res://empty.tscn")
	host.change_level(empty)
	check_eq(await client.level_change_finished, null, "the level")
	expect_error('"res://empty.tscn" does not load')
	await join(host)
	await all_stand_at(client, 3, 0.0)


func test_the_level_around_a_nested_lobby_goes_and_returns() -> void:
	var lobby := add_lobby()
	var machine := lobby.get_parent()
	var ground := machine.get_node("Ground")
	var world := Node3D.new()
	machine.add_child(world)
	for node: Node in [ground, lobby]:
		node.reparent(world)
	lobby.owner = machine
	lobby.play_solo()
	lobby.change_level(CELLAR)
	await all_stand_at(lobby, 1, -20.0)
	check(not ground.is_inside_tree(), "the floor has gone")
	lobby.leave()
	check(ground.get_parent() == world, "it is back")


func test_a_client_may_spectate_through_a_levels_lobby() -> void:
	var host := add_lobby()
	host.host()
	var client := await join(host)
	for lobby: KCCLobby in [host, client]:
		lobby.clients_may_spectate = true
	host.change_level(ROOF)
	await all_stand_at(client, 2, 30.0)
	var inner: KCCLobby = client.get_lobby_level().get_node("Lobby")
	inner.set_peer_spectating(client.multiplayer.get_unique_id(), true)
	await has_players(host, 1)


func test_the_same_level_again_is_fresh_and_the_last_of_two_calls_wins() -> void:
	var host := add_lobby()
	host.host()
	var client := await join(host)
	host.change_level(load(CELLAR))
	await all_stand_at(client, 2, -20.0)
	host.get_lobby_level().get_node("Door").despawn()
	host.get_lobby_level().get_node("Crate").queue_free()
	var rocket := host.get_player(1).spawn_predicted(
		load("res://bench/projectile.tscn"), Transform3D()
	)
	await ticks(10)
	host.change_level(ROOF)
	host.change_level(CELLAR)
	await client.level_change_finished
	await ticks(100)
	await all_stand_at(client, 2, -20.0)
	check(client.get_lobby_level().get_node("Door").is_in_view(), "the door is back")
	check(client.get_lobby_level().get_node("Crate/Sync").is_in_view(), "the crate is back")
	check(not is_instance_valid(rocket), "the rocket has gone")
	check_eq(host.get_player(1)._get_debug_view(0.0).entity_count, 2, "entities on the server")


func test_a_level_may_have_a_lobby_and_a_player_scene_of_its_own() -> void:
	var host := add_lobby()
	var late := add_lobby()
	for lobby: KCCLobby in [host, late]:
		lobby.level_change_finished.connect(
			lobby.set.bind(&"player_scene", load("res://cases/lobby/bot.tscn")).unbind(1)
		)
	host.started.connect(host.change_level.bind(ROOF))
	host.host()
	await all_stand_at(host, 1, 30.0)
	check_near(host.get_player(1).position.x, 3.0, 0.001, "it starts at the level's lobby")
	await join(host, late)
	check(late.get_player(1) is not KCCPlayer, "the late joiner has this level's scene")
	var inner: KCCLobby = host.get_lobby_level().get_node("Lobby")
	check(not inner.has_node("Menu"), "the level's lobby has no menu")
	inner.change_level(CELLAR)
	await all_stand_at(late, 2, -20.0)


func test_the_lobby_of_a_level_answers_for_the_running_one() -> void:
	var host := add_lobby()
	host.host()
	host.change_level(ROOF)
	var inner: KCCLobby = (await host.level_change_finished).get_node("Lobby")
	var first: Node = await inner.player_spawned
	check(first == host.get_player(1) and inner.get_players() == host.get_players(), "the players")
	check(inner.state == KCCLobby.State.HOSTING and inner.is_match_leader(), "the state")
	inner.respawn_player_of(1)
	check(await inner.player_spawned != first, "it respawns")
	host.change_level(ROOF)
	inner = (await host.level_change_finished).get_node("Lobby")
	await has_players(inner, 1)
	inner.leave()
	check_eq(await host.ended, "", "it leaves")


func test_the_first_level_is_back_for_the_next_game() -> void:
	var lobby := add_lobby()
	var ground := lobby.get_node("../Ground")
	lobby.play_solo()
	lobby.change_level(CELLAR)
	await all_stand_at(lobby, 1, -20.0)
	lobby.change_level(ROOF)
	lobby.leave()
	check(ground.is_inside_tree() and lobby.get_lobby_level() == null, "it is back")
	lobby.play_solo()
	await ticks(10)
	await all_stand_at(lobby, 1, 0.0)


func test_a_wrong_call_is_refused_and_the_game_goes_on() -> void:
	var host := add_lobby()
	host.change_level(CELLAR)
	expect_error("only works on the server of a running game")
	host.host()
	var client := await join(host)
	client.change_level(CELLAR)
	expect_error("only works on the server of a running game")
	client._kcc_match._request_level.rpc_id(1, CELLAR)
	host.change_level("res://missing.tscn")
	expect_error('no scene at "res://missing.tscn"')
	for level: Variant in [PackedScene.new(), null, "user://level.tscn", "res://../level.tscn"]:
		host.change_level(level)
		expect_error("saved under res://")
	await ticks(30)
	check(host.get_lobby_level() == null, "the level stays")
	await all_stand_at(client, 2, 0.0)


func test_a_client_that_lacks_the_level_is_told_so() -> void:
	var host := add_lobby()
	host.host()
	var client := await join(host)
	var scene: PackedScene = load(ROOF).duplicate()
	scene.take_over_path("res://only_on_the_host.tscn")
	host.level_change_finished.connect(scene.set_path.bind("").unbind(1))
	host.change_level(scene)
	await until("the end", func() -> bool: return client.state == KCCLobby.State.IDLE)
	check_refusal(client, "only_on_the_host.tscn")
	check(client.has_node("../Ground"), "its first level is whole")


func test_a_change_of_scene_says_that_it_ends_the_game() -> void:
	var host := add_lobby()
	host.host()
	get_tree().current_scene = self
	host.get_parent().remove_child(host)
	get_tree().current_scene = null
	await frames(2)
	expect_warning("call the lobby's change_level")
	host.free()


func test_a_subclass_may_have_a_change_level_of_its_own() -> void:
	for rest: String in ["(_number: int) -> void: pass", "(_path: String) -> bool: return true"]:
		var script := GDScript.new()
		script.source_code = "extends KCCLobby\nfunc change_level" + rest
		check_eq(script.reload(), OK, "it compiles")
