extends "mirror_case.gd"
## Random scenes, in which the mirror has to answer as the engine does.

const SEEDS := 8
const BODIES := 24
const RAYS := 250
const CAPSULES := 120
const EXTENT := 9.0
## How far the answers may differ, in metres. Jolt rounds the edges of solids by its margin.
const TOLERANCE := 0.02

var random := RandomNumberGenerator.new()
var bodies: Array[CollisionObject3D] = []
var larger := capsule_query(TOLERANCE)
var smaller := capsule_query(-TOLERANCE)


func vector(low: float, high: float) -> Vector3:
	return Vector3(
		random.randf_range(low, high), random.randf_range(low, high), random.randf_range(low, high)
	)


func points(count: int) -> PackedVector3Array:
	var found := PackedVector3Array()
	for i: int in count:
		found.append(vector(-1.5, 1.5))
	return found


## A turn and an even scale, as both engines need. Some are mirrored.
func random_pose(reach: float) -> Transform3D:
	var size := random.randf_range(0.7, 1.3)
	var scale := Vector3(size * (-1.0 if random.randf() < 0.25 else 1.0), size, size)
	return placed(vector(-reach, reach), Basis.from_euler(vector(-PI, PI)).scaled(scale))


func random_shape() -> Shape3D:
	var radius := random.randf_range(0.3, 1.2)
	var heights := PackedFloat32Array()
	for i: int in 25:
		heights.append(random.randf() * 0.6)
	var choices: Array[Array] = [
		[&"BoxShape3D", {"size": vector(0.3, 4.0)}],
		[&"SphereShape3D", {"radius": radius}],
		[&"CapsuleShape3D", {"height": radius * 4.0, "radius": radius}],
		[&"CylinderShape3D", {"height": random.randf_range(0.3, 3.0), "radius": radius}],
		[&"ConvexPolygonShape3D", {"points": points(10)}],
		[&"ConcavePolygonShape3D", {"data": points(12), "backface_collision": true}],
		[&"HeightMapShape3D", {"map_width": 5, "map_depth": 5, "map_data": heights}],
	]
	var choice := choices[random.randi() % choices.size()]
	return shape_of(choice[0], choice[1].merged({"margin": 0.001}))


func add_body(parent: Node) -> void:
	var body := StaticBody3D.new()
	body.transform = random_pose(EXTENT * 0.6)
	body.collision_layer = random.randi_range(1, 3)
	for i: int in random.randi_range(1, 3):
		var holder := CollisionShape3D.new()
		holder.shape = random_shape()
		holder.transform = random_pose(1.5)
		holder.disabled = random.randf() < 0.2
		body.add_child(holder)
	parent.add_child(body)
	bodies.append(body)


func change_bodies(level: Node) -> void:
	for body: CollisionObject3D in bodies.duplicate():
		var holder: CollisionShape3D = body.get_child(0)
		match random.randi() % 7:
			0:
				bodies.erase(body)
				body.free()
				add_body(level)
			1:
				body.transform = random_pose(EXTENT * 0.6)
			2:
				body.collision_layer ^= 3
			3:
				holder.disabled = not holder.disabled
			4:
				holder.shape = random_shape()
			5:
				holder.transform = random_pose(1.5)


## A query with a capsule that is larger than the character's by some margin.
func capsule_query(margin: float) -> PhysicsShapeQueryParameters3D:
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = shape_of(
		&"CapsuleShape3D", {"height": 1.8 + 2 * margin, "radius": RADIUS + margin}
	)
	query.collision_mask = 1
	return query


func engine_overlaps(at: Vector3, query: PhysicsShapeQueryParameters3D) -> Array:
	query.transform = placed(at + Vector3.UP * 0.9)
	var hits := character.get_world_3d().direct_space_state.intersect_shape(query, 256)
	return hits.map(func(hit: Dictionary) -> Object: return hit.collider)


## Godot Physics lets a ray through the back of a height map, though it stops shapes there.
func is_back_of_height_map(hit: Dictionary) -> bool:
	for holder: CollisionShape3D in hit.collider.get_children():
		var local := holder.to_local(hit.position)
		var is_on_it := holder.shape is HeightMapShape3D and local.y > 0.0 and local.y < 0.6
		if is_on_it and holder.global_basis.y.dot(hit.normal) < 0.0:
			return true
	return false


## Godot Physics misjudges some overlaps of a capsule with a cylinder. Jolt judges those.
func engine_is_reliable(body: Object) -> bool:
	var is_cylinder := func(holder: Node) -> bool: return holder.shape is CylinderShape3D
	return OS.has_feature("jolt") or not body.get_children().any(is_cylinder)


func compare_rays(title: String) -> void:
	var state := character.get_world_3d().direct_space_state
	var hits := 0
	for i: int in RAYS:
		var from := vector(-1, 1).normalized() * EXTENT * 2.5
		var to := vector(-EXTENT, EXTENT) * 0.6
		var mask := random.randi_range(1, 3)
		var theirs := state.intersect_ray(PhysicsRayQueryParameters3D.create(from, to, mask))
		var ours := character.cast_ray(from, to, mask)
		var label := "%s, ray %d" % [title, i]
		if ours and is_back_of_height_map(ours):
			continue
		if check_eq(ours.get("collider"), theirs.get("collider"), label) and theirs:
			hits += 1
			var error: Vector3 = ours.position - theirs.position
			check_near(error.dot(ours.normal), 0.0, TOLERANCE, label)
	check(hits > RAYS / 10.0, title + ": enough rays hit")


func compare_overlaps(title: String) -> void:
	var hits := 0
	for i: int in CAPSULES:
		var at := vector(-EXTENT, EXTENT) * 0.6
		var ours := character.overlap_capsule(at, 1)
		var possible := engine_overlaps(at, larger)
		hits += ours.size()
		for body: Object in engine_overlaps(at, smaller).filter(engine_is_reliable):
			check(body in ours, "%s, capsule %d: the mirror misses a body" % [title, i])
		for body: Object in ours.filter(engine_is_reliable):
			check(body in possible, "%s, capsule %d: the mirror has a body too many" % [title, i])
	check(hits > CAPSULES / 20.0, title + ": enough capsules overlap")


func test_random_scenes_answer_as_the_engine_does() -> void:
	spawn_observer()
	for scene: int in SEEDS:
		random.seed = scene
		var level := Node3D.new()
		level.transform = placed(vector(-1, 1), Basis.from_euler(vector(-PI, PI)))
		add_child(level)
		bodies.clear()
		for i: int in BODIES:
			add_body(level)
		for stage: String in ["built", "changed"]:
			await ticks(10)
			compare_rays("seed %d %s" % [scene, stage])
			compare_overlaps("seed %d %s" % [scene, stage])
			change_bodies(level)
		level.free()
