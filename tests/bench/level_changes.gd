extends SceneTree
## What it costs to load a large level, to spawn in it and to change it.
##
## godot --headless --fixed-fps 60 --path tests -s res://bench/level_changes.gd -- \
##     [--work=ahead|together|edits|shift] [--bodies=50000]
##
## ahead: the longest frame while a level is read with no character, and from each of three spawns.
## together: the longest frame after a level and a character are added in one.
## edits: microseconds that adding, removing and resizing one body add to a frame.
## shift: the frame in which the level is moved, with a character and before there is one.

const Build := preload("res://support/build.gd")
const Flags := preload("res://support/flags.gd")
const Report := preload("res://support/report.gd")

const DEFAULTS := {"work": "ahead", "bodies": "50000"}
## Longer than a space stays awake without a character.
const EMPTY_TICKS := 660
const TIMED_TICKS := 300

var _level := Node3D.new()
var _tile := BoxShape3D.new()
var _middle: Vector3
var _fallen := 0


func _initialize() -> void:
	var options := Flags.read(DEFAULTS)
	await process_frame
	Report.print_features(root.world_3d)
	var across := ceili(sqrt(int(options.bodies)))
	for i: int in int(options.bodies):
		var at := Vector3(i % across, -0.5, floori(float(i) / across))
		Build.with_shape(StaticBody3D.new(), _level, _tile, at, "Tile%d" % i)
	_middle = Vector3(across, 0, across) / 2.0
	root.add_child(_level)
	print(await call("measure_" + options.work), " fallen=%d" % _fallen)
	quit()


func measure_ahead() -> String:
	await take_in_level()
	var reading := await longest_frame(EMPTY_TICKS)
	var spawning := 0.0
	for at: Vector3 in [_middle, Vector3.ONE * 3.0, _middle * 1.5]:
		var began := Time.get_ticks_usec()
		var character := walker(at * Vector3(1, 0, 1))
		spawning = maxf(spawning, await longest_frame(TIMED_TICKS, began))
		dismiss(character)
		spawning = maxf(spawning, await longest_frame(EMPTY_TICKS))
	return "reading_ms=%.2f spawning_ms=%.2f" % [reading, spawning]


func measure_together() -> String:
	await take_in_level()
	var began := Time.get_ticks_usec()
	var character := walker(_middle)
	var first := Engine.get_process_frames()
	var longest := await longest_frame(1, began)
	longest = maxf(longest, await until_read())
	var frames := Engine.get_process_frames() - first
	longest = maxf(longest, await longest_frame(60))
	dismiss(character)
	return "longest_ms=%.2f frames=%d" % [longest, frames]


func measure_edits() -> String:
	var character := Build.character(root, _middle)
	var blast := SphereShape3D.new()
	Build.with_shape(Area3D.new(), _level, blast, _middle + Vector3.UP * 50.0)
	await until_read()
	var added: Array[Node] = []
	var add := func() -> void:
		var at := _middle + Vector3(added.size() % 20, 30, floori(added.size() / 20.0))
		added.append(Build.with_shape(StaticBody3D.new(), root, _tile, at))
	var figures := [
		await extra_usec(add),
		await extra_usec(func() -> void: added.pop_back().free()),
		await extra_usec(func() -> void: blast.radius += 0.001),
	]
	dismiss(character)
	return "add_us=%.1f remove_us=%.1f resize_us=%.1f" % figures


func measure_shift() -> String:
	await until_read()
	var alone := await shift([_level])
	var character := walker(_level.position + _middle)
	await until_read()
	var with_character := await shift([_level, character])
	await longest_frame(60)
	dismiss(character)
	return "engine_ms=%.1f shift_ms=%.1f" % [alone, with_character]


## Has the engine do what it puts off until the frame after a level is added.
func take_in_level() -> void:
	_level.get_children().map(func(tile: Node3D) -> void: tile.force_update_transform())
	var ray := PhysicsRayQueryParameters3D.create(Vector3.UP, Vector3.DOWN)
	root.world_3d.direct_space_state.intersect_ray(ray)


func walker(at: Vector3) -> KinematicCharacterController:
	var character := Build.character(root, at)
	character.set_input_direction(Vector3(0.6, 0, 0.8) * 0.3)
	return character


func dismiss(character: KinematicCharacterController) -> void:
	_fallen += int(character.position.y < -0.1)
	character.free()


func shift(nodes: Array[Node3D]) -> float:
	await physics_frame
	var began := Time.get_ticks_usec()
	for node: Node3D in nodes:
		node.position.x += 1000.0
	return await longest_frame(1, began)


## In milliseconds. The first frame counts from a time.
func longest_frame(count: int, began := Time.get_ticks_usec()) -> float:
	var longest := 0
	for i: int in count:
		await process_frame
		longest = maxi(longest, Time.get_ticks_usec() - began)
		began = Time.get_ticks_usec()
	return longest / 1000.0


## Returns the longest frame on the way.
func until_read() -> float:
	var longest := 0.0
	while Performance.get_custom_monitor("KCC/colliders_waiting") > 0.0:
		longest = maxf(longest, await longest_frame(1))
	return longest


## The median of what an edit adds to a frame. Frames with and without one take turns.
func extra_usec(edit: Callable) -> float:
	var extras: Array[float] = []
	for i: int in TIMED_TICKS:
		await process_frame
		var without := await longest_frame(1)
		var began := Time.get_ticks_usec()
		edit.call()
		extras.append(await longest_frame(1, began) - without)
	extras.sort()
	return extras[TIMED_TICKS >> 1] * 1000.0
