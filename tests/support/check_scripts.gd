extends SceneTree
## Compiles the scripts named after "--", in whichever project Godot was started.

const Report := preload("report.gd")

const UNTYPED_DECLARATION := "debug/gdscript/warnings/untyped_declaration"
const AS_ERROR := 2


func _initialize() -> void:
	var report := Report.new()
	if ProjectSettings.get_setting(UNTYPED_DECLARATION) != AS_ERROR:
		report.add(false, "project.godot must set %s=%d" % [UNTYPED_DECLARATION, AS_ERROR])
	for path: String in OS.get_cmdline_user_args():
		var script: GDScript = load(path)
		report.add(script != null and (script.can_instantiate() or script.is_abstract()), path)
	quit(report.finish())
