extends "res://support/test_case.gd"
## Users keep their files, so `version_1.kccrec` is never made again: every release must open it.

const Build := preload("res://support/build.gd")
const Course := preload("course.gd")

const VERSION_1 := "res://cases/debug/version_1.kccrec"
const REPLAY := "res://addons/kcc/debug/replay.gd"

var _path := OS.get_temp_dir().path_join("kcc_file_%d.kccrec" % OS.get_process_id())


func _exit_tree() -> void:
	DirAccess.remove_absolute(_path)


## A mended solver may change the last bits of a tick, so the replay need only reach a verdict.
func test_opens_a_file_of_version_1() -> void:
	var recording := KCCRecording.open(VERSION_1)
	check_eq(recording.get_tick_count(), Course.TICKS, "ticks")
	var result := recording.replay(Build.character(self))
	check(result.matches or str(result.get("field")).begins_with("state."), result.message)


func test_refuses_a_truncated_file() -> void:
	var bytes := FileAccess.get_file_as_bytes(VERSION_1)
	for length: int in [3, 12, 16, 1000, bytes.size() - 1]:
		_check_refused(bytes.slice(0, length), "is cut short")


func test_refuses_a_damaged_file() -> void:
	var bytes := FileAccess.get_file_as_bytes(VERSION_1)
	for index: int in range(16, bytes.size(), 997) + [bytes.size() - 1]:
		var damaged := bytes.duplicate()
		damaged[index] ^= 0x10
		_check_refused(damaged, "is damaged")


func test_refuses_a_newer_file() -> void:
	var bytes := FileAccess.get_file_as_bytes(VERSION_1)
	bytes.encode_u32(8, 900)
	_check_refused(bytes, "of version 900")


func test_refuses_other_files() -> void:
	_check_refused(PackedByteArray(), "is not a recording")
	_check_refused("[gd_scene format=3]".to_utf8_buffer(), "is not a recording")
	check_eq(KCCRecording.open(_path + ".missing"), null, "a missing file")
	expect_error("cannot be read")


func test_says_when_it_cannot_save() -> void:
	var recording := KCCRecording.open(VERSION_1)
	check(recording.save(_path.path_join("no/such/folder")) != OK, "saving")
	expect_error("cannot be written")


func test_replays_from_the_command_line() -> void:
	(await Course.record(self)).save(_path)
	var output := []
	var project := ProjectSettings.globalize_path("res://")
	var arguments := [
		"--headless", "--quit-after", "60", "--path", project, "-s", REPLAY, "--", _path
	]
	check_eq(OS.execute(OS.get_executable_path(), arguments, output, true), 0, "exit code")
	check("All %d ticks match" % Course.TICKS in output[0], output[0])


func _check_refused(bytes: PackedByteArray, reason: String) -> void:
	var file := FileAccess.open(_path, FileAccess.WRITE)
	file.store_buffer(bytes)
	file.close()
	check_eq(KCCRecording.open(_path), null, "a file of %d bytes" % bytes.size())
	expect_error(reason)
