extends "res://support/test_case.gd"

const Build := preload("res://support/build.gd")

const FOLDER := "res://addons/kcc/script_templates/KinematicCharacterController"


func test_the_script_template_walks_and_jumps() -> void:
	var template := FileAccess.get_file_as_string(FOLDER.path_join("predicted_player.gd"))
	var script := GDScript.new()
	script.source_code = template.replace("_BASE_", FOLDER.get_file())
	check_eq(script.reload(), OK, "it compiles")
	Build.ground(self)
	var character := Build.character(self, Vector3.ZERO, {script = script})
	await ticks(2)
	Input.action_press(&"ui_up")
	Input.action_press(&"ui_accept")
	await ticks(20)
	Input.action_release(&"ui_up")
	Input.action_release(&"ui_accept")
	check(character.position.z < -1.0, "it walks forward")
	check(character.position.y > 0.5, "it jumps")


func test_the_ready_made_players_template_keeps_its_controls() -> void:
	var template := FileAccess.get_file_as_string(FOLDER.path_join("../KCCPlayer/gameplay.gd"))
	var script := GDScript.new()
	script.source_code = template.replace("_BASE_", "KCCPlayer")
	check_eq(script.reload(), OK, "it compiles")
	Build.ground(self)
	var player := Build.character(self, Vector3.ZERO, {script = script})
	await ticks(2)
	Input.action_press(&"move_forward")
	Input.action_press(&"look_left")
	await ticks(20)
	Input.action_release(&"move_forward")
	Input.action_release(&"look_left")
	check(player.position.z < -1.0 and player.data.look_yaw > 0.3, "it walks and looks")
	player.free()
	InputMap.load_from_project_settings()
