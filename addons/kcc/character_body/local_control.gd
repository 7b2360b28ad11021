## Keeps this machine's mouse, keys and view with its own player.
##
## A script that was written for one player handles input events in every copy of its scene, and
## each copy's camera competes to be the current one.

const GROUP := &"_kcc_local_bodies"
## The metadata that lists the input callbacks which have been switched off on a node.
const MUTED := &"_kcc_muted_input"
const CALLBACKS: Array[String] = [
	"input", "shortcut_input", "unhandled_input", "unhandled_key_input"
]


static func apply(body: KinematicCharacterController, is_local: bool) -> void:
	var nodes: Array[Node] = body.find_children("*", "", true, false)
	nodes.append(body)
	for node: Node in nodes:
		if is_local:
			_unmute(node)
		else:
			_mute(node)
	if is_local:
		body.add_to_group(GROUP)
	elif body.is_in_group(GROUP):
		body.remove_from_group(GROUP)
	_correct_camera(body.get_viewport())


static func _mute(node: Node) -> void:
	for callback: String in CALLBACKS:
		if node.call("is_processing_" + callback):
			node.call("set_process_" + callback, false)
			node.set_meta(MUTED, node.get_meta(MUTED, []) + [callback])


static func _unmute(node: Node) -> void:
	for callback: String in node.get_meta(MUTED, []):
		node.call("set_process_" + callback, true)
	node.set_meta(MUTED, null)


## If the view is through another player's camera, moves it to the same camera of the local one.
static func _correct_camera(viewport: Viewport) -> void:
	var camera := viewport.get_camera_3d()
	var holder: Node = camera
	while holder and holder is not KinematicCharacterController:
		holder = holder.get_parent()
	if holder == null or holder.is_in_group(GROUP):
		return
	for body: Node in viewport.get_tree().get_nodes_in_group(GROUP):
		var own := body.get_node_or_null(holder.get_path_to(camera)) as Camera3D
		if own and own.get_viewport() == viewport:
			own.make_current()
			return
