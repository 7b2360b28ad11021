extends "res://cases/mirror/mirror_case.gd"
## The options, answers and errors of KCCSpaceState.

const Network := preload("res://support/network.gd")

const FAR := Vector3(20, 1, 0)


## Notes in each tick where each kind of query finds the lift.
class LiftWatcher:
	extends KinematicCharacterController
	var heights: Dictionary[int, Array] = {}

	func _init() -> void:
		unnetworked_properties = ["heights"]

	func _tick(_input: KCCInput, _delta: float) -> void:
		var space := get_tick_space_state()
		var top := Vector3(10, 60, 0)
		var ray := PhysicsRayQueryParameters3D.create(top, top + Vector3.DOWN * 70.0)
		var seen: Array[float] = [space.intersect_ray(ray).position.y]
		var query := PhysicsShapeQueryParameters3D.new()
		query.motion = Vector3.DOWN * 70.0
		for solid: Shape3D in [SphereShape3D.new(), BoxShape3D.new(), CapsuleShape3D.new()]:
			query.shape = solid
			query.transform.origin = top
			seen.append(space.cast_shape(query).position.y)
			query.transform.origin.y = seen[0] + 0.3
			seen.append(space.get_rest_info(query).point.y)
		heights.get_or_add(data.tick, []).append(seen)


func shape_query(shape: Shape3D = SphereShape3D.new()) -> PhysicsShapeQueryParameters3D:
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = shape
	query.transform.origin = Vector3.UP
	query.motion = FAR - Vector3.UP
	return query


## What a ray and a cast hit first along +x, and then all that a long box overlaps.
func found_with(options: Dictionary) -> Array:
	var space := character.get_tick_space_state()
	var ray := PhysicsRayQueryParameters3D.create(Vector3.UP, FAR)
	var cast := shape_query()
	var overlap := shape_query(shape_of(&"BoxShape3D", {"size": Vector3(40, 1, 1)}))
	for option: String in options:
		for query: RefCounted in [ray, cast, overlap]:
			query.set(option, options[option])
	var all := space.intersect_shape(overlap).map(
		func(one: Dictionary) -> Node3D: return one.collider
	)
	all.sort_custom(func(a: Node3D, b: Node3D) -> bool: return a.position.x < b.position.x)
	return [space.intersect_ray(ray).get("collider"), space.cast_shape(cast).get("collider"), all]


func check_finds(options: Dictionary, wanted: Array) -> void:
	var first: Object = wanted[0] if wanted else null
	check_eq(found_with(options), [first, first, wanted], str(options))


func test_areas_bodies_masks_and_exclude_lists() -> void:
	var area := wall_at(2.0, Area3D.new())
	var other := Build.character(self, Vector3(4, 0, 0), {"gravity": Vector3.ZERO})
	var wall := wall_at(6.0)
	wall.collision_layer = 2
	spawn_observer(Vector3.ZERO)
	await ticks(2)
	check_finds({}, [other, wall])
	check_finds({"collide_with_areas": true}, [area, other, wall])
	check_finds({"collide_with_areas": true, "collide_with_bodies": false}, [area])
	check_finds({"collision_mask": 2}, [wall])
	check_finds({"collision_mask": 0}, [])
	var exclude: Array[RID] = [other.get_rid(), character.get_rid(), area.get_rid()]
	check_finds({"collide_with_areas": true, "exclude": exclude}, [wall])
	character.set_ignore_collider(wall)
	other.is_trigger = true
	await ticks(2)
	check_finds({}, [])
	check_finds({"collide_with_areas": true}, [area, other])


func test_a_csg_shape_is_excluded_by_the_rid_that_the_engine_gives() -> void:
	var csg := CSGBox3D.new()
	csg.use_collision = true
	csg.position = Vector3(3, 1, 0)
	add_child(csg)
	spawn_observer()
	await ticks(3)
	check_finds({}, [csg])
	var ray := PhysicsRayQueryParameters3D.create(Vector3.UP, FAR)
	var exclude: Array[RID] = [csg.get_world_3d().direct_space_state.intersect_ray(ray).rid]
	check_finds({"exclude": exclude}, [])


