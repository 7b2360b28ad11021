extends SceneTree
## Runs the test_* methods of every res://cases/**/test_*.gd and prints one line for each.
##
## godot --headless --fixed-fps 60 --path tests -s res://run.gd -- [--only=SUBSTRING]
##
## The substring is looked for in names such as "settings/test_radius.gd::test_refuses_nan".

const EngineLog := preload("res://support/engine_log.gd")
const Progress := preload("res://support/progress.gd")
const Report := preload("res://support/report.gd")
const TestCase := preload("res://support/test_case.gd")

const CASES := "res://cases"

var _only := ""
var _engine_log := EngineLog.new()
var _report := Report.new()


func _initialize() -> void:
	for argument: String in OS.get_cmdline_user_args():
		if not argument.begins_with("--only="):
			printerr("unknown option ", argument)
			quit(Report.BAD_ARGUMENTS)
			return
		_only = argument.trim_prefix("--only=")

	OS.add_logger(_engine_log)
	await physics_frame
	Report.print_features(root.world_3d)
	for file: String in _find_files(""):
		if _may_match(file):
			await _run_file(file)
	OS.remove_logger(_engine_log)
	quit(_report.finish())


func _find_files(folder: String) -> PackedStringArray:
	var files := PackedStringArray()
	for file: String in DirAccess.get_files_at(CASES.path_join(folder)):
		if file.match("test_*.gd"):
			files.append(folder.path_join(file))
	for child: String in DirAccess.get_directories_at(CASES.path_join(folder)):
		files.append_array(_find_files(folder.path_join(child)))
	return files


# Judges by the text, so that a broken file fails only the runs that ask for it.
func _may_match(file: String) -> bool:
	if _matches(file) or _only.contains(file.get_file()):
		return true
	var method := _only.get_slice("::", _only.get_slice_count("::") - 1)
	return (
		method.is_empty() or FileAccess.get_file_as_string(CASES.path_join(file)).contains(method)
	)


func _matches(title: String) -> bool:
	return _only.is_empty() or title.contains(_only)


func _run_file(file: String) -> void:
	var script: GDScript = load(CASES.path_join(file))
	var problems := _unexpected_entries()
	if script == null or not script.can_instantiate():
		problems.append("does not load")
	elif not _extends_test_case(script):
		problems.append("does not extend res://support/test_case.gd")
	elif _test_methods(script).is_empty():
		problems.append("has no test_* method")
	if not problems.is_empty():
		_record(file, problems)
		return
	for method: String in _test_methods(script):
		var title := "%s::%s" % [file, method]
		if _matches(title):
			_record(title, await _run_test(script, method))


func _extends_test_case(script: Script) -> bool:
	return script != null and (script == TestCase or _extends_test_case(script.get_base_script()))


func _test_methods(script: GDScript) -> PackedStringArray:
	var methods := PackedStringArray()
	for method: Dictionary in script.get_script_method_list():
		if method["name"].begins_with("test_") and method["name"] not in methods:
			methods.append(method["name"])
	return methods


func _run_test(script: GDScript, method: String) -> PackedStringArray:
	await physics_frame
	# The viewport still uses the old world while it switches, so that must outlive the switch.
	var old_world := root.world_3d
	root.world_3d = World3D.new()
	old_world = null

	var bystanders := root.get_children()
	var test: TestCase = script.new()
	root.add_child(test)
	var failures := await _watch(test, method)
	for child: Node in root.get_children():
		if child not in bystanders:
			child.queue_free()
	# Errors from freeing, and from the tick after it, belong to this test too.
	await physics_frame
	await process_frame
	return failures + _unexpected_entries()


func _watch(test: TestCase, method: String) -> PackedStringArray:
	var progress := Progress.new()
	var began := Time.get_ticks_msec()
	test.run_test_method(method, progress, _engine_log)
	var waiting := true
	while waiting:
		await process_frame
		waiting = not progress.finished
		if not is_instance_valid(test):
			return progress.failures + PackedStringArray(["was freed before the runner was done"])
		if Time.get_ticks_msec() - began > test.time_limit * 1000.0:
			return progress.failures + PackedStringArray(["ran over %s s" % test.time_limit])
	return progress.failures if progress.checks > 0 else PackedStringArray(["made no check"])


func _unexpected_entries() -> PackedStringArray:
	var headlines := PackedStringArray()
	for entry: EngineLog.Entry in _engine_log.take_all():
		var headline := "unexpected " + entry.headline()
		if headline not in headlines:
			headlines.append(headline)
	return headlines


func _record(title: String, failures: PackedStringArray) -> void:
	_report.add(failures.is_empty(), "\n    ".join(PackedStringArray([title]) + failures))
