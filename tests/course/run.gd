extends SceneTree
## Runs the collision course and prints one line a case.
##
## godot --headless --fixed-fps 60 --path tests -s res://course/run.gd -- \
##     [--only=SUBSTRING] [--all-figures] [--character-body]
##
## With --character-body, Godot's CharacterBody3D runs the course in place of the addon.

const Case := preload("case.gd")
const CharacterBodyDriver := preload("character_body_driver.gd")
const Driver := preload("driver.gd")
const EngineLog := preload("res://support/engine_log.gd")
const Level := preload("level.gd")
const Report := preload("res://support/report.gd")

const CASES := "res://course/cases"

var _only := ""
var _all_figures := false
var _driver: GDScript = Driver
var _engine_log := EngineLog.new()
var _report := Report.new()


func _initialize() -> void:
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with("--only="):
			_only = argument.trim_prefix("--only=")
		elif argument == "--all-figures":
			_all_figures = true
		elif argument == "--character-body":
			_driver = CharacterBodyDriver
		else:
			printerr("unknown option ", argument)
			quit(Report.BAD_ARGUMENTS)
			return
	if not ClassDB.class_exists("KinematicCharacterController"):
		printerr("KinematicCharacterController is not loaded")
		quit(1)
		return

	OS.add_logger(_engine_log)
	await physics_frame
	Report.print_features(root.world_3d)
	for file: String in DirAccess.get_files_at(CASES):
		if file.get_extension() == "gd" and (_only.is_empty() or _only in file.get_basename()):
			await _run_case(file.get_basename())
	OS.remove_logger(_engine_log)
	quit(_report.finish())


func _run_case(case_name: String) -> void:
	var script: GDScript = load(CASES.path_join(case_name + ".gd"))
	if script == null or not script.can_instantiate():
		_report.add(false, "%s: the script does not load" % case_name)
		return

	await physics_frame
	_engine_log.take_all()
	# A new physics space keeps each result independent of the cases before it.
	# The viewport still uses the old world while it switches, so that must outlive the switch.
	var old_world := root.world_3d
	root.world_3d = World3D.new()
	old_world = null
	var level := Level.new()
	root.add_child(level)
	var case: Case = script.new()
	await case.execute(level, _driver.new())
	level.free()

	var errors := _engine_log.take_all().filter(
		func(entry: EngineLog.Entry) -> bool: return entry.kind == EngineLog.Kind.ERROR
	)
	if not errors.is_empty():
		case.expect("logged (%s)" % errors[0].headline(), errors.size(), 0, 0, "")
	_report.add(case.passed(), "%s: %s" % [case_name, case.summary(_all_figures)])