func test_answers() -> void:
	var wall := wall_at(2.0)
	spawn_observer()
	var space := character.get_tick_space_state()
	var query := shape_query(BoxShape3D.new())
	query.transform.basis = Basis(Vector3.UP, PI / 4.0)
	query.margin = 0.1
	var reach := sqrt(0.5) + 0.1
	var hit := space.cast_shape(query)
	check_eq([hit.collider, hit.rid], [wall, wall.get_rid()], "the collider")
	check_eq(hit.collider_id, wall.get_instance_id(), "its id")
	check_near(hit.distance, 2.0 - reach, EXACT, "distance")
	check_near(hit.normal, Vector3.LEFT, EXACT, "normal")
	check_near(hit.position.x, 2.0, EXACT, "position")
	var shares := space.cast_motion(query)
	check_near(shares[0] * 20.0, hit.distance - 0.001, 0.0001, "the safe share")
	check_near(shares[1] * 20.0, hit.distance + 0.001, 0.0001, "the unsafe share")
	check_eq(space.get_rest_info(query), {}, "clear of the wall")
	query.motion = Vector3.ZERO
	check_eq(space.cast_motion(query), PackedFloat32Array([1, 1]), "no motion")
	query.transform.origin.x = 1.5
	check_near(space.get_rest_info(query).depth, reach - 0.5, EXACT, "depth")
	var deeper := wall_at(1.8)
	check_eq(space.intersect_shape(query).size(), 2, "both walls")
	check_eq(space.intersect_shape(query, 1), [space.get_rest_info(query)], "one result")
	check_eq(space.get_rest_info(query).collider, deeper, "the deepest")
	var ray := PhysicsRayQueryParameters3D.create(Vector3(2.4, 1, 0), FAR)
	check_eq(space.intersect_ray(ray), {}, "from inside")
	ray.hit_from_inside = true
	check_eq(space.intersect_ray(ray).normal, Vector3.ZERO, "hit from inside")


func test_resimulated_tick_sees_a_mover_as_it_was() -> void:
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
		func(runs: Array) -> bool: return runs.size() > 1
	)
	check(repeated.size() > 20, "ticks that were run again: %d" % repeated.size())
	check(repeated[-1][0][0] > repeated[0][0][0] + 2.0, "the lift moved")
	for runs: Array in repeated:
		check_eq(runs.count(runs[0]), runs.size(), "the same answers each time: %s" % [runs])
		for height: float in runs[-1]:
			check_near(height, runs[0][0], EXACT, "every query finds the lift's top")


func test_bad_parameters_give_one_error_and_no_answer() -> void:
	wall_at(0.2)
	var too_many: Array[RID] = []
	for i: int in 1025:
		too_many.append(rid_from_int64(i + 1))
	for fault: Array in [
		["shape", CylinderShape3D.new(), "`shape` to be a SphereShape3D"],
		["shape", shape_of(&"BoxShape3D", {"size": Vector3(1, 0.001, 1)}), "each side of the box"],
		["shape", shape_of(&"SphereShape3D", {"radius": 101.0}), "the sphere's diameter"],
		["transform", placed(Vector3(NAN, 0, 0)), "the transform's origin"],
		["transform", Transform3D().scaled(Vector3.ONE * 2.0), "a finite transform with no scale"],
		["margin", -0.1, "`margin`"],
		["motion", Vector3.INF, "`motion`"],
		["motion", Vector3.RIGHT * 10001.0, "`motion`"],
		["exclude", too_many, "`exclude` to have at most 1024"],
	]:
		spawn(Vector3.ZERO, {"name": "Asker"})
		var query := shape_query()
		query.set(fault[0], fault[1])
		for repeat: int in 2:
			check_eq(character.get_tick_space_state().cast_shape(query), {}, fault[2])
		expect_error("Asker: cast_shape needs " + fault[2])
		character.free()
	spawn()
	var space := character.get_tick_space_state()
	check_eq(space.intersect_shape(shape_query(), 0), [], "no results")
	expect_error("max_results")
	check_eq(space.get_rest_info(PhysicsShapeQueryParameters3D.new()), {}, "no shape")
	expect_error("it is null")
	check_eq(space.cast_motion(null), PackedFloat32Array(), "no parameters")
	expect_error("but got null")
	var ray := PhysicsRayQueryParameters3D.create(Vector3.UP, Vector3.RIGHT * 2.0e5)
	check_eq(space.intersect_ray(ray), {}, "too long a ray")
	expect_error("at most 100000 m long")
	character.free()
	check_eq(space.cast_shape(shape_query()), {}, "a freed character")
	expect_error("in the tree")


func test_null_and_freed_exclusions_are_reported_and_skipped() -> void:
	var near := wall_at(2.0)
	var far := wall_at(4.0)
	var freed := wall_at(1.0)
	var stale: Array[RID] = [RID(), freed.get_rid()]
	for rid: RID in stale:
		spawn_observer()
		await ticks(1)
		if is_instance_valid(freed):
			freed.free()
		var query := shape_query()
		query.exclude = [near.get_rid(), rid]
		check_eq(character.get_tick_space_state().cast_shape(query).get("collider"), far, "the hit")
		expect_error("in `exclude`, which is null, freed")
