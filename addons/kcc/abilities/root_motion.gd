@icon("../icons/root_motion.svg")
class_name KCCRootMotion
extends Node
## Walks and turns its parent, a character, by the root motion of an [AnimationTree].
##
## An animation tree cannot be rolled back, so the motion travels as input: the machine in control
## reads it, and every peer simulates the same numbers. The character's [code]kinematic_speed[/code]
## limits the speed of an animation, and so that of a cheating client. Do not set the direction in
## [code]_gather_input[/code]. Set the tree's parameters instead.

## The tree, or an [AnimationPlayer], with its [code]root_motion_track[/code] set.
@export var animation_tree: AnimationMixer
## The node in whose space the root moves: usually the skeleton. If this is empty, the character is
## used.
@export var model: Node3D

# The physics frame and the process frame in which root motion was last applied. It is Vector2i.MAX
# while no animation is driving the character.
var _stride_frames := Vector2i.MAX

@onready var _character: KinematicCharacterController = get_parent()


func _ready() -> void:
	if animation_tree == null:
		push_error("%s: animation_tree is not set" % get_path())
		return
	animation_tree.mixer_applied.connect(_follow_animation)


# The character keeps its last input direction, and a tree emits no signal when it stops. So the
# direction is cleared once the tree has missed a frame.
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
