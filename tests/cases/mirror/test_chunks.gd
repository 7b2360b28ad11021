extends "mirror_case.gd"
## Terrains that are many bodies of one node, as godot_voxel makes them.

const Chunks := preload("terrains/chunks.gd")
const Network := preload("res://support/network.gd")
const Probe := preload("res://cases/processors/fixtures/probe.gd")


## Chunks that are 8 m wide, at these places along x.
func chunks_at(places: Array, parent: Node = self) -> Chunks:
	var land := Chunks.new()
	land.name = "Land"
	parent.add_child(land)
	for x: float in places:
		land.add_chunk(Vector3.RIGHT * x, 8.0)
	return land


## A match in which the client has made the chunks in the opposite order, and comes later.
func match_on(places: Array, properties: Dictionary) -> Network:
	var network := Network.new(
		func(machine: Node) -> void:
			var own := places.duplicate()
			if not machine.multiplayer.is_server():
				own.reverse()
			var land := chunks_at(own, machine)
			for property: String in properties:
				land.set(property, properties[property])
			Build.character(machine, Vector3(places[-1], 0, 2), {"name": "Bot"})
			var player := {"name": "Player", "input_authority": Network.FIRST_CLIENT}
			Build.character(machine, Vector3(places[0], 0, 0), player)
	)
	add_child(network)
	await ticks(7)
	network.join()
	await ticks(150)
	return network


func test_fine_chunk_takes_over_from_a_disabled_one_in_that_tick() -> void:
	var land := chunks_at([])
	var coarse := land.add_chunk(Vector3.UP * 0.1, 32.0)
	spawn(Vector3.UP * 0.1)
	await ticks(10)
	var fine := land.add_chunk(Vector3.ZERO, 16.0)
	PhysicsServer3D.body_set_shape_disabled(coarse, 0, true)
	await ticks(1)
	check_near(height_at(1, 1), 0.0, EXACT, "the fine chunk")
	await ticks(20)
	character.refresh_collision()
	await ticks(2)
	check_stands_at(0.0, "after a refresh")
	land.free_chunk(fine)
	PhysicsServer3D.body_set_shape_disabled(coarse, 0, false)
	await ticks(1)
	check_stands_at(0.1, "the coarse chunk again")


func test_no_bot_of_a_crowd_loses_its_footing_when_chunks_are_replaced() -> void:
	var land := chunks_at([])
	var bodies: Array[RID] = []
	var bots: Array[KinematicCharacterController] = []
	for i: int in 60:
		bodies.append(land.add_chunk(Vector3.RIGHT * i * 40, 8.0))
		bots.append(Build.character(self, Vector3.RIGHT * i * 40))
	await ticks(10)
	for i: int in 60:
		if i % 2:
			land.free_chunk(bodies[i])
		else:
			PhysicsServer3D.body_set_shape_disabled(bodies[i], 0, true)
		land.add_chunk(Vector3.RIGHT * i * 40, 6.0)
	var airborne := 0
	for tick: int in 40:
		await ticks(1)
		for bot: KinematicCharacterController in bots:
			airborne += int(not bot.fixed_data.is_grounded)
	check_eq(airborne, 0, "ticks in the air")


func test_each_kind_of_shape_is_solid_only_while_it_is_enabled() -> void:
	var points := PackedVector3Array([Vector3(-2, 0, -2), Vector3(2, 0, -2), Vector3(0, 0, 3)])
	points.append(Vector3.DOWN)
	var shapes: Array[Shape3D] = [
		BoxShape3D.new(),
		SphereShape3D.new(),
		CapsuleShape3D.new(),
		CylinderShape3D.new(),
		WorldBoundaryShape3D.new(),
		HeightMapShape3D.new(),
		shape_of(&"ConvexPolygonShape3D", {"points": points}),
		shape_of(&"ConcavePolygonShape3D", {"data": square(2.0)}),
	]
	spawn_observer(Vector3.UP * 1.2)
	for shape: Shape3D in shapes:
		var body := server_body(shape)
		for is_disabled: bool in [true, false, true, false]:
			PhysicsServer3D.body_set_shape_disabled(body, 0, is_disabled)
			await ticks(2)
			var is_solid := not character.cast_capsule(feet(), Vector3.DOWN * 2.0).is_empty()
			check_eq(is_solid, not is_disabled, shape.get_class())
		free_server_body(body)


func test_peers_agree_on_riders_of_chunks_that_drift_apart_from_their_node() -> void:
	for places: Array in [[0.0], [0.0, 8.0, -8.0], [300.0, 0.0, 100.0]]:
		var network := await match_on(places, {"drift": Vector3.BACK * 0.01})
		for title: String in ["Player", "Bot"]:
			var copy: Node3D = network.clients[0].get_node(title)
			var judge: Node3D = network.server.get_node(title)
			check_near(copy.position.x, judge.position.x, 0.01, "%s on %s" % [title, places])
		network.free()


func test_rider_of_a_node_that_takes_its_chunks_along_is_drawn_on_its_own_chunk() -> void:
	var network := await match_on([0.0, -8.0, 8.0], {"travel": Vector3.BACK * 0.05})
	await frames(1)
	var land: Node3D = network.clients[0].get_node("Land")
	var place := land.to_local(network.clients[0].get_node("Bot").position)
	var judge: KinematicCharacterController = network.server.get_node("Bot")
	var truth: Vector3 = network.server.get_node("Land").to_local(judge.fixed_data.target_position)
	check_near(place, truth, 0.06, "the bot's place on the client's deck")


func test_one_processor_runs_across_all_the_chunks() -> void:
	var land := chunks_at([0.0, 8.0, 16.0])
	spawn()
	await ticks(3)
	var probe := Probe.new()
	var carrier := KCCProcessorCarrier.new()
	carrier.processor = probe
	land.add_child(carrier)
	character.set_input_direction(Vector3.RIGHT)
	await ticks(150)
	check(feet().x > 13.0, "it crossed two seams")
	check_eq(probe.visits(), ["enter"], "on the way")
	check(character.fixed_data.collisions == [land], "it interacts with the terrain's node")
	await ticks(120)
	check_eq(probe.visits(), ["enter", "exit"], "beyond the edge")


func test_ignoring_the_node_ignores_every_chunk() -> void:
	var land := chunks_at([])
	for i: int in 3:
		land.add_chunk(Vector3.DOWN * i, 8.0)
	spawn()
	await ticks(3)
	land.name = "Renamed"
	character.set_ignore_collider(land, true)
	await ticks(45)
	check(feet().y < -3.0, "it fell through all three, to %s" % feet())
