extends CanvasLayer
## What the local player sees over the game: the keys, a crosshair, and the panel of switches.

const Player := preload("res://player/player.gd")

const AREA_KEYS: Array[Key] = [KEY_1, KEY_2, KEY_3, KEY_4, KEY_5, KEY_6, KEY_7, KEY_8, KEY_9, KEY_0]
const HIT_COLOR := Color(1.0, 0.25, 0.2)
const HIT_SECONDS := 0.4

@export var lobby: KCCLobby
@export var overlay: KCCDebugOverlay

var _player: Player
var _hits := 0
var _other_camera_offset := Vector3.ZERO

@onready var _crosshair: Control = %Crosshair
@onready var _panel: Control = %Panel


func _ready() -> void:
	lobby.player_spawned.connect(_on_player_spawned)
	lobby.player_despawned.connect(_on_player_despawned)
	_panel.leave_pressed.connect(lobby.leave)
	_follow(null)


func _process(_delta: float) -> void:
	_panel.visible = Input.mouse_mode != Input.MOUSE_MODE_CAPTURED
	%Status.text = _status()
	var camera := get_viewport().get_camera_3d()
	var aim := _player.aim_point()
	_crosshair.visible = not camera.is_position_behind(aim)
	if _crosshair.visible:
		_crosshair.position = camera.unproject_position(aim) - _crosshair.size / 2.0


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	var area := AREA_KEYS.find((event as InputEventKey).physical_keycode)
	if area >= 0:
		_player.travel(area)
	elif event.is_action(&"overlay"):
		overlay.visible = not overlay.visible
	elif event.is_action(&"view"):
		var camera := _player.get_node("Head/Camera")
		var offset: Vector3 = camera.offset
		camera.offset = _other_camera_offset
		_other_camera_offset = offset


func _status() -> String:
	var parts := PackedStringArray()
	match lobby.state:
		KCCLobby.State.SOLO:
			parts.append("Solo")
		KCCLobby.State.HOSTING:
			parts.append("Host on port %d" % lobby.port)
		_:
			parts.append("Client, %d ms" % roundi(_player.get_network_stats().round_trip * 1000.0))
	if lobby.state != KCCLobby.State.SOLO:
		parts.append("%d playing" % lobby.get_players().size())
	if _hits > 0:
		parts.append("Hits: %d" % _hits)
	return "   ·   ".join(parts)


func _follow(player: Player) -> void:
	_player = player
	_panel.player = player
	_hits = 0
	_other_camera_offset = Vector3.ZERO
	overlay.character = player
	overlay.hide()
	visible = player != null
	process_mode = PROCESS_MODE_INHERIT if visible else PROCESS_MODE_DISABLED


func _on_player_spawned(player: Player) -> void:
	if player.input_authority == multiplayer.get_unique_id():
		player.scored.connect(_on_scored)
		_follow(player)


func _on_player_despawned(player: Player) -> void:
	if player == _player:
		_follow(null)


func _on_scored() -> void:
	_hits += 1
	create_tween().tween_property(_crosshair, "modulate", Color.WHITE, HIT_SECONDS).from(HIT_COLOR)
