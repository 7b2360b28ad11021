extends "res://cases/mirror/mirror_case.gd"
## Random scenes, in which KCCSpaceState has to answer as the engine's own space state does.

const SEEDS := 8
const COLLIDERS := 24
const QUERIES := 100
const EXTENT := 5.0
## The engine is asked about shapes that are this much larger and smaller, in metres.
const TOLERANCE := 0.02

var random := RandomNumberGenerator.new()
var colliders: Array[CollisionObject3D] = []
var ours: KCCSpaceState
var theirs: PhysicsDirectSpaceState3D
var counts := {"rays": 0, "overlaps": 0, "casts": 0}


func vector(low: float, high: float) -> Vector3:
	return Vector3(
		random.randf_range(low, high), random.randf_range(low, high), random.randf_range(low, high)
	)


func points(count: int) -> PackedVector3Array:
	var found := PackedVector3Array()
	for i: int in count:
		found.append(vector(-1.5, 1.5))
	return found


func add_collider(level: Node) -> void:
	var radius := random.randf_range(0.3, 1.2)
	var heights := PackedFloat32Array()
	for i: int in 25:
		heights.append(random.randf() * 0.6)
	var choices: Array[Array] = [
		[&"BoxShape3D", {"size": vector(0.3, 4.0)}],
		[&"SphereShape3D", {"radius": radius}],
		[&"CapsuleShape3D", {"height": radius * 4.0, "radius": radius}],
		[&"ConvexPolygonShape3D", {"points": points(10)}],
		[&"ConcavePolygonShape3D", {"data": points(12), "backface_collision": true}],
	]
	# Godot Physics misjudges overlaps with cylinders, and lets rays through the back of a height map.
	if OS.has_feature("jolt"):
		choices.append([&"CylinderShape3D", {"height": radius * 3.0, "radius": radius}])
		choices.append([&"HeightMapShape3D", {"map_width": 5, "map_depth": 5, "map_data": heights}])
	var choice := choices[random.randi() % choices.size()]
	var collider: CollisionObject3D = Area3D.new() if random.randf() < 0.3 else StaticBody3D.new()
	collider.collision_mask = 0
	collider.collision_layer = random.randi_range(1, 3)
	collider.rotation = vector(-PI, PI)
	var shape := shape_of(choice[0], choice[1].merged({"margin": 0.001}))
	colliders.append(Build.with_shape(collider, level, shape, vector(-EXTENT, EXTENT)))


func random_options() -> Dictionary:
	var exclude: Array[RID] = []
	for i: int in random.randi() % 5:
		exclude.append(colliders[random.randi() % COLLIDERS].get_rid())
	return {
		"collision_mask": random.randi_range(1, 3),
		"collide_with_areas": random.randf() < 0.5,
		"collide_with_bodies": random.randf() < 0.8,
		"exclude": exclude,
	}


## One random query three times: too small, as it is, and too large.
func random_queries() -> Array[PhysicsShapeQueryParameters3D]:
	var kind := random.randi() % 3
	var size := vector(0.2, 1.6)
	var options := random_options()
	options.transform = placed(vector(-EXTENT, EXTENT), Basis.from_euler(vector(-PI, PI)))
	var queries: Array[PhysicsShapeQueryParameters3D] = []
	for growth: float in [-TOLERANCE, 0.0, TOLERANCE]:
		var radius := size.x / 2.0 + growth
		var choice: Array = [
			[&"SphereShape3D", {"radius": radius}],
			[&"CapsuleShape3D", {"height": radius * 2.0 + size.y, "radius": radius}],
			[&"BoxShape3D", {"size": size + Vector3.ONE * 2.0 * growth, "margin": 0.001}],
		][kind]
		queries.append(PhysicsShapeQueryParameters3D.new())
		queries[-1].shape = shape_of(choice[0], choice[1])
		for option: String in options:
			queries[-1].set(option, options[option])
	# A physics thread takes a shape's size in late. A getter waits for it, and a query does not.
	PhysicsServer3D.shape_get_type(queries[-1].shape.get_rid())
	return queries


func colliders_in(hits: Array[Dictionary]) -> Array:
	return hits.map(func(hit: Dictionary) -> Object: return hit.collider)


func compare_ray(label: String) -> void:
	var from := vector(-1, 1).normalized() * EXTENT * 4.0
	var ray := PhysicsRayQueryParameters3D.create(from, vector(-EXTENT, EXTENT))
	var options := random_options()
	for option: String in options:
		ray.set(option, options[option])
	var hit := ours.intersect_ray(ray)
	var wanted := theirs.intersect_ray(ray)
	if check_eq(hit.get("rid"), wanted.get("rid"), label + ", ray") and hit:
		counts.rays += 1
		check_near(hit.normal.dot(hit.position - wanted.position), 0.0, TOLERANCE, label)


func compare_overlap(label: String) -> void:
	var queries := random_queries()
	var found := colliders_in(ours.intersect_shape(queries[1]))
	var possible := colliders_in(theirs.intersect_shape(queries[2], 256))
	counts.overlaps += found.size()
	for collider: Object in colliders_in(theirs.intersect_shape(queries[0], 256)):
		check(collider in found, label + ": an overlap is missing")
	for collider: Object in found:
		check(collider in possible, label + ": an overlap too many")


func compare_cast(label: String) -> void:
	var queries := random_queries()
	if theirs.intersect_shape(queries[2], 1):
		return
	var motion := vector(-1, 1).normalized() * 4.0
	for query: PhysicsShapeQueryParameters3D in queries:
		query.motion = motion
	var share := ours.cast_motion(queries[1])[0]
	check(share <= theirs.cast_motion(queries[0])[1], label + ": the cast goes too far")
	var hit := ours.cast_shape(queries[1])
	if hit:
		counts.casts += 1
		queries[2].motion = Vector3.ZERO
		queries[2].transform.origin += motion * share
		var touched := colliders_in(theirs.intersect_shape(queries[2], 256))
		check(hit.collider in touched, label + ": the cast stops short")


func test_random_scenes_answer_as_the_engine_does() -> void:
	spawn_observer()
	ours = character.get_tick_space_state()
	for scene: int in SEEDS:
		random.seed = scene
		var level := Node3D.new()
		add_child(level)
		colliders.clear()
		for i: int in COLLIDERS:
			add_collider(level)
		await ticks(3)
		theirs = character.get_world_3d().direct_space_state
		for i: int in QUERIES:
			for compare: Callable in [compare_ray, compare_overlap, compare_cast]:
				compare.call("seed %d, query %d" % [scene, i])
		level.free()
	check(counts.values().min() > SEEDS * QUERIES / 10.0, "enough hits: %s" % counts)
