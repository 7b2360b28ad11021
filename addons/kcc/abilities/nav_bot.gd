@icon("../icons/nav_bot.svg")
class_name KCCNavBot
extends NavigationAgent3D
## A navigation agent that walks its parent, a character, to the target.
##
## It acts only on the server, and only while the character has no [code]input_authority[/code].
## Clients see the character as they see any other. Set [member target] or
## [member NavigationAgent3D.target_position].

## A node to chase. If empty, the bot goes to [member NavigationAgent3D.target_position].
@export var target: Node3D
## How far the target may move before a new path is found.
@export_range(0.0, 5.0, 0.1, "or_greater", "suffix:m") var repath_distance := 0.5
## How quickly the character turns to face where it is walking. At zero it does not turn.
@export_range(0.0, 1080.0, 1.0, "radians_as_degrees", "suffix:°/s") var turn_speed := TAU

var _is_walking := false

@onready var _character: KinematicCharacterController = get_parent()


func _ready() -> void:
	velocity_computed.connect(_walk)


func _exit_tree() -> void:
	_let_go()


func _physics_process(_delta: float) -> void:
	if not _is_in_charge():
		_let_go()
		return
	if is_instance_valid(target) and target.is_inside_tree():
		var has_moved := target.global_position.distance_to(target_position) > repath_distance
		if has_moved or get_current_navigation_path().is_empty():
			target_position = target.global_position
	var way := get_next_path_position() - _character.global_position
	var wanted := way.slide(_character.up_direction).normalized() * _character.kinematic_speed
	if is_navigation_finished():
		_walk(Vector3.ZERO)
	elif avoidance_enabled:
		velocity = wanted
	else:
		_walk(wanted)


func _walk(walk_velocity: Vector3) -> void:
	if not _is_in_charge() or _character.kinematic_speed == 0.0:
		return
	_character.set_input_direction(walk_velocity / _character.kinematic_speed)
	_is_walking = not walk_velocity.is_zero_approx()
	if _is_walking:
		var facing := -_character.global_basis.z
		var turn := KCCMath.signed_angle(facing, walk_velocity, _character.up_direction)
		var most := turn_speed * get_physics_process_delta_time()
		_character.add_look_rotation(0.0, clampf(turn, -most, most))


# The character keeps its last input direction, so the bot has to clear it when it stops steering.
func _let_go() -> void:
	if _is_walking and _character.has_state_authority():
		_character.set_input_direction(Vector3.ZERO)
	_is_walking = false


func _is_in_charge() -> bool:
	return _character.has_state_authority() and _character.input_authority == 0
