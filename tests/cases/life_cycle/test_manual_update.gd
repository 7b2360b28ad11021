extends "res://support/test_case.gd"
## A character that its owner updates.

const Build := preload("res://support/build.gd")


func test_it_moves_only_when_told_and_at_that_moment() -> void:
	Build.ground(self)
	var character := Build.character(self, Vector3.ZERO, {"ground_acceleration": INF})
	await ticks(2)
	character.manual_update = true
	character.set_input_direction(Vector3.RIGHT)
	await ticks(5)
	check_eq(character.position, Vector3.ZERO, "left alone")
	for tick: int in range(1, 4):
		character.manual_fixed_update()
		check_near(character.position.x, tick * 0.1, 1e-5, "straight after the call")
		character.manual_fixed_update()
		await ticks(1)
		check_near(character.position.x, tick * 0.1, 1e-5, "a frame has one tick")
	character.manual_update = false
	await ticks(2)
	check_near(character.position.x, 0.5, 1e-5, "automatic again")


func test_it_is_drawn_only_when_told() -> void:
	var character := Build.character(self, Vector3.ZERO, {"manual_update": true})
	await ticks(1)
	character.manual_fixed_update()
	var frame := character.render_data.frame
	await frames(3)
	check_eq(character.render_data.frame, frame, "left alone")
	character.manual_render_update()
	check_eq(character.render_data.frame, Engine.get_process_frames(), "after the call")


func test_misuse_is_an_error() -> void:
	var character := Build.character(self)
	character.manual_fixed_update()
	expect_error("manual_update to be on")
	character.manual_update = true
	await frames(1)
	character.manual_fixed_update()
	expect_error("_physics_process")
