extends Node3D
## The demo: a lobby in a playground. With `--scripted` it plays by itself and judges the result.

const ScriptedMatch := preload("res://scripted/match.gd")

@onready var lobby: KCCLobby = $Lobby


func _ready() -> void:
	if "--scripted" in OS.get_cmdline_user_args():
		lobby.bind_address = "127.0.0.1"
		var scripted := ScriptedMatch.new()
		scripted.name = "ScriptedMatch"
		scripted.lobby = lobby
		add_child(scripted)
