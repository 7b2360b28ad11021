## The code that the pages under docs/ print.

## A block of GDScript under a heading of the second or third level: the first, unless
## [param index] counts on to another. A block in a list loses the list's indentation.
static func code(page: String, heading: String, index := 0) -> String:
	var path := ProjectSettings.globalize_path("res://").path_join("../docs").path_join(page)
	var text := FileAccess.get_file_as_string(path).replace("\n### ", "\n## ")
	var blocks := text.get_slice("\n## %s\n" % heading, 1).get_slice("\n## ", 0).split(
		"```gdscript\n"
	)
	if index + 1 >= blocks.size():
		push_error('%s has no block %d under "%s"' % [page, index, heading])
		return ""
	var indentation := blocks[index].substr(blocks[index].rfind("\n") + 1)
	var block := "\n" + blocks[index + 1].get_slice("```", 0)
	return block.replace("\n" + indentation, "\n").substr(1)


## A whole script that stands under a heading.
static func whole_script(page: String, heading: String, index := 0) -> GDScript:
	return compile(code(page, heading, index))


## Runs a recipe of docs/abilities.md.
static func follow(heading: String, character: KinematicCharacterController, area: Node3D) -> void:
	var header := "static func run(character: KinematicCharacterController, area: Node3D) -> void:\n"
	compile(header + code("abilities.md", heading).indent("\t")).call("run", character, area)


static func compile(source: String) -> GDScript:
	var script := GDScript.new()
	script.source_code = source
	script.reload()
	return script


## Packs a node with its descendants, and frees it. For as long as the scene is referred to, loading
## [param path] finds it, as if the reader had saved it there.
static func scene(root: Node, path: String) -> PackedScene:
	_own_children(root, root)
	var packed := PackedScene.new()
	packed.pack(root)
	root.free()
	packed.take_over_path(path)
	return packed


# Unlike find_children, this leaves out internal nodes, as the editor does.
static func _own_children(parent: Node, root: Node) -> void:
	for child: Node in parent.get_children():
		if child.owner == null:
			child.owner = root
		_own_children(child, root)
