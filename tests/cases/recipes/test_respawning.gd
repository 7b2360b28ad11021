extends "lobby_recipe_case.gd"

const POINTS: Array[Vector3] = [Vector3(-20, 0, 0), Vector3(20, 0, 0)]


func test_a_dead_player_stands_for_three_seconds_and_returns_far_from_the_other() -> void:
	await _start_with_spawn_points()
	var id := id_of(clients[0])
	var old := server.get_player(id)
	old.teleport(POINTS[1] + Vector3.BACK * 3.0)
	await ticks(60)
	var label: Label = Manual.whole_script("recipes.md", "Respawning", 2).new()
	label.set("lobby", clients[0])
	clients[0].add_sibling(label)
	old.health = -5
	await old.died
	var died_at := Engine.get_physics_frames()
	var place := old.position
	await until_everywhere(
		"dead", func(lobby: KCCLobby) -> bool: return lobby.get_player(id).is_dead
	)
	Input.action_press(&"jump")
	Input.action_press(&"move_left")
	await ticks(20)
	for player: Node3D in [old, clients[0].get_player(id)]:
		check_near(player.position, place, 0.01, "the dead player stays where it is")
	check_eq(label.text, "Health 0", "the label")
	Input.action_release(&"jump")
	Input.action_release(&"move_left")

	await server.player_spawned
	check_near(Engine.get_physics_frames() - died_at, 180, 2, "ticks until it is back")
	await until_everywhere("a new player at the far spawn point", _is_fresh.bind(id, POINTS[0]))
	var fresh := clients[0].get_player(id)
	check(fresh.is_ancestor_of(clients[0].get_viewport().get_camera_3d()), "it has the view")
	await frames(2)
	check_eq(label.text, "Health 100", "the label")
	Input.action_press(&"move_forward")
	await until_everywhere(
		"it walks", func(lobby: KCCLobby) -> bool: return lobby.get_player(id).position.z < -1.0
	)


func test_after_a_third_fall_its_owner_watches_the_other_player() -> void:
	await _start_with_spawn_points()
	var id := id_of(clients[0])
	for life: int in 3:
		await until_everywhere("life %d" % life, _is_fresh.bind(id, POINTS[0]))
		server.get_player(id).teleport(Vector3(0, -15, 0))
		await server.player_despawned
		await ticks(1)
	await until_everywhere(
		"it spectates",
		func(lobby: KCCLobby) -> bool:
			return lobby.is_peer_spectating(id) and lobby.get_player(id) == null
	)
	await ticks(240)
	check_eq(server.get_players().size(), 1, "players")
	var camera := clients[0].get_viewport().get_camera_3d()
	check(clients[0].get_player(id_of(clients[1])).is_ancestor_of(camera), "the camera follows")


func test_a_bot_has_three_lives_too_and_a_new_game_forgets_the_deaths() -> void:
	await _start_with_spawn_points()
	var id := server.add_lobby_bot()
	for life: int in 3:
		server.get_player(id).health = 0
		await server.player_despawned
		await ticks(1)
	await until_everywhere(
		"the bot has gone", func(lobby: KCCLobby) -> bool: return lobby.get_player(id) == null
	)
	check_eq(server.get_lobby_bots(), [] as Array[int], "bots")
	server.play_solo()
	check(server.get("deaths").is_empty(), "no deaths")


func _is_fresh(lobby: KCCLobby, id: int, at: Vector3) -> bool:
	var player := lobby.get_player(id)
	if player == null or player.is_dead or player.health != 100:
		return false
	return player.visible and player.position.distance_to(at) < 0.01


func _start_with_spawn_points() -> void:
	var player: Node = load("res://addons/kcc/player/third_person.tscn").instantiate()
	player.set_script(Manual.whole_script("recipes.md", "Respawning"))
	var lobby: KCCLobby = Manual.whole_script("recipes.md", "Respawning", 1).new()
	lobby.player_scene = Manual.scene(player, "res://cases/recipes/mortal.tscn")
	lobby.lobby_bot_scene = lobby.player_scene
	var level := make_level(lobby)
	for point: Vector3 in POINTS:
		var marker := Marker3D.new()
		marker.position = point
		marker.add_to_group(&"kcc_spawn_points", true)
		level.add_child(marker, true)
	await start(Manual.scene(level, "res://cases/recipes/arena.tscn"))
