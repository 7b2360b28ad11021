extends "mirror_case.gd"
## A large level is read over many frames, and no result shows how far that has got.

const Network := preload("res://support/network.gd")

const ACROSS := 90
const FAR := Vector3(40, 0, 40)


class Scout:
	extends KinematicCharacterController

	var task: Callable
	var answer: Variant

	func _init() -> void:
		unnetworked_properties = ["task", "answer"]

	func _tick(_input: KCCInput, _delta: float) -> void:
		if task:
			answer = task.call()
			task = Callable()


## Tiles of uneven height that are placed after they have entered the tree. Those with the lowest
## coordinates are read last.
func level(parent: Node = self) -> Node3D:
	time_limit = 120.0
	var tiles := Node3D.new()
	parent.add_child(tiles)
	var shapes: Array[Shape3D] = [
		shape_of(&"BoxShape3D", {"size": Vector3(4, 0, 4) + Vector3.UP * 0.02}),
		shape_of(&"ConcavePolygonShape3D", {"data": square(2.0)}),
	]
	for i: int in ACROSS * ACROSS:
		var tile := Build.with_shape(StaticBody3D.new(), tiles, shapes[i % 2], Vector3.ZERO)
		tile.position = Vector3(i % ACROSS * 4, -0.01 - i % 7 * 0.02, floori(float(i) / ACROSS) * 4)
	return tiles


## Where a runner is in each tick. It is thrown at the ground, and teleports on the way.
func path_of_a_runner() -> PackedVector3Array:
	var path := PackedVector3Array()
	var runner := Scout.new()
	runner.position = Vector3(8, 1, 8)
	runner.kinematic_speed = 40.0
	add_child(runner)
	runner.set_input_direction(Vector3(0.6, 0, 0.8))
	runner.set_dynamic_velocity(Vector3.DOWN * 150.0)
	for tick: int in 12:
		if tick == 3:
			runner.teleport(Vector3(200, 0.5, 8))
			runner.set_dynamic_velocity(Vector3.DOWN * 150.0)
		if tick == 6:
			runner.task = func() -> void:
				runner.teleport(Vector3(100, 0.5, 8))
				runner.set_dynamic_velocity(Vector3.DOWN * 150.0)
		await ticks(1)
		path.append(runner.fixed_data.target_position)
	runner.free()
	return path


## The distances that each kind of query gives, at places that are far from each other.
func answers_of(asker: KinematicCharacterController, row: float) -> Array:
	var ball := PhysicsShapeQueryParameters3D.new()
	ball.shape = SphereShape3D.new()
	ball.transform = placed(Vector3(120, 0.2, row))
	var space := asker.get_tick_space_state()
	var answers := [space.get_rest_info(ball).get("depth")]
	ball.transform = placed(Vector3(160, 3, row))
	ball.motion = Vector3(20, -5, 0)
	answers.append(space.cast_shape(ball).get("distance"))
	answers.append(asker.cast_ray(Vector3(0, 9, row), Vector3(70, -1, row)).get("distance"))
	answers.append(asker.cast_capsule(Vector3(220, 9, row), Vector3.DOWN * 20.0).get("distance"))
	answers.append(asker.overlap_capsule(Vector3(260, -0.3, row)).pop_back())
	return answers


func test_level_is_read_before_any_character_comes() -> void:
	level()
	check(waiting() >= ACROSS * ACROSS, "the new bodies wait")
	await until_built()
	spawn(FAR)
	check_near(height_at(0, 0), 0.0, EXACT, "the first tile")


func test_run_is_the_same_while_the_level_is_being_read() -> void:
	level()
	var early := await path_of_a_runner()
	check(waiting() > 0.0, "the level is still being read")
	await until_built()
	check_eq(early, await path_of_a_runner(), "the path")
	check(early[-1].y > -0.2, "it is on the tiles, at %s" % early[-1])


func test_queries_answer_the_same_while_the_level_is_being_read() -> void:
	level()
	var scout := Scout.new()
	scout.position = FAR * 3.0
	add_child(scout)
	var outside := answers_of(scout, 4.0)
	scout.task = answers_of.bind(scout, 32.0)
	await ticks(1)
	check(waiting() > 0.0, "the level is still being read")
	await until_built()
	check_eq(outside, answers_of(scout, 4.0), "outside a tick")
	check_eq(scout.answer, answers_of(scout, 32.0), "inside a tick")
	check(null not in outside + scout.answer, "every query hit something")


func test_areas_and_exceptions_count_from_the_first_tick() -> void:
	var area := Build.with_box(Area3D.new(), self, Vector3(-1, 0, -1), Vector3.ONE)
	var wall := wall_at(0.5)
	level()
	spawn()
	character.add_collision_exception_with(wall)
	await ticks(1)
	check(area in character.fixed_data.hits, "the area is hit")
	await check_passes(1.0, "the wall that is an exception")


func test_bodies_that_leave_before_they_are_read_are_not_solid() -> void:
	var tiles := level()
	spawn_observer(FAR + Vector3.UP)
	await ticks(1)
	tiles.get_child(0).free()
	tiles.get_child(0).get_child(0).free()
	tiles.get_child(1).reparent(self)
	await until_built()
	check_eq([height_at(0, 0), height_at(4, 0)], [-INF, -INF], "a freed body and a freed shape")
	check_near(height_at(8, 0), -0.04, EXACT, "the one with a new parent")


func test_what_changed_while_there_was_no_character_is_seen_by_the_next() -> void:
	var lift := Build.with_box(AnimatableBody3D.new(), self, -Vector3.ONE, Vector3(1, 0, 1))
	var door := wall_at(30.0)
	spawn()
	await ticks(2)
	character.free()
	await ticks(610)
	lift.position.y += 1.0
	door.get_child(0).disabled = true
	await ticks(2)
	spawn(Vector3.UP)
	check(character.overlap_capsule(Vector3(30, 0, 0)).is_empty(), "the far door is open")
	await ticks(2)
	check_stands_at(1.0, "the lift, whose old move does not carry it")


func test_client_that_is_teleported_while_it_reads_the_level_stays_on_the_ground() -> void:
	var network := Network.new(
		func(machine: Node) -> void:
			Build.box(machine, Vector3(-52, -1, -2), Vector3(-48, 0, 2))
			var properties := {"name": "Player", "input_authority": Network.FIRST_CLIENT}
			Build.character(machine, Vector3(-50, 0, 0), properties)
	)
	add_child(network)
	character = network.join().get_node("Player")
	level(network.server)
	await ticks(90)
	network.server.get_node("Player").teleport(Vector3.ZERO)
	level(network.clients[0])
	var lowest := 0.0
	for i: int in 30:
		await ticks(1)
		lowest = minf(lowest, feet().y)
	check_near(feet(), Vector3.ZERO, TOUCHING, "it has arrived")
	check_near(lowest, 0.0, EXACT, "the lowest that the client had it")
