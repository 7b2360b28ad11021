extends Node3D
## The demo: a lobby in a playground. With `--scripted` it plays by itself and checks the result.

const Player := preload("res://player/player.gd")
const ScriptedMatch := preload("res://scripted/match.gd")

## How fast the view behind the menu circles, in radians a second.
const OVERVIEW_SPEED := 0.04

@onready var lobby: KCCLobby = $Lobby


func _ready() -> void:
	lobby.player_spawned.connect(func(player: Player) -> void: player.playground = $Playground)
	lobby.ended.connect($Overview/Camera.make_current.unbind(1))
	if "--scripted" in OS.get_cmdline_user_args():
		lobby.bind_address = "127.0.0.1"
		var scripted := ScriptedMatch.new()
		scripted.name = "ScriptedMatch"
		scripted.lobby = lobby
		add_child(scripted)


func _process(delta: float) -> void:
	$Overview.rotate_y(OVERVIEW_SPEED * delta)
