extends "res://run.gd"
## Runs only the tests that talk to the physics server, for the suites with a physics thread.

const FOLDERS: Array[String] = ["mirror", "physics", "queries"]


func _may_match(file: String) -> bool:
	return file.get_base_dir() in FOLDERS and super(file)
