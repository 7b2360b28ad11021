extends RefCounted
## The level that a lobby starts in: the 3D nodes of its scene, other than the lobby's own branch.
##
## They are kept out of the tree while another level is played, because the next game starts in them
## again, and because the scene's scripts may still refer to them.

var _root: Node
var _nodes: Array[Node] = []


## Whether a node was made by `spawn_predicted`, and so is no part of a scene.
static func is_spawned_entity(node: Node) -> bool:
	return node is KCCEntity and node.owner == null and (node as KCCEntity).top_level


static func root_of(lobby: Node) -> Node:
	return lobby.owner if lobby.owner else lobby.get_parent()


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		for node: Variant in _nodes:
			if is_instance_valid(node):
				node.free()


## Takes the level out of the tree, unless that has been done.
func take_out(lobby: Node) -> void:
	if _root:
		return
	_root = root_of(lobby)
	for node: Node in _root.get_children():
		var is_scenery := (
			(node is Node3D or node is WorldEnvironment) and not is_spawned_entity(node)
		)
		if is_scenery and node != lobby and not node.is_ancestor_of(lobby):
			_nodes.append(node)
			_root.remove_child(node)


## Returns the level to the tree, and whether it was out.
func put_back() -> bool:
	if _root == null:
		return false
	for node: Variant in _nodes:
		if is_instance_valid(node):
			_root.add_child(node)
	_nodes.clear()
	_root = null
	return true
