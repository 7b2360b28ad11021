@icon("../icons/ghost.svg")
class_name KCCServerGhost
extends MeshInstance3D
## A see-through capsule where the server has its parent, a character, as far as this client knows.
##
## It trails the predicted player by the round trip, and catches up when the player stands still. It
## is only drawn on the client that predicts the character.

const SHADER := preload("server_ghost.gdshader")

## It glides to each new snapshot at this rate a second, which hides the steps between them.
const FOLLOW_SPEED := 40.0
## It fades in over this distance from the player, in metres, and is not drawn inside the player.
const FADE_DISTANCE := 0.25

## Its colour.
@export var color := Color(0.3, 0.95, 1.0)

var _capsule := CapsuleMesh.new()
var _material := ShaderMaterial.new()

@onready var _character := get_parent() as KinematicCharacterController


func _ready() -> void:
	top_level = true
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	_material.shader = SHADER
	material_override = _material
	if _character == null:
		push_error("%s: a KCCServerGhost has to be the child of a character." % name)
		set_process(false)


func _process(delta: float) -> void:
	var is_predicted := _character.has_input_authority() and not _character.has_state_authority()
	var view := _character._get_debug_view(0.0) if is_predicted and visible else {}
	if not view.has("server_position"):
		mesh = null
		return
	if _capsule.radius != _character.radius or _capsule.height != _character.height:
		_capsule.radius = _character.radius
		_capsule.height = maxf(_character.height, 2.0 * _character.radius)
	var lift := _character.up_direction * _capsule.height / 2.0
	var center: Vector3 = view.server_position + lift
	global_position = center.lerp(global_position, exp(-FOLLOW_SPEED * delta)) if mesh else center
	global_basis = _character.global_basis
	mesh = _capsule
	var gap := global_position.distance_to(_character.render_data.target_position + lift)
	_material.set_shader_parameter(&"color", Color(color, minf(gap / FADE_DISTANCE, 1.0)))
