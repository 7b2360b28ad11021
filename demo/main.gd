extends Node3D
## The demo: a lobby that plays the arena or the gym. Besides the lobby's flags it takes
## `--level=gym`, `--bots=N`, `--goal=N` and `--scripted`.

const ARENA := "res://arena/arena.tscn"
const GYM := "res://gym/gym.tscn"
const FIGHTER := preload("res://fighter/player.tscn")
const GYM_PLAYER := preload("res://gym/player/player.tscn")
const MOST_BOTS := 4

var flags: Dictionary[String, String] = {}

@onready var lobby: KCCLobby = $Lobby


func _ready() -> void:
	for argument: String in OS.get_cmdline_user_args():
		flags[argument.get_slice("=", 0)] = argument.get_slice("=", 1)
	# Clients send each other nothing, and Godot's relay logs an error when two leave in one frame.
	multiplayer.server_relay = false
	%Rules.goal = maxi(int(flags.get("--goal", %Rules.goal)), 1)
	%Rules.finished.connect(lobby.change_level.bind(ARENA))
	lobby.started.connect(_on_started)
	lobby.level_change_finished.connect(_on_level_loaded)
	$Ui.level_button.pressed.connect(func() -> void: lobby.change_level(ARENA if is_gym() else GYM))
	if flags.has("--scripted"):
		lobby.bind_address = "127.0.0.1"
		add_child(load("res://scripted/match.gd").new(), true)


func is_gym() -> bool:
	return lobby.get_lobby_level() != null and lobby.get_lobby_level().scene_file_path == GYM


func _on_started() -> void:
	if multiplayer.is_server() and (flags.get("--level") == "gym" or flags.has("--scripted")):
		lobby.change_level(GYM)
	else:
		_fill_with_bots.call_deferred()


func _on_level_loaded(_level: Node) -> void:
	lobby.player_scene = GYM_PLAYER if is_gym() else FIGHTER
	_fill_with_bots()


func _fill_with_bots() -> void:
	if lobby.state in [KCCLobby.State.SOLO, KCCLobby.State.HOSTING]:
		for bot: int in lobby.get_lobby_bots():
			lobby.remove_lobby_bot(bot)
		for i: int in 0 if is_gym() else mini(int(flags.get("--bots", MOST_BOTS)), MOST_BOTS):
			lobby.add_lobby_bot()
