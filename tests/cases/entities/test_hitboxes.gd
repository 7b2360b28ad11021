extends "entity_case.gd"
## Shots at what the shooter saw.

const HITBOXES := 2
const SHOTS := 20


class Runner:
	extends KinematicCharacterController

	func _gather_input(input: KCCInput) -> void:
		input.direction = Vector3.LEFT if fixed_data.tick % 140 < 70 else Vector3.RIGHT
		input.look_yaw = wrapf(fixed_data.tick * 0.05, -PI, PI)
		input.set_button(&"jump", fixed_data.tick % 55 == 0)


## Drives its AnimationPlayer as the manual says to.
class Dancer:
	extends Runner
	var animation_time := 0.0
	var player := AnimationPlayer.new()

	func _init() -> void:
		networked_properties = ["animation_time"]
		var sway := Animation.new()
		sway.track_set_path(sway.add_track(Animation.TYPE_POSITION_3D), ^"Skeleton:Neck")
		for key: int in 3:
			sway.position_track_insert_key(0, key * 0.5, Vector3.RIGHT * (key % 2) * 2.0)
		var library := AnimationLibrary.new()
		library.add_animation(&"sway", sway)
		player.add_animation_library(&"", library)
		add_child(player)

	func _tick(_input: KCCInput, delta: float) -> void:
		animation_time += delta
		_show_animation()

	func _process(_delta: float) -> void:
		_show_animation()

	func _show_animation() -> void:
		player.assigned_animation = &"sway"
		player.seek(fmod(animation_time, player.get_animation(&"sway").length), true, true)


func test_a_head_on_a_character_is_hit_where_it_was_drawn() -> void:
	for link: Array in [[9, 0.0], [22, 0.1]]:
		var network := await start(_fill.bind(_add_runner), 1, link[0], link[1])
		check_eq(await _shoot(network, "Target/Head"), SHOTS, "hits at %s" % [link])
		network.free()


func test_a_head_on_a_bone_is_hit_where_it_was_drawn() -> void:
	var add := func(machine: Node) -> void:
		var skeleton := Skeleton3D.new()
		skeleton.name = "Skeleton"
		skeleton.add_bone("Neck")
		var properties := {"script": Dancer, "name": "Target"}
		Build.character(machine, Vector3.FORWARD * 15.0, properties).add_child(skeleton)
		var attachment := BoneAttachment3D.new()
		attachment.name = "Neck"
		skeleton.add_child(attachment)
		attachment.bone_name = "Neck"
		_add_head(attachment)
	var network := await start(_fill.bind(add))
	var places: Array = values(network, "Target/Skeleton/Neck", ":position:x")
	check_eq(places.all(func(x: float) -> bool: return x > 0.0), true, "the bone is animated")
	check_eq(await _shoot(network, "Target/Skeleton/Neck/Head"), SHOTS, "hits")


func test_a_head_on_a_fast_entity_is_hit_whether_it_is_predicted_or_not() -> void:
	for prediction: int in [KCCEntity.PREDICTED_NEARBY, KCCEntity.INTERPOLATED]:
		var add := func(machine: Node) -> void:
			var drone := add_thing(machine, _fly, Vector3.ZERO, "Target")
			drone.prediction = prediction
			_add_head(drone)
		var network := await start(_fill.bind(add), 1, 9, 0.1)
		check_eq(
			await _shoot(network, "Target/Head"), SHOTS, "hits with prediction %d" % prediction
		)
		network.free()


func test_an_entitys_body_and_a_platform_are_hit_where_they_were_drawn() -> void:
	var add_entity := func(machine: Node) -> void:
		var drone := add_thing(machine, _fly, Vector3.ZERO, "Target")
		drone.prediction = KCCEntity.INTERPOLATED
		_add_head(drone, StaticBody3D.new())
	var add_platform := func(machine: Node) -> void:
		var platform := KCCPlatform.new()
		platform.name = "Target"
		platform.spin = Vector3.UP * 6.0
		platform.position.z = -15.0
		machine.add_child(platform)
		_add_head(platform).position.x = 3.0
	for add: Callable in [add_entity, add_platform]:
		var network := await start(_fill.bind(add))
		check_eq(await _shoot(network, "Target/Head"), SHOTS, "hits")
		network.free()


func test_what_the_server_moves_is_hit_where_it_was_at_the_time_that_was_shown() -> void:
	var add := func(machine: Node) -> void:
		var cart := Node3D.new()
		cart.name = "Target"
		machine.add_child(cart)
		_add_head(cart)
		# The server moves the cart, and the client shows it as late as it does other players.
		var guide := add_thing(machine, _fly)
		guide.prediction = KCCEntity.INTERPOLATED
		var follower := RemoteTransform3D.new()
		follower.remote_path = cart.get_path()
		guide.add_child(follower)
		guide.on_tick = func(it: Thing, delta: float) -> void:
			_fly(it, delta)
			follower.force_update_transform()
	check_eq(await _shoot(await start(_fill.bind(add)), "Target/Head"), SHOTS, "hits")


