extends "recipe_case.gd"
## The recipe's table and its camera. There are four frames to a tick, and all moves at 6 m/s.

const VELOCITY := Vector3(6, 0, 0)
const FRAMES := 24


class Walker:
	extends KinematicCharacterController

	func _gather_input(input: KCCInput) -> void:
		input.direction = Vector3.RIGHT


class Drone:
	extends KCCEntity

	func _tick(delta: float) -> void:
		position += VELOCITY * delta


class Tram:
	extends KCCPlatform

	func _get_pose(time: float, pose: Transform3D) -> Transform3D:
		return pose.translated(VELOCITY * time)


class Drifter:
	extends Node3D

	func _physics_process(delta: float) -> void:
		position += VELOCITY * delta


func _ready() -> void:
	Engine.physics_ticks_per_second = 15


func _exit_tree() -> void:
	super()
	Engine.physics_ticks_per_second = 60
	get_tree().physics_interpolation = false


func test_with_the_setting_off() -> void:
	await _check_table(false)


func test_with_the_setting_on() -> void:
	await _check_table(true)


func test_the_camera_keeps_its_place_behind_the_drawn_character() -> void:
	get_tree().physics_interpolation = true
	Build.ground(self)
	var walker := Build.character(self, Vector3.ZERO, {"script": Walker})
	var camera: Camera3D = recipe("Physics interpolation").new()
	camera.set("target", walker)
	add_child(camera)
	await ticks(10)
	check(await _worst_lag(camera, walker) < 0.001, "it follows exactly")
	walker.teleport(Vector3(-50, 0, 0))
	await ticks(1)
	await drawn()
	check_near(_drawn_at(walker).x, -50.0, 0.5, "a teleport needs no reset")
	camera.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_INHERIT
	await ticks(3)
	check(await _worst_lag(camera, walker) > 0.1, "with Godot's smoothing it trails")


func _check_table(is_on: bool) -> void:
	get_tree().physics_interpolation = is_on
	network = Network.new(_fill, 2)
	add_child(network)
	var client := network.join()
	await ticks(60)
	for path: NodePath in [^"Walker", ^"Walker/Hat", ^"Drone", ^"Tram"]:
		check(await _is_smooth(network.server.get_node(path)), "%s on the host" % path)
		check(await _is_smooth(client.get_node(path)), "%s on a client" % path)
	check(await _is_smooth(client.get_node("Crate")), "a rigid body on a client")
	for path: NodePath in [^"Crate", ^"Drifter", ^"Walker/Drifter"]:
		check_eq(await _is_smooth(network.server.get_node(path)), is_on, "%s on the host" % path)


func _fill(machine: Node) -> void:
	Build.ground(machine)
	var walker := Build.character(machine, Vector3.LEFT * 50, {"script": Walker, "name": "Walker"})
	_add(walker, Node3D.new(), "Hat")
	_add(walker, Drifter.new(), "Drifter").top_level = true
	_add(machine, Drifter.new(), "Drifter")
	_add(machine, Drone.new(), "Drone")
	Build.with_box(Tram.new(), machine, Vector3(0, 5, 0), Vector3(1, 6, 1), "Tram")
	var crate := RigidBody3D.new()
	crate.gravity_scale = 0.0
	crate.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	crate.linear_velocity = VELOCITY
	crate.add_child(KCCBodySync.new(), true)
	Build.with_box(crate, machine, Vector3(0, 10, 0), Vector3(1, 11, 1), "Crate")


func _add(parent: Node, child: Node3D, title: String) -> Node3D:
	child.name = title
	parent.add_child(child)
	return child


## Whether the node is drawn moving by about the same distance in every frame.
func _is_smooth(node: Node3D) -> bool:
	# The engine starts to keep a node's past pose when it is first asked for it.
	for frame: int in 8:
		await drawn()
		_drawn_at(node)
	var last := _drawn_at(node)
	var worst := 0.0
	for frame: int in FRAMES:
		await drawn()
		worst = maxf(worst, (_drawn_at(node) - last).distance_to(VELOCITY / 60.0))
		last = _drawn_at(node)
	return worst < 0.03


func _worst_lag(camera: Camera3D, target: Node3D) -> float:
	var worst := 0.0
	for frame: int in FRAMES:
		await drawn()
		var wanted: Vector3 = _drawn_at(target) + camera.get("offset")
		worst = maxf(worst, camera.get_camera_transform().origin.distance_to(wanted))
	return worst


## For a node that the engine does not smooth, its interpolated transform is outdated until the very
## end of the frame, when it becomes the plain one.
func _drawn_at(node: Node3D) -> Vector3:
	if not node.is_physics_interpolated_and_enabled():
		return node.global_position
	return node.get_global_transform_interpolated().origin
