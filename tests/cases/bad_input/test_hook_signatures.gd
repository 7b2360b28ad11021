extends "res://support/test_case.gd"
## A hook that cannot be called is reported once, and the character goes on.

const Build := preload("res://support/build.gd")


func with_hook(source: String) -> KinematicCharacterController:
	var script := GDScript.new()
	script.source_code = "extends Node3D\n" + source
	script.reload()
	return Build.character(self, Vector3.ZERO, {"script": script})


func test_a_hook_with_too_few_parameters() -> void:
	var character := with_hook("func _tick(_delta: Variant) -> void: pass")
	await ticks(10)
	expect_error("_tick cannot be called: its number of parameters must be 2, but is 1")
	check(character.position.y < 0.0, "it falls")


func test_a_hook_with_too_many_parameters() -> void:
	with_hook("func _gather_input(_input: KCCInput, _delta: float) -> void: pass")
	await ticks(10)
	expect_error("_gather_input cannot be called: its number of parameters must be 1, but is 2")


func test_a_hook_with_a_parameter_of_the_wrong_type() -> void:
	with_hook("func _tick(_input: KCCInput, _delta: Vector3) -> void: pass")
	await ticks(10)
	expect_error("_tick cannot be called: the type of its parameter 2 does not fit")
