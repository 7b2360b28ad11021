extends "res://cases/recipes/lobby_recipe_case.gd"
## Levels that have their own copy of what stays from the first.

const Listener := preload("listener.gd")
const FIRST := "res://cases/lobby/first.tscn"
const ROOF := "res://cases/lobby/roof.tscn"
const LOBBY := """extends KCCLobby
const Listener := preload("res://cases/lobby/listener.gd")
func _ready() -> void:
	player_spawned.connect(_on_player_spawned)
func _on_player_spawned(_player: Node) -> void:
	Listener.heard.append(self)
"""


func test_a_hud_and_a_lobbys_script_run_once_whichever_level_is_loaded() -> void:
	var script := Manual.compile(LOBBY)
	var scenes: Array[PackedScene] = []
	for path: String in [FIRST, "res://cases/lobby/alike.tscn"]:
		var level := make_level(script.new())
		var hud := Listener.new()
		hud.name = "Hud"
		level.add_child(hud)
		scenes.append(Manual.scene(level, path))
	_first_level = scenes[0]
	server = _run_game()
	var first_hud: CanvasLayer = server.get_node("../Hud")
	server.play_solo()
	for path: String in [FIRST, FIRST, ROOF, scenes[1].resource_path, FIRST]:
		Listener.heard.clear()
		server.change_level(path)
		await server.player_spawned
		await ticks(2)
		var live := server.get_parent() if path == ROOF else server.get_lobby_level()
		check_eq(
			Listener.heard, [live.get_node("Lobby"), live.get_node("Hud")] as Array[Node], path
		)
		check_eq([first_hud.visible, first_hud.can_process()], [path == ROOF, path == ROOF], path)
	Listener.heard.clear()
	server.play_solo()
	check_eq(Listener.heard, [server, first_hud] as Array[Node], "in the next game")
	check(first_hud.visible, "the first HUD is back")
	Listener.heard.clear()


func test_a_menu_that_hid_at_the_start_stays_hidden_and_every_layer_is_drawn_once() -> void:
	var level := make_level(KCCLobby.new())
	var screens := Node.new()
	screens.name = "Screens"
	level.add_child(screens)
	for title: String in ["Menu", "Hud"]:
		var layer := CanvasLayer.new()
		layer.name = title
		screens.add_child(layer)
	_first_level = Manual.scene(level, FIRST)
	server = _run_game()
	server.started.connect(server.get_node("../Screens/Menu").hide)
	server.play_solo()
	server.change_level(FIRST)
	await server.player_spawned
	var layers := server.get_parent().find_children("*", "CanvasLayer", true, false)
	var shown := layers.filter(func(layer: CanvasLayer) -> bool: return layer.visible)
	check_eq(shown, [server.get_lobby_level().get_node("Screens/Hud")], "the layers on screen")


func test_a_levels_lobby_may_choose_the_player_scene() -> void:
	var lobby := add_lobby()
	lobby.play_solo()
	lobby.get_node("Match/Levels").child_entered_tree.connect(
		func(level: Node) -> void:
			var inner: KCCLobby = level.get_node("Lobby")
			var choose := inner.set.bind(&"player_scene", load("res://cases/lobby/bot.tscn"))
			inner.level_change_finished.connect(choose.unbind(1))
	)
	lobby.change_level(ROOF)
	check(await lobby.player_spawned is not KCCPlayer, "the player is of that scene")
