## The code that the pages under docs/ print.

## A block of GDScript under a heading of the second or third level: the first, unless
## [param index] counts on to another.
static func code(page: String, heading: String, index := 0) -> String:
	var path := ProjectSettings.globalize_path("res://").path_join("../docs").path_join(page)
	var text := FileAccess.get_file_as_string(path).replace("\n### ", "\n## ")
	var blocks := text.get_slice("\n## %s\n" % heading, 1).get_slice("\n## ", 0).split(
		"```gdscript\n"
	)
	if index + 1 >= blocks.size():
		push_error('%s has no block %d under "%s"' % [page, index, heading])
		return ""
	return blocks[index + 1].get_slice("```", 0)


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
