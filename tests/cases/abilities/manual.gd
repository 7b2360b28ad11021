## The code that the pages under docs/ print.

## The first block of GDScript under a heading.
static func code(page: String, heading: String) -> String:
	var path := ProjectSettings.globalize_path("res://").path_join("../docs").path_join(page)
	var section := FileAccess.get_file_as_string(path).get_slice("\n## %s\n" % heading, 1)
	return section.get_slice("\n## ", 0).get_slice("```gdscript\n", 1).get_slice("```", 0)


## The whole script that stands under a heading.
static func whole_script(page: String, heading: String) -> GDScript:
	return compile(code(page, heading))


## Runs a recipe of docs/abilities.md.
static func follow(heading: String, character: KinematicCharacterController, area: Node3D) -> void:
	var header := "static func run(character: KinematicCharacterController, area: Node3D) -> void:\n"
	compile(header + code("abilities.md", heading).indent("\t")).call("run", character, area)


static func compile(source: String) -> GDScript:
	var script := GDScript.new()
	script.source_code = source
	script.reload()
	return script
