extends "res://cases/network/match_case.gd"
## Riding on movers over the network.


class Bobbing:
	extends KCCPlatform

	func _get_pose(time: float, pose: Transform3D) -> Transform3D:
		return pose.translated(Vector3(sin(time) * 2.0, 1.0 + sin(time * 1.3), 0))


class Ordinary:
	extends AnimatableBody3D

	var time := 0.0

	func _physics_process(delta: float) -> void:
		time += delta
		position = Vector3(sin(time) * 3.0, 0.5, 0)


func add_deck(machine: Node, body: AnimatableBody3D) -> void:
	Build.with_box(body, machine, Vector3(-10, 0.25, -10), Vector3(10, 0.75, 10), "Deck")


func add_spinning(machine: Node) -> void:
	var platform := KCCPlatform.new()
	platform.spin = Vector3(0, 0.8, 0)
	add_deck(machine, platform)


func add_scripted(machine: Node) -> void:
	add_deck(machine, Bobbing.new())


func add_on_a_path(machine: Node) -> void:
	var platform := KCCPlatform.new()
	platform.path = Path3D.new()
	platform.path.curve = Curve3D.new()
	for point: Vector3 in [Vector3(0, 0.5, 0), Vector3(3, 1, 0), Vector3(3, 2, 3)]:
		platform.path.curve.add_point(point)
	machine.add_child(platform.path)
	add_deck(machine, platform)


func add_animated(machine: Node) -> void:
	var animation := Animation.new()
	animation.length = 3.0
	animation.loop_mode = Animation.LOOP_PINGPONG
	animation.track_set_path(animation.add_track(Animation.TYPE_POSITION_3D), "Deck")
	animation.position_track_insert_key(0, 0.0, Vector3(0, 0.5, 0))
	animation.position_track_insert_key(0, 3.0, Vector3(4, 1.5, 0))
	var platform := KCCPlatform.new()
	platform.animation = &"ride"
	platform.animation_player = AnimationPlayer.new()
	platform.animation_player.add_animation_library("", AnimationLibrary.new())
	platform.animation_player.get_animation_library("").add_animation(&"ride", animation)
	machine.add_child(platform.animation_player)
	add_deck(machine, platform)


## Starts a match with the player on the deck.
func board(add: Callable) -> void:
	await start({}, add)
	on_server.teleport(network.server.get_node("Deck").position + Vector3(2, 1, 0))
	await ticks(90)
	corrections.clear()


## How far the player is drawn to slide on the deck, on the machine where that is furthest.
func worst_slide() -> float:
	var spots: Dictionary[Node3D, AABB] = {}
	for frame: int in 120:
		await drawn()
		for character: Node3D in [on_server, on_client, on_onlooker]:
			var spot: Vector3 = character.get_node("../Deck").to_local(character.global_position)
			spots[character] = spots.get(character, AABB(spot, Vector3.ZERO)).expand(spot)
	return spots.values().map(func(box: AABB) -> float: return box.size.length()).max()


func test_a_platform_that_is_a_function_of_the_tick_is_predicted_exactly() -> void:
	for add: Callable in [add_spinning, add_scripted, add_on_a_path, add_animated]:
		await board(add)
		var place := on_server.position
		check_near(await worst_slide(), 0.0, 0.005, "the slide with %s" % add.get_method())
		check(on_server.position.distance_to(place) > 0.5, "it is carried")
		for leg: int in 4:
			on_client.set_input_direction(Vector3.RIGHT.rotated(Vector3.UP, leg * PI) * 0.4)
			on_client.jump(Vector3.UP)
			await ticks(60)
		check_eq(corrections, [], "corrections with %s" % add.get_method())
		check_agreement()
		network.free()


func test_a_rider_of_an_ordinary_mover_slides_for_nobody() -> void:
	var add := func(machine: Node) -> void:
		var deck := Ordinary.new()
		deck.time = machine.get_index() * 0.7
		add_deck(machine, deck)
	await board(add)
	check_near(await worst_slide(), 0.0, 0.01, "the slide")
	var spots := [on_server, on_client, on_onlooker].map(
		func(node: Node3D) -> Vector3: return node.get_node("../Deck").to_local(node.position)
	)
	check_near(spots[1], spots[0], 0.01, "the client's spot, though its deck is elsewhere")
	check_near(spots[2], spots[0], 0.01, "the onlooker's spot")
