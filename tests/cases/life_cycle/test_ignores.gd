extends "res://cases/network/match_case.gd"
## An ignore follows its collider, and goes when that goes.


func wall(parent: Node, title: String, x := 2.0) -> StaticBody3D:
	return Build.box(parent, Vector3(x, 0, -5), Vector3(x + 1, 3, 5), title)


func walk_right(character: KinematicCharacterController) -> float:
	character.set_input_direction(Vector3.RIGHT)
	await ticks(60)
	return character.fixed_data.target_position.x


func test_freed_bullets_give_their_networked_places_back() -> void:
	await start({}, wall.bind("Wall"))
	for shot: int in 200:
		var bullet := wall(network.server, "Bullet%d" % shot, 50.0)
		on_server.set_ignore_collider(bullet)
		await ticks(2)
		bullet.queue_free()
	on_server.set_ignore_collider(network.server.get_node("Wall"))
	await ticks(60)
	corrections.clear()
	check(await walk_right(on_client) > 5.0, "it passes the wall")
	check_eq(corrections, [] as Array[Vector3], "corrections")
	check_eq(on_server.fixed_data.ignores, [network.server.get_node("Wall")], "the ignores")


func test_a_namesake_of_a_freed_collider_is_solid() -> void:
	Build.ground(self)
	for lifetime: int in [0, 3]:
		var character := Build.character(self)
		var first := wall(self, "Wall")
		character.set_ignore_collider(first)
		await ticks(lifetime)
		first.free()
		var second := wall(self, "Wall")
		check(await walk_right(character) < 2.0, "blocked, after %d ticks" % lifetime)
		character.set_ignore_collider(second)
		check(await walk_right(character) > 3.0, "until that one is ignored too")
		second.free()
		character.free()


func test_an_ignore_follows_a_rename_and_a_stay_in_a_pool() -> void:
	Build.ground(self)
	var character := Build.character(self)
	var ignored := wall(self, "Wall")
	character.set_ignore_collider(ignored)
	await ticks(2)
	remove_child(ignored)
	await ticks(2)
	check_eq(character.fixed_data.ignores, [], "while it is out of the tree")
	add_child(ignored)
	await ticks(2)
	ignored.name = "Renamed"
	wall(self, "Wall", 4.0)
	check_near(await walk_right(character), 3.65, 0.01, "through the first wall, up to the second")


func test_there_is_a_limit() -> void:
	var character := Build.character(self)
	for index: int in 1025:
		var node := Node.new()
		add_child(node)
		character.set_ignore_collider(node)
		await ticks(int(index % 500 == 0))
	expect_error("at most 1024 colliders")
