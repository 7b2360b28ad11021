extends SceneTree
## Replays a recording from the command line. It exits with 0 if every tick gives the recorded bits,
## with 1 if one does not, and with 2 if it could not run.
##
## [codeblock lang=text]
## godot --headless -s res://addons/kcc/debug/replay.gd -- FILE [SCENE [CHARACTER]]
## [/codeblock]
##
## The colliders come from the file, and scripts and processors from SCENE. CHARACTER is a node path
## within that scene, and defaults to its first character.

enum Exit { MATCHES, DIFFERS, FAILED }


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	# The root is not in the tree before the first frame.
	await process_frame
	quit(_replay(arguments))


func _replay(arguments: PackedStringArray) -> Exit:
	if arguments.is_empty() or arguments.size() > 3:
		printerr("Usage: godot --headless -s %s -- FILE [SCENE [CHARACTER]]" % _script_path())
		return Exit.FAILED
	var recording := KCCRecording.open(arguments[0])
	var character := _make_character(arguments.slice(1)) if recording else null
	if character == null:
		return Exit.FAILED
	var result := recording.replay(character)
	print(result.message)
	if result.matches:
		return Exit.MATCHES
	return Exit.DIFFERS if result.has("tick") else Exit.FAILED


func _make_character(where: PackedStringArray) -> KinematicCharacterController:
	if where.is_empty():
		var plain := KinematicCharacterController.new()
		root.add_child(plain)
		return plain
	var packed := load(where[0]) as PackedScene if ResourceLoader.exists(where[0]) else null
	if packed == null:
		printerr("%s is not a scene." % where[0])
		return null
	var scene := packed.instantiate()
	root.add_child(scene)
	var found: Node = scene
	if where.size() > 1:
		found = scene.get_node_or_null(where[1])
	elif scene is not KinematicCharacterController:
		found = scene.find_children("*", "KinematicCharacterController", true, false).pop_front()
	if found is not KinematicCharacterController:
		printerr("There is no character in %s." % " at ".join(where))
	return found as KinematicCharacterController


func _script_path() -> String:
	return (get_script() as Script).resource_path
