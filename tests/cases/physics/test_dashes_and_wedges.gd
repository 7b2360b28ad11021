extends "res://cases/mirror/mirror_case.gd"
## Dashing at another character, and spawning between colliders that push into each other.


func gap_after_dash(distance: float, at_character: bool, mode: int) -> float:
	var level := Node3D.new()
	add_child(level)
	Build.ground(level)
	if at_character:
		Build.character(level, Vector3(distance, 0, 0))
	else:
		var post := shape_of(&"CapsuleShape3D", {"radius": RADIUS, "height": 1.8})
		Build.with_shape(StaticBody3D.new(), level, post, Vector3(distance, 0.9, 0))
	character = Build.character(level, Vector3.ZERO, {"ccd_mode": mode})
	await ticks(1)
	character.add_external_velocity(Vector3(15, 0, 0))
	await ticks(60)
	var gap := distance - 2.0 * RADIUS - feet().x
	level.free()
	return gap


func distance_walked_from_planks(leans: Array[float], mode: int) -> float:
	var level := Node3D.new()
	add_child(level)
	Build.ground(level)
	for lean: float in leans:
		var plank := StaticBody3D.new()
		plank.rotation_degrees.z = lean
		Build.with_box(plank, level, Vector3(-1, -0.1, -1), Vector3(1, 0.1, 1))
	character = Build.character(level, Vector3.ZERO, {"radius": 0.3, "ccd_mode": mode})
	await ticks(30)
	character.set_input_direction(Vector3.LEFT)
	await ticks(60)
	var walked := feet().length()
	level.free()
	return walked


func test_a_dash_ends_touching_a_character_as_it_does_a_post() -> void:
	for mode: int in 2:
		for step: int in 10:
			var distance := 1.2 + step * 0.04
			check_near(await gap_after_dash(distance, false, mode), 0.0, 0.003, "a post")
			check_near(await gap_after_dash(distance, true, mode), 0.0, 0.003, "a character")


func test_spawned_in_crossed_planks_it_walks_away() -> void:
	for mode: int in 2:
		check(await distance_walked_from_planks([75.0], mode) > 2.0, "one plank")
		check(await distance_walked_from_planks([75.0, -75.0], mode) > 2.0, "two planks")
