extends "res://cases/mirror/mirror_case.gd"
## Characters as each other's obstacles, and as the engine sees them.


func engine_ray(with_areas := false) -> Dictionary:
	var query := PhysicsRayQueryParameters3D.create(Vector3(-9, 1, 0), Vector3(9, 1, 0))
	query.collide_with_areas = with_areas
	return character.get_world_3d().direct_space_state.intersect_ray(query)


## Walks two characters into each other, spawned in this order, and returns where they end.
func meet(sides: Array[float]) -> Dictionary[float, Vector3]:
	var walkers: Dictionary[float, KinematicCharacterController] = {}
	var places: Dictionary[float, Vector3] = {}
	for side: float in sides:
		walkers[side] = Build.character(self, Vector3(side, 0, 0))
		walkers[side].set_input_direction(Vector3.LEFT * signf(side))
	await ticks(40)
	for side: float in sides:
		places[side] = walkers[side].position
	for i: int in 20:
		await ticks(1)
		for side: float in sides:
			check_near(walkers[side].position, places[side], EXACT, "it stands still")
	for side: float in sides:
		walkers[side].free()
	return places


func test_they_block_each_other_whatever_their_order() -> void:
	Build.ground(self)
	var first := await meet([-2.0, 1.3])
	check_near(first[1.3].x - first[-2.0].x, 2.0 * RADIUS, TOUCHING, "the distance between them")
	check_eq(await meet([1.3, -2.0]), first, "the other order")


func test_areas_see_it_enter_and_leave() -> void:
	Build.ground(self)
	var area: Area3D = wall_at(2.0, Area3D.new())
	area.position.y += 0.2
	spawn()
	var events: Array = []
	area.body_entered.connect(func(body: Node) -> void: events.append(["in", body]))
	area.body_exited.connect(func(body: Node) -> void: events.append(["out", body]))
	await walk_right()
	check_eq(events, [["in", character], ["out", character]], "the area's signals")


func test_rays_see_its_capsule_where_it_is() -> void:
	Build.ground(self)
	spawn()
	await walk_right()
	await ticks(10)
	check_eq(engine_ray().get("collider"), character, "the collider")
	check_near(engine_ray().position.x, feet().x - RADIUS, EXACT, "after a walk")
	character.teleport(Vector3(-3, 0, 0))
	character.radius = 0.5
	await ticks(2)
	check_near(engine_ray().position.x, -3.5, EXACT, "wider, after a teleport")


func test_trigger_is_detected_as_an_area() -> void:
	Build.ground(self)
	var area: Area3D = wall_at(5.5, Area3D.new())
	area.position.y += 0.2
	spawn(Vector3.ZERO, {"is_trigger": true})
	await walk_right()
	await ticks(10)
	check_eq(area.get_overlapping_bodies().size(), 0, "bodies in the area")
	var owners := area.get_overlapping_areas().map(func(one: Node) -> Node: return one.get_parent())
	check(owners == [character], "an area detects it")
	area.free()
	await ticks(1)
	check(engine_ray().is_empty(), "a ray for bodies passes it")
	check(engine_ray(true).collider.get_parent() == character, "a ray for areas hits it")
