extends RefCounted
## Suspends each node that has stayed from the first level, while a loaded level has its own copy of
## it. So a HUD or a lobby's script is not run twice when the first level is loaded again.

## The kinds of processing that are switched for one node, and not for its children.
const SWITCHES: Dictionary[StringName, StringName] = {
	&"is_processing": &"set_process",
	&"is_physics_processing": &"set_physics_process",
	&"is_processing_input": &"set_process_input",
	&"is_processing_unhandled_input": &"set_process_unhandled_input",
	&"is_processing_unhandled_key_input": &"set_process_unhandled_key_input",
}

var _undo: Array[Callable] = []
var _handing_over: Array[Callable] = []


## Call it with the root of the first level, before the loaded one enters the tree.
func suspend(first: Node, level: Node, lobby: Node) -> void:
	var is_same_scene := first.scene_file_path == level.scene_file_path
	for node: Node in _stayed(first, lobby):
		var copy := level.get_node_or_null(first.get_path_to(node))
		var is_plain_lobby: bool = node == lobby and lobby.get_script().get_base_script() == null
		if copy and (is_same_scene or _is_alike(node, copy) and not is_plain_lobby):
			var holds_lobby := node == lobby or node.is_ancestor_of(lobby)
			_disconnect(lobby, node, not holds_lobby)
			if holds_lobby:
				_stop_script(node)
			else:
				_replace(node, &"process_mode", Node.PROCESS_MODE_DISABLED)
				_hide(node, copy)


## Once the level is ready: shows each copy as its original was shown. The copies do not hear that
## the game has started, which is when a menu hides.
func hand_over() -> void:
	_run_once(_handing_over)


func resume() -> void:
	_run_once(_undo)


## Skips the steps whose nodes have been freed.
static func _run_once(steps: Array[Callable]) -> void:
	for step: Callable in steps:
		if step.is_valid():
			step.call()
	steps.clear()


## The lobby, the nodes above it, and the children of those.
static func _stayed(node: Node, lobby: Node) -> Array[Node]:
	var nodes: Array[Node] = [node]
	if node == lobby or node.is_ancestor_of(lobby):
		for child: Node in node.get_children():
			nodes.append_array(_stayed(child, lobby))
	return nodes


static func _is_alike(node: Node, copy: Node) -> bool:
	var has_same_script: bool = node.get_script() != null and node.get_script() == copy.get_script()
	return has_same_script or node.scene_file_path and node.scene_file_path == copy.scene_file_path


func _disconnect(lobby: Node, node: Node, with_children: bool) -> void:
	for declared: Dictionary in (lobby.get_script() as Script).get_script_signal_list():
		for connection: Dictionary in lobby.get_signal_connection_list(declared.name):
			var listener := (connection.callable as Callable).get_object() as Node
			if listener and (listener == node or with_children and node.is_ancestor_of(listener)):
				lobby.disconnect(declared.name, connection.callable)
				_undo.append(_reconnect.bind(connection))


func _reconnect(connection: Dictionary) -> void:
	var source: Signal = connection.signal
	if connection.callable.is_valid() and not source.is_connected(connection.callable):
		source.connect(connection.callable, connection.flags)


func _stop_script(node: Node) -> void:
	for getter: StringName in SWITCHES:
		if node.call(getter):
			node.call(SWITCHES[getter], false)
			_undo.append(Callable(node, SWITCHES[getter]).bind(true))


## Hides a node, and those below it that do not follow their parent's visibility.
func _hide(top: Node, copy: Node) -> void:
	for node: Node in [top] + top.find_children("*", "", true, false):
		var is_on_canvas := node.get_parent() is CanvasItem or node.get_parent() is CanvasLayer
		var is_own_screen := node is CanvasLayer or node is CanvasItem and not is_on_canvas
		if is_own_screen or node == top and "visible" in node:
			var twin := copy.get_node_or_null(top.get_path_to(node))
			if twin:
				_handing_over.append(twin.set.bind(&"visible", node.visible))
			_replace(node, &"visible", false)


func _replace(node: Node, property: StringName, value: Variant) -> void:
	_undo.append(node.set.bind(property, node.get(property)))
	node.set(property, value)
