extends RefCounted
## The level that a lobby starts in: the 3D nodes of its scene, other than the lobby, its children
## and the nodes above it.
##
## They are kept out of the tree while another level is played, because the next game starts in them
## again, and because the scene's scripts may still refer to them.

var _root: Node
var _nodes: Array[Node] = []
var _parents: Array[Node] = []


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
	_take_out_children(_root, lobby)


## Returns the level to the tree, and whether it was out.
func put_back() -> bool:
	if _root == null:
		return false
	for i: int in _nodes.size():
		if is_instance_valid(_nodes[i]):
			_parents[i].add_child(_nodes[i])
	_nodes.clear()
	_parents.clear()
	_root = null
	return true


func _take_out_children(parent: Node, lobby: Node) -> void:
	for node: Node in parent.get_children():
		var is_scenery := node is Node3D or node is WorldEnvironment
		if node.is_ancestor_of(lobby):
			_take_out_children(node, lobby)
		elif is_scenery and node != lobby and not is_spawned_entity(node):
			_nodes.append(node)
			_parents.append(parent)
			parent.remove_child(node)
