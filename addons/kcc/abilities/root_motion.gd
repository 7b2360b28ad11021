@icon("../icons/root_motion.svg")
class_name KCCRootMotion
extends Node
## Walks and turns its parent, a character, by the root motion of an [AnimationTree].
##
## An animation tree cannot be rolled back, so the motion travels as input: the machine in control
## reads it, and every peer simulates the same numbers. The character's
## [code]kinematic_speed[/code] is the most that an animation, or a cheat, can reach. Leave the
## direction alone in [code]_gather_input[/code], and steer the tree instead.

## The tree, or an [AnimationPlayer], with its [code]root_motion_track[/code] set.
@export var animation_tree: AnimationMixer
## The node in whose space the root moves: usually the skeleton. If empty, the character.
@export var model: Node3D

# The physics frame and the process frame of the last stride, while the character follows it.
var _stride_frames := Vector2i.MAX

@onready var _character: KinematicCharacterController = get_parent()


func _ready() -> void:
	if animation_tree == null:
		push_error("%s: animation_tree is not set" % get_path())
		return
	animation_tree.mixer_applied.connect(_follow_animation)


# An input direction holds until it is changed, and a tree that has stopped says nothing.
func _physics_process(_delta: float) -> void:
	var now := _frames()
	if now.x - 1 > _stride_frames.x and now.y - 1 > _stride_frames.y:
		_stride_frames = Vector2i.MAX
		if _character.is_locally_controlled():
			_character.set_input_direction(Vector3.ZERO)


func _frames() -> Vector2i:
	return Vector2i(Engine.get_physics_frames(), Engine.get_process_frames())


func _follow_animation() -> void:
	var is_physics := Engine.is_in_physics_frame()
	var delta := get_physics_process_delta_time() if is_physics else get_process_delta_time()
	var full_stride := _character.kinematic_speed * delta
	if full_stride == 0.0 or not _character.is_locally_controlled():
		return
	_stride_frames = _frames()
	var stride := animation_tree.get_root_motion_position()
	if not animation_tree.root_motion_local:
		stride = animation_tree.get_root_motion_rotation_accumulator().inverse() * stride
	var space := model.global_basis if model != null else _character.global_basis
	_character.set_input_direction(space * stride / full_stride)
	_character.add_look_rotation(0.0, animation_tree.get_root_motion_rotation().get_euler().y)
