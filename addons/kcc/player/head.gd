extends Node3D
## Stays at its character's eye level, tilts with the look, and makes its camera current on the
## machine that controls the character.

## How far the eyes are below the top of the capsule.
@export_range(0.0, 1.0, 0.01, "suffix:m") var eye_depth := 0.2
## How quickly the eyes follow a change of height, such as a crouch.
@export_range(1.0, 60.0, 0.1, "suffix:/s") var follow_speed := 20.0

var _has_view := false

@onready var _character: KinematicCharacterController = get_parent()
@onready var _camera: Camera3D = $Camera


func _ready() -> void:
	position.y = _character.height - eye_depth


func _process(delta: float) -> void:
	position.y = lerpf(_character.height - eye_depth, position.y, exp(-follow_speed * delta))
	rotation.x = _character.render_data.look_pitch
	if _character.is_locally_controlled():
		# This is done only once, so that the game can switch to a camera of its own.
		if not _has_view:
			_camera.make_current()
		_has_view = true
	else:
		# When no camera is current, Godot picks any that it finds, even another player's.
		if _camera.current:
			_camera.clear_current(_has_view)
		_has_view = false
