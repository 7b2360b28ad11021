extends "mirror_case.gd"
## Scenes come and go, and each world has its own mirror.


func world_with_floor(height: float) -> SubViewport:
	var viewport := SubViewport.new()
	viewport.own_world_3d = true
	add_child(viewport)
	Build.ground(viewport).position.y += height
	return viewport


func scene_with_floor(height: float) -> PackedScene:
	var level := Node3D.new()
	Build.character(level, Vector3.UP * 3.0, {"name": "Player"})
	Build.ground(level).position.y += height
	for node: Node in level.find_children("*", "", true, false):
		node.owner = level
	var scene := PackedScene.new()
	scene.pack(level)
	level.free()
	return scene


func test_scene_change() -> void:
	for height: float in [2.0, 0.0, 1.0]:
		get_tree().change_scene_to_packed(scene_with_floor(height))
		await ticks(45)
		character = get_tree().current_scene.get_node("Player")
		check_stands_at(height, "the floor of the new scene")


func test_character_outlives_its_level() -> void:
	var level := scene_with_floor(1.0).instantiate()
	level.get_node("Player").free()
	add_child(level)
	spawn(Vector3.UP)
	await ticks(5)
	level.queue_free()
	Build.ground(self)
	await ticks(30)
	check_stands_at(0.0, "the next level")


func test_worlds_do_not_see_each_other() -> void:
	var characters: Array[KinematicCharacterController] = []
	for height: float in [0.0, 1.0, 2.0]:
		characters.append(Build.character(world_with_floor(height), Vector3.UP * 2.5))
	await ticks(45)
	for i: int in 3:
		check_near(characters[i].position, Vector3.UP * i, TOUCHING, "world %d" % i)


func test_character_and_body_move_between_worlds() -> void:
	var high := world_with_floor(2.0)
	var low := world_with_floor(0.0)
	character = Build.character(high, Vector3.UP * 2.0)
	var wall := Build.box(high, Vector3(2, 0, -2), Vector3(3, 6, 2))
	await ticks(5)
	character.reparent(low)
	await ticks(40)
	check_stands_at(0.0, "the other world's floor")
	check_eq(wall_ahead(), INF, "the wall stayed behind")
	wall.reparent(low)
	await check_stopped_at(2.0, "the wall followed")


func test_split_screen_shares_one_world() -> void:
	Build.ground(self)
	var viewport := SubViewport.new()
	add_child(viewport)
	Build.character(viewport, Vector3(2, 0, 0))
	spawn()
	await check_stopped_at(2.0 - RADIUS, "the character in the other viewport")
