extends "res://support/test_case.gd"
## A mistake that a script repeats is logged once, with the character's name.

const Build := preload("res://support/build.gd")


class Careless:
	extends KinematicCharacterController

	var mistake := ""

	func _gather_input(input: KCCInput) -> void:
		match mistake:
			"the input's look_yaw":
				input.look_yaw = NAN
			"the input's value":
				input.set_value(&"target", self)

	func _tick(_input: KCCInput, _delta: float) -> void:
		match mistake:
			"radius":
				radius = -data.tick
			"friction":
				data.friction = -data.tick
			"the argument of add_external_force":
				add_external_force(Vector3(data.tick, NAN, 0))
			"the argument of cast_ray":
				cast_ray(Vector3.INF, Vector3.ZERO)
			"the argument of add_modifier":
				add_modifier(null)


func test_each_mistake_of_each_character_is_one_error() -> void:
	for title: String in ["Ann", "Bob"]:
		var character := Build.character(self, Vector3.ZERO, {"name": title, "script": Careless})
		for mistake: String in [
			"the input's look_yaw",
			"the input's value",
			"radius",
			"friction",
			"the argument of add_external_force",
			"the argument of cast_ray",
			"the argument of add_modifier",
		]:
			character.mistake = mistake
			await ticks(200)
			expect_error("%s: %s" % [title, mistake])


func test_a_meaningless_project_setting_is_one_error_and_its_default() -> void:
	var bad := {
		"kcc/network/send_rate": "fast",
		"kcc/network/bytes_per_second": 0.5,
		"kcc/network/range": -1.0,
		"kcc/network/max_rewind": NAN,
		"kcc/network/tune_enet": "no",
		"kcc/debug/added_round_trip": Vector2.ONE,
		"kcc/debug/added_loss": 101.0,
	}
	for path: String in bad:
		var default: Variant = ProjectSettings.get_setting(path)
		ProjectSettings.set_setting(path, bad[path])
		await ticks(5)
		ProjectSettings.set_setting(path, default)
		expect_error("the project setting %s must be" % path)
