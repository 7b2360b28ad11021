extends "res://cases/mirror/mirror_case.gd"
## The node's rays, sweeps and overlaps.

const Network := preload("res://support/network.gd")


class EarlyAsker:
	extends KinematicCharacterController
	var below := {}

	func _ready() -> void:
		below = cast_ray(global_position, global_position + Vector3.DOWN * 50.0)


## Notes in each tick where a ray finds the lift.
class LiftWatcher:
	extends KinematicCharacterController
	var heights: Dictionary[int, Array] = {}

	func _init() -> void:
		unnetworked_properties = ["heights"]

	func _tick(_input: KCCInput, _delta: float) -> void:
		var hit := cast_ray(Vector3(10, 50, 0), Vector3(10, 0.5, 0))
		heights.get_or_add(data.tick, []).append(hit.position.y if hit else NAN)


func test_ray() -> void:
	var wall := wall_at(2.0)
	wall_at(1.0).collision_layer = 2
	wall_at(0.5, Area3D.new())
	spawn()
	var hit := character.cast_ray(Vector3(-3, 1, 0), Vector3(9, 1, 0))
	check_eq(hit.collider, wall, "past itself, an area and another layer")
	check_near(hit.position, Vector3(2, 1, 0), EXACT, "position")
	check_near(hit.normal, Vector3.LEFT, EXACT, "normal")
	check_near(hit.distance, 5.0, EXACT, "distance")
	check_near(character.cast_ray(Vector3.UP, Vector3(9, 1, 0), 2).distance, 1.0, EXACT, "a mask")
	check_eq(character.cast_ray(Vector3.UP, Vector3(1.9, 1, 0)), {}, "too short")
	check_eq(character.cast_ray(Vector3.UP, Vector3.UP), {}, "of no length")


func test_ray_sees_other_characters_and_not_what_is_ignored() -> void:
	Build.ground(self)
	var wall := wall_at(2.0)
	var other := Build.character(self, Vector3(5, 0, 0))
	spawn()
	character.set_ignore_collider(wall)
	await ticks(2)
	check_eq(character.cast_ray(Vector3.UP, Vector3(9, 1, 0)).get("collider"), other, "collider")
	check_near(wall_ahead(), 5.0 - RADIUS, EXACT, "its capsule")


func test_capsule_sweep() -> void:
	Build.ground(self)
	var beam := Build.box(self, Vector3(3, 1.2, -2), Vector3(4, 1.4, 2))
	spawn()
	var hit := character.cast_capsule(Vector3.ZERO, Vector3.RIGHT * 9.0)
	check_eq(hit.get("collider"), beam, "along the floor that it touches")
	check_near(hit.distance, 3.0 - RADIUS, 0.005, "distance")
	check_near(hit.normal, Vector3.LEFT, 0.01, "normal")
	character.height = 1.0
	check_eq(character.cast_capsule(Vector3.ZERO, Vector3.RIGHT * 9.0), {}, "crouched")


func test_overlap_lists_the_deepest_first() -> void:
	Build.ground(self)
	var wall := wall_at(2.0)
	var area := wall_at(1.7, Area3D.new())
	spawn()
	check_eq(character.overlap_capsule(Vector3(1.8, 0, 0)), [area, wall], "at the wall")
	check_eq(character.overlap_capsule(Vector3.ZERO), [], "where it stands")


func test_height_fits() -> void:
	Build.ground(self)
	Build.box(self, Vector3(-1, 1.5, -1), Vector3(1, 2, 1))
	spawn(Vector3.ZERO, {"height": 1.0})
	await ticks(2)
	check(character.height_fits(1.49), "just under the ceiling")
	check(not character.height_fits(1.52), "just over it")
	await walk_right()
	check(character.height_fits(5.0), "in the open")


func test_in_ready_with_the_level_after_the_character() -> void:
	var level := Node3D.new()
	var askers: Array[EarlyAsker] = []
	for x: float in [0.0, 100.0, 200.0]:
		askers.append(EarlyAsker.new())
		askers[-1].position = Vector3(x, 30, 0)
		level.add_child(askers[-1])
	Build.box(level, -Vector3.ONE, Vector3(1, 0.5, 1))
	var csg := CSGBox3D.new()
	csg.use_collision = true
	csg.position.x = 100.0
	level.add_child(csg)
	var sheet := shape_of(&"ConcavePolygonShape3D", {"data": square(4.0)})
	server_body(sheet, placed(Vector3(200, 0.5, 0)))
	await ticks(1)
	add_child(level)
	for asker: EarlyAsker in askers:
		check_near(asker.below.get("distance", INF), 29.5, EXACT, "at x = %d" % asker.position.x)


func test_in_a_drawn_frame() -> void:
	spawn_observer(Vector3.ZERO)
	await ticks(2)
	await frames(1)
	wall_at(2.0)
	check_near(wall_ahead(), 2.0, EXACT, "a wall that has just been added")


func test_resimulated_tick_sees_the_world_as_it_was() -> void:
	var populate := func(machine: Node) -> void:
		Build.ground(machine)
		var lift := Build.with_box(
			AnimatableBody3D.new(), machine, Vector3(9, 1, -1), Vector3(11, 2, 1)
		)
		lift.create_tween().tween_property(lift, "position:y", 40.0, 5.0)
		var properties := {"script": LiftWatcher, "name": "Player", "input_authority": 2}
		Build.character(machine, Vector3.ZERO, properties)
	var network := Network.new(populate)
	add_child(network)
	var watcher: LiftWatcher = network.join().get_node("Player")
	await ticks(120)
	watcher.heights.clear()
	for i: int in 10:
		network.server.get_node("Player").add_external_delta(Vector3.BACK * 0.1)
		await ticks(6)
	var repeated := watcher.heights.values().filter(
		func(seen: Array) -> bool: return seen.size() > 1
	)
	check(repeated.size() > 20, "ticks that were run again: %d" % repeated.size())
	check(repeated[-1][0] > repeated[0][0] + 2.0, "the lift moved")
	for seen: Array in repeated:
		check_eq(seen.count(seen[0]), seen.size(), "the same answer each time: %s" % [seen])


func test_bad_arguments_give_one_error_and_no_answer() -> void:
	Build.ground(self)
	spawn()
	check_eq(character.cast_ray(Vector3.UP, Vector3.INF), {}, "ray")
	expect_error("cast_ray")
	check_eq(character.cast_capsule(Vector3.UP, Vector3(NAN, 0, 0)), {}, "sweep")
	expect_error("cast_capsule")
	check(not character.height_fits(-1.0), "height")
	expect_error("height_fits")
	remove_child(character)
	check_eq(character.overlap_capsule(Vector3.ZERO), [], "out of the tree")
	expect_error("in the tree")
	character.free()
