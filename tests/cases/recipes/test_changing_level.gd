extends "lobby_recipe_case.gd"
## Two levels whose exits lead to each other. The height of a floor tells them apart.

const YARD := "res://cases/recipes/yard.tscn"
const TOWER := "res://cases/recipes/tower.tscn"
const TOWER_HEIGHT := 30.0

var _tower: PackedScene


func test_everyone_follows_through_an_exit_behind_a_loading_screen_and_back() -> void:
	await _start_in_yard()
	var shown: Array[bool] = []
	var screen: CanvasLayer = clients[1].get_node("LoadingScreen")
	screen.visibility_changed.connect(func() -> void: shown.append(screen.visible))
	await _walk_into_exit()
	await _all_stand_at(TOWER_HEIGHT, 2)
	check_eq(shown, [true, false] as Array[bool], "the loading screen")
	await _walk_into_exit()
	await _all_stand_at(0.0, 2)
	check_eq(shown, [true, false, true, false] as Array[bool], "the loading screen")
	for layer: CanvasLayer in find_children("LoadingScreen", "", true, false):
		check(not layer.visible, "%s is hidden" % layer.get_path())


func test_a_spectator_stays_one_and_a_late_joiner_loads_the_current_level() -> void:
	await _start_in_yard()
	server.set_peer_spectating(id_of(clients[1]), true)
	await _all_stand_at(0.0, 1)
	await _walk_into_exit()
	await _all_stand_at(TOWER_HEIGHT, 1)
	await add_client()
	await _all_stand_at(TOWER_HEIGHT, 2)
	check(clients[1].get_player(id_of(clients[1])) == null, "the spectator has no player")
	var eye := clients[1].get_viewport().get_camera_3d().global_position
	check(eye.y > TOWER_HEIGHT, "it watches the new level")
	check(not clients[2].get_node("LoadingScreen").visible, "the late joiner sees the game")


func test_the_loading_screen_goes_if_the_game_ends_meanwhile() -> void:
	await _start_in_yard()
	await _walk_into_exit()
	check(server.get_node("LoadingScreen").visible, "it is shown")
	server.leave()
	await until_everywhere(
		"the first level is in sight",
		func(lobby: KCCLobby) -> bool:
			var is_covered: bool = lobby.get_node("LoadingScreen").visible
			return (
				lobby.state == lobby.State.IDLE and lobby.has_node("../Ground") and not is_covered
			)
	)


func _walk_into_exit() -> void:
	Input.action_press(&"move_forward")
	await server.level_change_began
	Input.action_release(&"move_forward")


func _all_stand_at(height: float, count: int) -> void:
	var stands := func(player: KinematicCharacterController) -> bool:
		return player.fixed_data.is_grounded and absf(player.position.y - height) < 0.01
	await until_everywhere(
		"%d players stand at %s m" % [count, height],
		func(lobby: KCCLobby) -> bool:
			return lobby.get_players().size() == count and lobby.get_players().all(stands)
	)


func _start_in_yard() -> void:
	_tower = Manual.scene(_level_with_exit(TOWER_HEIGHT, YARD), TOWER)
	var yard := _level_with_exit(0.0, TOWER)
	var screen: CanvasLayer = Manual.whole_script("recipes.md", "Changing level", 1).new()
	screen.name = "LoadingScreen"
	yard.get_node("Lobby").add_child(screen)
	await start(Manual.scene(yard, YARD))
	await _all_stand_at(0.0, 2)


func _level_with_exit(height: float, next_level: String) -> Node3D:
	var lobby := KCCLobby.new()
	var level := make_level(lobby, height)
	var exit: Area3D = Manual.whole_script("recipes.md", "Changing level").new()
	exit.set("lobby", lobby)
	exit.set("next_level", next_level)
	Build.with_box(exit, level, Vector3(-5, height, -6), Vector3(5, height + 3.0, -4), "Exit")
	return level