func test_a_sphere_cast_and_an_overlap_meet_the_same() -> void:
	var network := await start(_fill.bind(_add_runner))
	var asks: Array[Callable] = [
		func(it: Player, to: Vector3) -> Dictionary:
			return it.cast_sphere_as_seen(it.eye(), to + Vector3.UP * 0.15, 0.1, HITBOXES),
		func(it: Player, to: Vector3) -> Dictionary:
			var found := it.overlap_sphere_as_seen(to, 0.01, HITBOXES)
			return found[0] if found.size() == 1 else {},
	]
	for ask: Callable in asks:
		check_eq(await _shoot(network, "Target/Head", ask), SHOTS, "hits")


func test_a_hit_says_whose_hitbox_it_is_and_where_and_goes_through_the_capsule() -> void:
	Build.ground(self)
	var shooter := add_player(self)
	_add_head(shooter).collision_layer = 1
	var target := Build.character(
		self, Vector3.FORWARD * 5.0, {"name": "Target", "rotation": Vector3.UP * PI / 2.0}
	)
	var head := _add_head(target)
	head.collision_layer = 1
	head.position = Vector3.UP * 1.4
	head.scale = Vector3.ONE * 2.0
	await ticks(3)
	var hit := shooter.cast_ray_as_seen(Vector3(0, 1.4, 1), Vector3(0, 1.4, -9))
	check_eq([hit.collider, hit.target], [head, target], "what was hit")
	check_near(hit.local_position, Vector3.LEFT * 0.12, 0.001, "where on it")
	check_eq(
		shooter.cast_ray_as_seen(Vector3.UP, Vector3(0, 1, -9)).collider, target, "below the head"
	)
	check_eq(
		shooter.cast_ray(Vector3(0, 1.4, 1), Vector3(0, 1.4, -9)).collider, target, "a plain ray"
	)
	var ray := PhysicsRayQueryParameters3D.create(Vector3(0, 1.4, -1), Vector3(0, 1.4, -9))
	ray.collide_with_bodies = false
	ray.collide_with_areas = true
	check_eq(shooter.get_tick_space_state().intersect_ray(ray).collider, head, "a ray for areas")
	check(not shooter._get_debug_view(0.0).rewound.is_empty(), "the overlay has what was rewound")
	head.collision_layer = 0
	await ticks(2)
	check_eq(
		shooter.cast_ray_as_seen(Vector3(0, 1.4, 1), Vector3(0, 1.4, -9)).collider,
		target,
		"with it off"
	)
	shooter.cast_sphere_as_seen(Vector3.ZERO, Vector3.ONE, NAN)
	expect_error("cast_sphere_as_seen needs its diameter to be from")


func test_a_hitbox_blocks_and_touches_nobody() -> void:
	Build.ground(self)
	Build.with_box(KCCHitbox.new(), self, Vector3(-5, 0, -3), Vector3(5, 3, -2))
	var player := add_player(self, {"direction": Vector3.FORWARD})
	var touched: Array[Object] = []
	player.collision_entered.connect(touched.append)
	await ticks(60)
	check_eq(
		[player.position.z < -4.0, touched.size()], [true, 1], "it has passed, touching the floor"
	)


## Returns how many shots at the drawn node hit it on the server.
func _shoot(network: Network, path: NodePath, ask := Callable()) -> int:
	var hits: Array[Object] = []
	network.server.get_node("Player").on_use = func(it: Player) -> void:
		var aim: Vector3 = it.get_input().get_value(&"aim")
		var hit: Dictionary = (
			ask.call(it, it.eye() + aim)
			if ask.is_valid()
			else it.cast_ray_as_seen(it.eye(), it.eye() + aim * 2.0, HITBOXES)
		)
		hits.append(hit.get("collider"))
	var player: Player = network.clients[0].get_node("Player")
	for shot: int in SHOTS:
		await get_tree().create_timer(0.0).timeout
		player.aim = (
			network.clients[0].get_node(path).global_position - player.position - Vector3.UP * 1.6
		)
		player.is_pressing = true
		await ticks(11)
	await ticks(40)
	return hits.count(network.server.get_node(path))


func _fill(machine: Node, add_target: Callable) -> void:
	add_target.call(machine)
	add_player(machine)


func _fly(drone: Thing, delta: float) -> void:
	drone.age += delta
	drone.position = Vector3(5.0 * sin(drone.age * 4.0), 1.0 + cos(drone.age * 3.0), -15.0)


func _add_runner(machine: Node) -> void:
	var runner := Build.character(
		machine, Vector3.FORWARD * 15.0, {"script": Runner, "name": "Target"}
	)
	_add_head(runner).position.z = -0.5


func _add_head(parent: Node, head: CollisionObject3D = KCCHitbox.new()) -> CollisionObject3D:
	var ball := SphereShape3D.new()
	ball.radius = 0.12
	head.collision_layer = HITBOXES
	return Build.with_shape(head, parent, ball, Vector3.UP * 1.6, "Head")
