extends MeshInstance3D
## A placeholder for a character's model: a capsule of its size, with a visor that shows where it
## looks. It hides itself if the character has a [KCCModel].

const OwnView := preload("own_view.gd")

## The mesh is hidden while the camera is within this many metres of it, as it would fill the view.
const HIDING_DISTANCE := OwnView.MARGIN
## How quickly the mesh follows a change of height, in metres a second.
const RESIZE_SPEED := 8.0
## The visor tilts by this fraction of the look's pitch, which keeps it on the front of the head.
const VISOR_TILT := 0.5

## The colour of a character that no client controls. A client's character gets the same colour with
## a different hue.
@export var color := Color(0.2, 0.55, 0.95)

var _capsule := CapsuleMesh.new()
var _paint := StandardMaterial3D.new()
var _own_view := OwnView.new()

@onready var _character: KinematicCharacterController = get_parent()
@onready var _neck: Node3D = $Neck
@onready var _drawn_radius := (mesh as CapsuleMesh).radius


func _ready() -> void:
	_capsule.radial_segments = 32
	_paint.roughness = 0.45
	mesh = _capsule
	material_override = _paint
	_resize(_character.height)
	if _character.get_children().any(func(child: Node) -> bool: return child is KCCModel):
		hide()
		set_process(false)


func _process(delta: float) -> void:
	if not is_equal_approx(_capsule.height, _height()) or not _has_radius():
		_resize(move_toward(_capsule.height, _height(), RESIZE_SPEED * delta))
	_neck.rotation.x = _character.render_data.look_pitch * VISOR_TILT
	var tint := _color_of(_character.input_authority)
	if _paint.albedo_color != tint:
		_paint.albedo_color = tint
	_own_view.hide_if_inside(self, _character)


func _height() -> float:
	return maxf(_character.height, 2.0 * _character.radius)


func _has_radius() -> bool:
	return is_equal_approx(_capsule.radius, _character.radius)


func _resize(height: float) -> void:
	_capsule.radius = _character.radius
	_capsule.height = maxf(height, 2.0 * _character.radius)
	position.y = _capsule.height / 2.0
	_neck.position.y = _capsule.height / 2.0 - _capsule.radius
	_neck.scale = Vector3.ONE * _capsule.radius / _drawn_radius


func _color_of(peer: int) -> Color:
	if peer <= MultiplayerPeer.TARGET_PEER_SERVER:
		return color
	# The hue is at least a sixth of the colour wheel from the host's, so that no client looks like
	# the host.
	var shift := remap(hash(peer) % 256, 0.0, 256.0, 1.0 / 6.0, 5.0 / 6.0)
	return Color.from_hsv(fposmod(color.h + shift, 1.0), color.s, color.v)
