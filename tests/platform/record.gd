extends SceneTree
## Records a walk that has every kind of trigonometry in it: hulls, a stretched cylinder, a start at
## an angle and a spinning platform. It prints a hash of the walk, which must be the same
## on every machine.
##
## godot --headless --fixed-fps 60 --path tests -s res://platform/record.gd -- FILE

const Build := preload("res://support/build.gd")
const Report := preload("res://support/report.gd")

const TICKS := 1200
const ROCKS := 14
## In metres from the middle.
const RING := 5.0


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	if arguments.size() != 1:
		printerr("name the file to write")
		quit(Report.BAD_ARGUMENTS)
		return
	await physics_frame
	var level := _build_level()
	var facing := {name = "Walker", basis = KCCMath.turn(Vector3.UP, 0.7)}
	var walker := Build.character(level, Vector3(0, 1, 1), facing)
	await physics_frame
	var recording := KCCRecording.start(walker)
	var touched: Dictionary[StringName, bool] = {}
	var path := []
	for tick: int in TICKS:
		var goal := KCCMath.turn(Vector3.UP, tick * 0.011).x * RING
		walker.set_input_direction((goal - walker.position).slide(Vector3.UP).limit_length())
		if tick % 70 == 69 and walker.fixed_data.is_grounded:
			walker.jump(Vector3.UP * 5.0)
		await physics_frame
		var data := walker.fixed_data
		path.append([data.target_position, data.real_velocity, data.ground_normal, data.look_yaw])
		var ground: Node = data.ground_collider
		if ground:
			touched[ground.name] = true
	recording.stop()
	print("walk=", var_to_bytes(path).hex_encode().sha256_text())
	if not touched.has(&"Platform") or touched.size() < ROCKS / 2.0:
		push_error("the walk missed the platform or most of the rocks")
	quit(recording.save(arguments[0]))


func _build_level() -> Node3D:
	var level := Node3D.new()
	level.name = "Level"
	root.add_child(level)
	Build.ground(level)
	var platform := KCCPlatform.new()
	platform.spin = Vector3(0.01, 1.3, 0)
	Build.with_box(platform, level, Vector3(-2, 0, -2), Vector3(2, 0.3, 2), "Platform")
	for index: int in ROCKS:
		var place := KCCMath.turn(Vector3.UP, TAU * index / ROCKS).x * RING
		var rock := Build.with_shape(
			StaticBody3D.new(), level, _rock(index), place, "Rock%d" % index
		)
		var stretch := Basis.from_scale(Vector3(1.0, 0.4, 1.3))
		rock.basis = KCCMath.turn(Vector3(1, index, 2), 0.3) * stretch
	return level


func _rock(index: int) -> Shape3D:
	if index % 3 == 0:
		return CylinderShape3D.new()
	var points := PackedVector3Array()
	for corner: int in index + 3:
		var rim := KCCMath.turn(Vector3.UP, TAU * corner / (index + 3)).x
		points.append_array([rim, rim * 0.5 + Vector3.UP])
	var hull := ConvexPolygonShape3D.new()
	hull.points = points
	return hull
