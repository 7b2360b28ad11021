extends SceneTree
## Made the files in this folder, with the library of release 0.1.0 (commit 5cb737a). It is kept to
## show what they hold, and refuses to replace them.
##
## godot --headless --fixed-fps 60 --path tests -s res://cases/released/make.gd

const Build := preload("res://support/build.gd")
const RampingSpeed := preload("ramping_speed.gd")
const Values := preload("values.gd")
const Walker := preload("walker.gd")

const FOLDER := "res://cases/released/"
const TICKS := 300


func _initialize() -> void:
	if FileAccess.file_exists(FOLDER + "level.tscn"):
		printerr("The released files are never made again.")
		quit(1)
		return
	_save_processor("mud.tres", -0.0625, -3)
	_save_processor("haste.tres", 0.125, 5)
	_save_level()
	await physics_frame
	var level: Node = load(FOLDER + "level.tscn").instantiate()
	root.add_child(level)
	await physics_frame
	var recording := await _record(level)
	quit(recording.save(FOLDER + "walk.kccrec"))


func _processor(change_per_tick: float, priority: int) -> KCCProcessor:
	var processor := RampingSpeed.new()
	processor.change_per_tick = change_per_tick
	processor.priority = priority
	processor.networked_properties = ["ticks_active"]
	processor.unnetworked_properties = ["calls"]
	return processor


func _save_processor(file: String, change_per_tick: float, priority: int) -> void:
	ResourceSaver.save(_processor(change_per_tick, priority), FOLDER + file)


func _save_level() -> void:
	var level := Node3D.new()
	level.name = "Released"
	Build.ground(level)
	for step: int in 3:
		var low := Vector3(6.0 + 0.5 * step, 0, -1)
		Build.box(level, low, Vector3(9, 0.25 * (step + 1), 1), "Step%d" % step)
	Build.box(level, Vector3(11, 0, -3), Vector3(11.5, 3, 3), "Wall")
	var carrier := KCCProcessorCarrier.new()
	carrier.name = "Carrier"
	carrier.processor = load(FOLDER + "mud.tres")
	Build.with_box(Area3D.new(), level, Vector3(13, 0, -1), Vector3(14, 2, 1), "Mud").add_child(
		carrier
	)
	_add_platform(level)
	_add_characters(level)
	for node: Node in level.find_children("*", "", true, false):
		if node is CollisionShape3D:
			node.name = "Shape"
		node.owner = level
	var scene := PackedScene.new()
	scene.pack(level)
	ResourceSaver.save(scene, FOLDER + "level.tscn")
	level.free()


func _add_platform(level: Node) -> void:
	var path := Path3D.new()
	path.name = "Path"
	path.curve = Curve3D.new()
	path.curve.add_point(Vector3(0, 2, 20))
	path.curve.add_point(Vector3(6, 3, 20))
	level.add_child(path)
	var sway := Animation.new()
	sway.add_track(Animation.TYPE_VALUE)
	sway.track_set_path(0, "Platform:rotation")
	sway.track_insert_key(0, 0.0, Vector3.ZERO)
	sway.track_insert_key(0, 1.0, Vector3(0.0625, 0, 0))
	sway.loop_mode = Animation.LOOP_PINGPONG
	var library := AnimationLibrary.new()
	library.add_animation(&"sway", sway)
	var animator := AnimationPlayer.new()
	animator.name = "Animator"
	animator.add_animation_library(&"", library)
	level.add_child(animator)
	var platform := KCCPlatform.new()
	Build.with_box(platform, level, Vector3(-3, 1.75, 17), Vector3(3, 2.25, 23), "Platform")
	platform.path = path
	platform.animation_player = animator
	for property: String in Values.PLATFORM:
		platform.set(property, Values.PLATFORM[property])


func _add_characters(level: Node) -> void:
	var walker := Build.character(level, Vector3.ZERO, {name = "Walker", script = Walker})
	walker.networked_properties = ["stamina", "dashes", "is_tired", "last_dash_at"]
	walker.unnetworked_properties = ["trace"]
	walker.processors = [_processor(1.0 / 1024.0, 1)]
	var properties := {name = "Configured", script = Walker, dash_speed = 9.5}
	var configured := Build.character(level, Vector3(-8, 1, 4), properties.merged(Values.CHARACTER))
	configured.processors = [load(FOLDER + "haste.tres"), _processor(0.5, 7)]


func _record(level: Node) -> KCCRecording:
	var walker: Walker = level.get_node("Walker")
	var haste: KCCProcessor = load(FOLDER + "haste.tres")
	var recording := KCCRecording.start(walker)
	walker.steering = Vector3.RIGHT
	for tick: int in TICKS:
		walker.held = {5: &"jump", 190: &"dash"}.get(tick, &"")
		match tick:
			80:
				walker.set_ignore_collider(level.get_node("Wall"))
			160:
				walker.add_modifier(haste)
			180:
				walker.remove_modifier(haste)
			200:
				walker.add_external_impulse(Vector3(0, 0, 6))
			225:
				walker.steering = Vector3.ZERO
			230:
				walker.teleport(level.get_node("Platform").position + Vector3(0.5, 0.5, 0))
		await physics_frame
	recording.stop()
	return recording
