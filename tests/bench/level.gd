extends SceneTree
## What a level costs the addon, beside what it costs without a character.
##
## godot --headless --fixed-fps 60 --path tests -s res://bench/level.gd -- [--work=bodies|mesh]
##
## bodies: microseconds a tick with 10,000 static boxes, and what a walking character adds to that
## (extra), and a plain moving body (body).
## mesh: milliseconds that a million triangles take to load, in the physics engine and the mirror.

const Build := preload("res://support/build.gd")
const Report := preload("res://support/report.gd")

const TILES_ACROSS := 100
const WARM_UP_TICKS := 60
const TIMED_TICKS := 1200
## Each cell is two triangles.
const MESH_CELLS := Vector2i(1000, 500)


func _initialize() -> void:
	if not ClassDB.class_exists("KinematicCharacterController"):
		printerr("KinematicCharacterController is not loaded")
		quit(1)
		return
	await physics_frame
	Report.print_features(root.world_3d)
	match Array(OS.get_cmdline_user_args()):
		[], ["--work=bodies"]:
			await measure_bodies()
		["--work=mesh"]:
			await measure_mesh()
		var unknown:
			printerr("unknown options ", unknown)
			quit(Report.BAD_ARGUMENTS)
			return
	quit()


func measure_bodies() -> void:
	var tile := BoxShape3D.new()
	tile.size = Vector3(4, 1, 4)
	for z: int in TILES_ACROSS:
		for x: int in TILES_ACROSS:
			Build.with_shape(StaticBody3D.new(), root, tile, Vector3(x * 4, -0.5, z * 4))
	await until_read()
	var without := await time_tick()
	var by_body := await time_tick_with_body() - without
	var start := Vector3(100, 0, 100)
	var character := Build.character(root, start)
	character.set_input_direction(Vector3(0.6, 0, 0.8))
	await until_read()
	var extra := await time_tick() - without
	var speed := character.position.distance_to(start) / (WARM_UP_TICKS + TIMED_TICKS) * 60
	var fallen := int(character.position.y < -0.1)
	print(
		(
			"bare_us_per_tick=%.1f extra_us_per_tick=%.1f body_us_per_tick=%.1f mean_speed=%.2f fallen=%d"
			% [without, extra, by_body, speed, fallen]
		)
	)


## The engine's step does more as soon as any body moves, with or without the addon.
func time_tick_with_body() -> float:
	var body := Build.with_shape(AnimatableBody3D.new(), root, CapsuleShape3D.new(), Vector3.UP)
	physics_frame.connect(body.translate.bind(Vector3(0.06, 0, 0.08)))
	var time := await time_tick()
	body.free()
	return time


## Waits until the addon has read the level, which it does over many frames.
func until_read() -> void:
	await physics_frame
	await physics_frame
	while Performance.get_custom_monitor("KCC/colliders_waiting") > 0.0:
		await physics_frame


func time_tick() -> float:
	for tick: int in WARM_UP_TICKS:
		await physics_frame
	var began := Time.get_ticks_usec()
	for tick: int in TIMED_TICKS:
		await physics_frame
	return float(Time.get_ticks_usec() - began) / TIMED_TICKS


## Each side is timed until it has answered a ray, as either may put off building until it must.
func measure_mesh() -> void:
	var faces := hills()
	var from := Vector3(300.3, 9, 200.4)
	var to := from + Vector3.DOWN * 18.0

	var began := Time.get_ticks_usec()
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	Build.with_shape(StaticBody3D.new(), root, shape, Vector3.ZERO)
	var query := PhysicsRayQueryParameters3D.create(from, to)
	var engine_hit := root.world_3d.direct_space_state.intersect_ray(query)
	var engine_ms := (Time.get_ticks_usec() - began) / 1000.0

	# The addon reads a level ahead, so the clock starts before the next frame.
	began = Time.get_ticks_usec()
	await physics_frame
	var mirror_hit := Build.character(root, from).cast_ray(from, to)
	await physics_frame
	var mirror_ms := (Time.get_ticks_usec() - began) / 1000.0

	var error: float = engine_hit.position.distance_to(mirror_hit.position)
	print("engine_ms=%.1f mirror_ms=%.1f error_mm=%.2f" % [engine_ms, mirror_ms, error * 1000.0])


func hills() -> PackedVector3Array:
	var faces := PackedVector3Array()
	var previous := PackedVector3Array()
	for z: int in MESH_CELLS.y + 1:
		var row := PackedVector3Array()
		for x: int in MESH_CELLS.x + 1:
			row.append(Vector3(x, 2.0 * sin(x * 0.2) * cos(z * 0.2), z))
		for x: int in previous.size() - 1:
			faces.append_array([previous[x], previous[x + 1], row[x]])
			faces.append_array([previous[x + 1], row[x + 1], row[x]])
		previous = row
	return faces
