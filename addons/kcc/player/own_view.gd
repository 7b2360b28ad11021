extends RefCounted
## Draws only the shadow of a character's meshes while the camera is inside it, as they would fill
## the view.

## The camera counts as inside while it is within this many metres of the capsule.
const MARGIN := 0.3

## The ids of the meshes that are hidden, and how each cast its shadow before.
var _hidden: Dictionary[int, int] = {}
var _is_hiding := false


## Call it in every frame, with the node that is or holds the meshes.
func hide_if_inside(model: Node3D, character: KinematicCharacterController, is_on := true) -> void:
	var should_hide := is_on and _holds_camera(character)
	if should_hide == _is_hiding:
		return
	_is_hiding = should_hide
	if should_hide:
		for mesh: Node in model.find_children("*", "GeometryInstance3D", true, false) + [model]:
			if mesh is GeometryInstance3D:
				_hidden[mesh.get_instance_id()] = mesh.cast_shadow
				mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
	else:
		for id: int in _hidden.keys().filter(is_instance_id_valid):
			instance_from_id(id).cast_shadow = _hidden[id]
		_hidden.clear()


static func _holds_camera(character: KinematicCharacterController) -> bool:
	var camera := character.get_viewport().get_camera_3d()
	if camera == null:
		return false
	var up := character.global_basis.y.normalized()
	var low := character.render_data.target_position + up * character.radius
	var high := low + up * maxf(character.height - 2.0 * character.radius, 0.0)
	var eye := camera.global_position
	var on_axis := Geometry3D.get_closest_point_to_segment(eye, low, high)
	return eye.distance_to(on_axis) < character.radius + MARGIN
