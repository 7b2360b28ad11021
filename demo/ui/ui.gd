extends CanvasLayer
## Everything that is drawn over the game. It holds the mouse, and shows each part when it is due.

const Fighter := preload("res://fighter/fighter.gd")
const GymPlayer := preload("res://gym/player/player.gd")
const Rules := preload("res://arena/rules.gd")

const ARENA_KEYS := "WASD run, Space jump, C crouch, Left click rifle, Right click rocket, E sit"
const GYM_KEYS := "Space jump, Shift sprint, C crouch, Q dash, F fly, 1 to 0 travel, V view"
const SPECTATOR_KEYS := "Space next player"
const COMMON_KEYS := ", F3 overlay, Esc settings"

@export var lobby: KCCLobby
@export var rules: Rules

## This machine's own player, or null.
var player: KinematicCharacterController

@onready var level_button: Button = %Level


func _ready() -> void:
	lobby.started.connect(_set_playing.bind(true))
	lobby.ended.connect(_set_playing.bind(false).unbind(1))
	lobby.player_spawned.connect(_on_player_spawned)
	lobby.player_despawned.connect(_on_player_despawned)
	_set_playing(false)
	_follow(null)


func _process(_delta: float) -> void:
	%Panel.visible = Input.mouse_mode != Input.MOUSE_MODE_CAPTURED
	%Status.text = _status()
	var keys := GYM_KEYS if player is GymPlayer else ARENA_KEYS if player else SPECTATOR_KEYS
	%Keys.text = (keys + COMMON_KEYS).replace(", ", "   ·   ")


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_LEFT:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed(&"overlay"):
		%Overlay.visible = player and not %Overlay.visible


func _status() -> String:
	var parts: PackedStringArray = ["Solo"]
	if lobby.state == KCCLobby.State.HOSTING:
		parts = ["Host on port %d" % lobby.port]
	elif lobby.state == KCCLobby.State.JOINED:
		parts = ["Hidden server" if lobby.is_match_leader() else "Client"]
		if player:
			parts.append("%d ms" % roundi(player.get_network_stats().round_trip * 1000.0))
	if player is GymPlayer:
		parts.append("Hits: %d" % $GymHud.hits)
	return "   ·   ".join(parts)


func _set_playing(is_playing: bool) -> void:
	visible = is_playing
	process_mode = PROCESS_MODE_INHERIT if is_playing else PROCESS_MODE_DISABLED
	if not is_playing:
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
		%Overlay.hide()


func _follow(own: KinematicCharacterController) -> void:
	player = own
	$FighterHud.fighter = own as Fighter
	$GymHud.player = own as GymPlayer
	%Switches.player = own as GymPlayer
	%Overlay.character = own


func _on_player_spawned(spawned: KinematicCharacterController) -> void:
	if lobby.get_lobby_id_of(spawned) == multiplayer.get_unique_id():
		_follow(spawned)


func _on_player_despawned(despawned: KinematicCharacterController) -> void:
	if despawned == player:
		_follow(null)
