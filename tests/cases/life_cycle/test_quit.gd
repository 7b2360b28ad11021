extends "res://support/test_case.gd"
## The addon keeps nothing of a game's past the scene tree, as scripts cannot run for long after it.


func test_a_scripted_peer_is_freed_with_the_tree() -> void:
	var arguments := ["--headless", "--path", ProjectSettings.globalize_path("res://")]
	var output := []
	arguments += ["-s", "res://cases/life_cycle/quit_online.gd"]
	check_eq(OS.execute(OS.get_executable_path(), arguments, output, true), 0, "exit code")
	check("the peer is freed in time" in output[0], "what it printed: " + output[0])
	check("ERROR" not in output[0], "it logs no error: " + output[0])
