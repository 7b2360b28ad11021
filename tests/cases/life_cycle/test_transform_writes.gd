extends "res://support/test_case.gd"
## A script that writes the position has teleported the character, and one that writes the rotation
## has turned it.

const Build := preload("res://support/build.gd")


func test_writing_the_position_teleports() -> void:
	Build.ground(self)
	Build.box(self, Vector3(1, 0, -5), Vector3(2, 3, 5))
	var character := Build.character(self)
	var teleports := []
	character.teleported.connect(teleports.append.bind(true))
	await ticks(2)
	character.position = Vector3(4, 0, 0)
	await ticks(1)
	check_eq(character.fixed_data.target_position, Vector3(4, 0, 0), "from a physics frame")
	await frames(1)
	character.global_position = Vector3(-4, 0, 0)
	await ticks(1)
	check_eq(character.position, Vector3(-4, 0, 0), "it does not flick back before the tick")
	await ticks(1)
	check_eq(character.fixed_data.target_position, Vector3(-4, 0, 0), "from a process frame")
	check_eq(teleports.size(), 2, "teleports")


func test_writing_the_rotation_turns_and_loses_nothing() -> void:
	Build.ground(self)
	var character := Build.character(self, Vector3.ZERO, {"rotation": Vector3(0, 0.5, 0)})
	await ticks(2)
	check_near(character.fixed_data.look_yaw, 0.5, 1e-5, "the scene's rotation")
	character.set_input_direction(Vector3.RIGHT)
	for frame: int in 10:
		await frames(1)
		character.rotate_y(0.05)
		await ticks(1)
		character.rotate_y(0.05)
	await ticks(1)
	check_near(character.fixed_data.look_yaw, 1.5, 1e-4, "every turn counts")
	check(not character.fixed_data.has_teleported, "a turn is no teleport")
	character.look_at(character.position + Vector3.RIGHT)
	await ticks(1)
	check_near(character.fixed_data.look_direction, Vector3.RIGHT, 1e-4, "look_at")


func test_a_parent_places_a_new_character_and_does_not_drag_a_running_one() -> void:
	Build.ground(self)
	var holder := Node3D.new()
	add_child(holder)
	var character := Build.character(holder)
	holder.position = Vector3(7, 0, 0)
	await ticks(2)
	check_near(character.fixed_data.target_position, Vector3(7, 0, 0), 1e-5, "placed")
	holder.position = Vector3(0, 3, 9)
	await ticks(2)
	check_near(character.global_position, Vector3(7, 0, 0), 1e-5, "it stays in the world")
