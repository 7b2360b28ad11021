extends "mirror_case.gd"
## Many static bodies are moved by one offset, as a floating origin moves them.

const Chunks := preload("terrains/chunks.gd")


## A square of tiles that are 4 m wide, from a corner on.
func island(across: int, corner := Vector3.ZERO) -> Node3D:
	time_limit = 120.0
	var tiles := Node3D.new()
	var shape := shape_of(&"BoxShape3D", {"size": Vector3(4, 1, 4)})
	for i: int in across * across:
		var at := corner + Vector3(i % across * 4, -0.5, floori(float(i) / across) * 4)
		Build.with_shape(StaticBody3D.new(), tiles, shape, at)
	add_child(tiles)
	return tiles


## Moves some nodes and the walking character by each offset in turn.
func check_walks_through(nodes: Array, offsets: Array[Vector3], title: String) -> void:
	await until_built()
	character.set_input_direction(Vector3(0.6, 0, 0.8))
	var airborne := 0
	for offset: Vector3 in offsets:
		var expected := feet() + offset
		for node: Node3D in nodes + [character]:
			node.position += offset
		for i: int in 40:
			await ticks(1)
			airborne += int(not character.fixed_data.is_grounded)
		check_near(feet(), expected + Vector3(2.4, 0, 3.2), 0.5, "%s, by %s" % [title, offset])
	check_eq(airborne, 0, title + ": ticks in the air")


func test_walker_keeps_its_ground_at_any_level_size() -> void:
	for across: int in [8, 20, 100]:
		var tiles := island(across)
		spawn()
		var offsets: Array[Vector3] = [Vector3(-1000, 0, 0), Vector3(0, 50, 0), Vector3(-10, 0, -6)]
		await check_walks_through([tiles], offsets, "%d across" % across)
		tiles.free()
		character.free()


func test_bodies_may_be_moved_one_by_one() -> void:
	var tiles := island(40)
	spawn()
	await check_walks_through(tiles.get_children(), [Vector3(300, -20, 7)], "each tile")


func test_small_part_of_a_large_level_is_moved() -> void:
	island(70, Vector3.DOWN * 100.0)
	var tiles := island(8)
	spawn()
	await check_walks_through([tiles], [Vector3(900, 0, 0), Vector3(0, 30, 0)], "an island")


func test_chunks_on_the_server_are_moved() -> void:
	var land := Chunks.new()
	add_child(land)
	for i: int in 400:
		land.add_chunk(Vector3(i % 20, 0, floori(i / 20.0)) * 4.0, 4.0)
	spawn()
	await check_walks_through([land], [Vector3(-1000, 0, 0), Vector3(0, 9, 0)], "chunks")


func test_level_is_there_in_that_tick_wherever_the_character_is() -> void:
	var tiles := island(60)
	spawn()
	await until_built()
	tiles.position = Vector3(5000, 7, 0)
	character.teleport(tiles.position + Vector3(200, 0, 200))
	character.set_dynamic_velocity(Vector3.DOWN * 100.0)
	await ticks(1)
	check_stands_at(7.0, "a far corner")
	check_eq(character.overlap_capsule(Vector3(5100, 6.5, 8)).size(), 1, "where no one is")
	check_eq(character.overlap_capsule(Vector3(100, -0.5, 8)).size(), 0, "where it was")
