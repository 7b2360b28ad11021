extends "res://support/test_case.gd"
## A child that does not move with the character keeps Godot's physics interpolation.

const Build := preload("res://support/build.gd")


func _enter_tree() -> void:
	get_tree().physics_interpolation = true


func _exit_tree() -> void:
	get_tree().physics_interpolation = false


func add(parent: Node, child: Node) -> Node:
	parent.add_child(child)
	return child


func test_a_top_level_camera_is_interpolated_as_under_a_character_body() -> void:
	for player: Node3D in [CharacterBody3D.new(), KinematicCharacterController.new()]:
		var camera: Camera3D = add(add(player, Node3D.new()), Camera3D.new())
		camera.top_level = true
		var loose: Node3D = add(add(player, Node.new()), Node3D.new())
		add_child(player)
		await ticks(1)
		check(camera.is_physics_interpolated(), "a top-level camera under " + player.get_class())
		check(loose.is_physics_interpolated(), "a node under a plain Node")


func test_it_follows_top_level_and_leaves_a_chosen_mode_alone() -> void:
	var player := Build.character(self)
	var camera: Camera3D = add(player, Camera3D.new())
	var chosen: Camera3D = add(player, Camera3D.new())
	chosen.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	for is_top_level: bool in [false, true, false]:
		camera.top_level = is_top_level
		chosen.top_level = is_top_level
		await ticks(2)
		check_eq(camera.is_physics_interpolated(), is_top_level, "the camera")
		check(not chosen.is_physics_interpolated(), "the one that was switched off")
