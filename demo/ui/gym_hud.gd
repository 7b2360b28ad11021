extends Control
## The gym's crosshair, and its keys for travel and for the view.

const Player := preload("res://gym/player/player.gd")

const AREA_KEYS: Array[Key] = [KEY_1, KEY_2, KEY_3, KEY_4, KEY_5, KEY_6, KEY_7, KEY_8, KEY_9, KEY_0]
const HIT_COLOR := Color(1.0, 0.25, 0.2)
const HIT_SECONDS := 0.4

var player: Player:
	set(value):
		player = value
		hits = 0
		_other_camera_offset = Vector3.ZERO
		visible = player != null
		process_mode = PROCESS_MODE_INHERIT if visible else PROCESS_MODE_DISABLED
		if player:
			player.scored.connect(_on_scored)
var hits := 0

var _other_camera_offset := Vector3.ZERO

@onready var _crosshair: Control = %Crosshair


func _process(_delta: float) -> void:
	var camera := get_viewport().get_camera_3d()
	var aim := player.aim_point()
	_crosshair.visible = camera and not camera.is_position_behind(aim)
	if _crosshair.visible:
		_crosshair.position = camera.unproject_position(aim) - _crosshair.size / 2.0


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	var area := AREA_KEYS.find((event as InputEventKey).physical_keycode)
	if area >= 0:
		player.travel(area)
	elif event.is_action(&"view"):
		var camera := player.get_node("Head/Camera")
		var offset: Vector3 = camera.offset
		camera.offset = _other_camera_offset
		_other_camera_offset = offset


func _on_scored() -> void:
	hits += 1
	create_tween().tween_property(_crosshair, "modulate", Color.WHITE, HIT_SECONDS).from(HIT_COLOR)
