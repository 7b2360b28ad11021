extends "mirror_case.gd"
## Terrains that are height maps on the server, as Terrain3D and HTerrain make them.

const Network := preload("res://support/network.gd")
const TilePool := preload("terrains/tile_pool.gd")

## A teleport keeps the velocity, and the terrain follows a tick later. This is that tick's fall.
const FALL_SPEED := 10.0
const ONE_FALL := 0.1


func pool_for(target: Node3D, reach: int, side := 16) -> TilePool:
	var land := TilePool.new()
	land.name = "Land"
	land.target = target
	land.reach = reach
	land.side = side
	target.add_sibling(land)
	return land


func depth_over(count: int, land: TilePool) -> float:
	var depth := 0.0
	for i: int in count:
		await ticks(1)
		depth = maxf(depth, land.height_at(feet().x, feet().z) - feet().y)
	return depth


## Steers one copy of a character, and judges `character`.
func check_roams(player: KinematicCharacterController, land: TilePool, title: String) -> void:
	await ticks(60)
	player.set_input_direction(Vector3(1, 0, 0.3))
	check_near(await depth_over(400, land), 0.0, TOUCHING, title + ": sunk while walking")
	check(feet().x > 30.0, title + ": it walked")
	player.set_input_direction(Vector3.ZERO)
	for x: float in [700.0, -1400.0]:
		character.teleport(Vector3(x, land.height_at(x, 5) + 0.1, 5))
		character.set_dynamic_velocity(Vector3.DOWN * FALL_SPEED)
		check_near(await depth_over(30, land), 0.0, ONE_FALL, title + ": sunk after a teleport")


func test_character_stays_on_tiles_that_follow_it() -> void:
	time_limit = 120.0
	for layout: Vector2i in [Vector2i(1, 32), Vector2i(4, 16), Vector2i(7, 8), Vector2i(16, 8)]:
		spawn(Vector3.UP)
		var land := pool_for(character, layout.x, layout.y)
		await check_roams(character, land, "%d tiles" % (4 * layout.x * layout.x))
		land.free()
		character.free()


func test_player_stays_on_tiles_that_follow_it_on_the_server() -> void:
	var network := Network.new(
		func(machine: Node) -> void:
			var properties := {"name": "Player", "input_authority": Network.FIRST_CLIENT}
			pool_for(Build.character(machine, Vector3.UP, properties), 4)
	)
	add_child(network)
	var player: KinematicCharacterController = network.join().get_node("Player")
	character = network.server.get_node("Player")
	await check_roams(player, network.server.get_node("Land"), "online")
	await ticks(30)
	check_near(player.fixed_data.target_position, feet(), TOUCHING, "the client's copy")


func test_tiles_that_come_late_catch_one_of_many_bots() -> void:
	var camera := Node3D.new()
	add_child(camera)
	var land := pool_for(camera, 12, 8)
	for i: int in 40:
		spawn(Vector3(i, land.height_at(i, 0) + 0.2, 0))
	await ticks(20)
	check(character.fixed_data.is_grounded, "it is at rest")
	character.teleport(Vector3(900, land.height_at(900, 0) + 1.5, 0))
	await ticks(20)
	camera.position.x = 900.0
	check_near(await depth_over(30, land), 0.0, TOUCHING, "sunk")


func test_parked_tiles_log_no_error() -> void:
	var body := server_body(shape_of(&"BoxShape3D", {"size": Vector3(16, 1, 16)}))
	for i: int in 12:
		_server_objects.append(PhysicsServer3D.heightmap_shape_create())
		var pose := TilePool.PARKED if i % 2 else Transform3D.IDENTITY
		PhysicsServer3D.body_add_shape(body, _server_objects[-1], pose, true)
	spawn(Vector3.UP)
	for i: int in 4:
		PhysicsServer3D.body_set_shape_transform(body, 0, placed(Vector3.RIGHT * i))
		await ticks(20)
	check_stands_at(0.5, "the one tile that is in use")


func test_tile_that_is_refilled_or_disabled_is_seen_in_that_tick() -> void:
	for reach: int in [1, 4, 10]:
		spawn(Vector3(4, 3, 4))
		var land := pool_for(character, reach, 8)
		await ticks(60)
		var rest := feet().y
		land.lift = 0.2
		land.refill()
		await ticks(1)
		check_stands_at(rest + 0.2, "raised, with a reach of %d" % reach)
		land.set_tile_disabled(feet(), true)
		await ticks(1)
		check(not character.fixed_data.is_grounded, "disabled, with a reach of %d" % reach)
		land.set_tile_disabled(feet(), false)
		await ticks(1)
		check_stands_at(rest + 0.2, "enabled again, with a reach of %d" % reach)
		land.free()
		character.free()


func test_ground_that_is_raised_far_above_its_old_heights_catches_a_faller() -> void:
	spawn(Vector3(4, 60, 4))
	var land := pool_for(character, 4)
	await ticks(20)
	land.lift = feet().y - 0.5 - land.height_at(4, 4)
	land.refill()
	check_near(await depth_over(30, land), 0.0, TOUCHING, "sunk")


func test_scaled_height_map_with_holes_is_solid_once_it_has_data() -> void:
	var shape := PhysicsServer3D.heightmap_shape_create()
	var body := server_body(BoxShape3D.new(), placed(Vector3(2, 0, 0)))
	_server_objects.append(shape)
	PhysicsServer3D.body_add_shape(body, shape)
	var pose := placed(Vector3.ZERO, Basis.from_scale(Vector3.ONE * 2.0))
	PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, pose)
	spawn(Vector3.UP * 3.0)
	await ticks(10)
	var heights := PackedFloat32Array()
	for i: int in 33 * 33:
		heights.append(NAN if i < 100 else 0.5)
	var data := {"width": 33, "depth": 33, "heights": heights, "min_height": 0, "max_height": 1}
	PhysicsServer3D.shape_set_data(shape, data)
	await ticks(40)
	check_stands_at(1.0, "the filled map")
