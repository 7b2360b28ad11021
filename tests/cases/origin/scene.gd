extends SubViewport
## A world of walkers, a ship and a platform, which shifts itself and notes what they do.

enum When { PHYSICS, PROCESS, DEFERRED, TICK }
## What is moved: the level's root and the characters, a parent of both, every body, or the root and
## then the characters by teleport().
enum How { LEVEL, PARENT, EACH, TELEPORT }
enum Teleport { NONE, BEFORE, AFTER }

const Build := preload("res://support/build.gd")

var offset := Vector3.ZERO
var when := When.PHYSICS
var how := How.LEVEL
var teleport := Teleport.NONE
var shift_ticks: Array = [40]
var jump_tick := -1
var tiles_a_side := 5
var turns := false
var syncs_ship := false
var has_terrain := false

## The sum of the shifts so far.
var origin := Vector3.ZERO
var characters: Array[KinematicCharacterController] = []
## Each character's signals, and the ticks in which it is off the ground.
var signals: Array[String] = []
## Each character's place in the level and its yaw, in every tick and in every drawn frame.
var samples: Dictionary[String, PackedVector4Array] = {}

var _root := Node3D.new()
var _level := Node3D.new()
var _ship := AnimatableBody3D.new()
var _tick := 0
var _drawn_tick := 0


class Body:
	extends KCCCharacterBody

	func _tick(_input: KCCInput, delta: float) -> void:
		get_viewport().call(&"shift_in_tick")
		velocity = Vector3(0.0, velocity.y - 10.0 * delta, 2.0)
		move_and_slide()


## A floor that follows its node as a voxel terrain's does.
class Terrain:
	extends Node3D

	var _body := PhysicsServer3D.body_create()
	var _shape := BoxShape3D.new()

	func _ready() -> void:
		_shape.size = Vector3(40, 1, 40)
		PhysicsServer3D.body_set_mode(_body, PhysicsServer3D.BODY_MODE_STATIC)
		PhysicsServer3D.body_add_shape(
			_body, _shape.get_rid(), Transform3D(Basis(), Vector3.DOWN / 2.0)
		)
		PhysicsServer3D.body_attach_object_instance_id(_body, get_instance_id())
		PhysicsServer3D.body_set_space(_body, get_world_3d().space)
		set_notify_transform(true)

	func _notification(what: int) -> void:
		if what == NOTIFICATION_TRANSFORM_CHANGED:
			PhysicsServer3D.body_set_state(
				_body, PhysicsServer3D.BODY_STATE_TRANSFORM, global_transform
			)
		elif what == NOTIFICATION_PREDELETE:
			PhysicsServer3D.free_rid(_body)


class Camera:
	extends Node

	func _process(_delta: float) -> void:
		get_viewport().call(&"note_drawn")


func _init(options: Dictionary) -> void:
	own_world_3d = true
	for option: String in options:
		set(option, options[option])


func _ready() -> void:
	add_child(_root)
	_root.add_child(_level)
	_build_level()
	var camera := Camera.new()
	camera.process_priority = 200
	add_child(camera)

	_add(KinematicCharacterController.new(), "Pacer", Vector3(3, 40.5, 0))
	_add(KinematicCharacterController.new(), "Passenger", Vector3(2, 20.5, 0))
	if tiles_a_side > 0 or has_terrain:
		_add(KinematicCharacterController.new(), "Walker", Vector3(-5.03, 0, 0))
		characters[-1].set_input_direction(Vector3.RIGHT)
		_add(Body.new(), "Body", Vector3(0, 0, 3))
		_add(KinematicCharacterController.new(), "Sleeper", Vector3(0, 0, -4))


func _physics_process(_delta: float) -> void:
	_tick += 1
	for character: KinematicCharacterController in characters:
		var data := character.fixed_data
		_note("simulated " + character.name, data.target_position, data.look_yaw)
		if not data.is_grounded:
			signals.append("%s is in the air in tick %d" % [character.name, _tick])
		if _tick == jump_tick:
			character.jump(Vector3.UP * 5.0)
	if when == When.PHYSICS and _tick in shift_ticks:
		_shift()
	var place := Vector3(0.004 * _tick * _tick, 20.0, 0.0)
	_ship.position = place + (origin if how == How.EACH else Vector3.ZERO)


func _process(_delta: float) -> void:
	if _drawn_tick != _tick and _tick in shift_ticks:
		if when == When.PROCESS:
			_shift()
		elif when == When.DEFERRED:
			_shift.call_deferred()
	_drawn_tick = _tick


func shift_in_tick() -> void:
	if when == When.TICK and _tick in shift_ticks:
		_shift()


func note_drawn() -> void:
	for character: KinematicCharacterController in characters:
		_note("drawn " + character.name, character.global_position, character.global_rotation.y)


func _shift() -> void:
	var target := Vector3(1, 0, -2)
	if teleport == Teleport.BEFORE:
		characters[-1].teleport(target + origin)
	origin += offset
	var moved: Array[Node] = [_root if how == How.PARENT else _level]
	if how == How.EACH:
		moved = _level.get_children()
	if how in [How.LEVEL, How.EACH]:
		moved.append_array(characters)
	for node: Node3D in moved:
		node.position += offset
	for character: KinematicCharacterController in characters:
		if how == How.TELEPORT and offset != Vector3.ZERO:
			character.teleport(character.fixed_data.target_position + offset)
	if turns:
		characters[0].rotate_y(0.3)
		characters[2].add_look_rotation(0.0, 0.3)
	if teleport == Teleport.AFTER:
		characters[-1].teleport(target + origin)


func _build_level() -> void:
	var side := 30.0 / maxi(tiles_a_side, 1)
	for x: int in tiles_a_side:
		for z: int in tiles_a_side:
			var low := Vector3(x * side - 15.0, -1.0, z * side - 15.0)
			Build.box(_level, low, low + Vector3(side, 1.0, side))
	if has_terrain:
		_level.add_child(Terrain.new())
	var area := Area3D.new()
	# It is clear of the tiles, which rounding would move in and out of it.
	Build.with_box(area, _level, Vector3(-9, 0.5, -5), Vector3(9, 2, -3))
	area.body_entered.connect(_note_signal.bind("entered the area").unbind(1))
	area.body_exited.connect(_note_signal.bind("left the area").unbind(1))

	_ship.sync_to_physics = syncs_ship
	Build.with_box(_ship, _level, Vector3(-10, 19.5, -10), Vector3(10, 20.5, 10), "Ship")
	var platform := KCCPlatform.new()
	platform.spin = Vector3.UP
	Build.with_box(platform, _level, Vector3(-5, 39.5, -5), Vector3(5, 40.5, 5), "Platform")


func _add(character: KinematicCharacterController, title: String, at: Vector3) -> void:
	character.name = title
	character.position = at
	_root.add_child(character)
	characters.append(character)
	for event: String in ["teleported", "landed", "jumped"]:
		character.connect(event, _note_signal.bind(title + " " + event))
	for event: String in ["collision_entered", "collision_exited"]:
		character.connect(event, _note_signal.bind(title + " " + event).unbind(1))


func _note_signal(what: String) -> void:
	signals.append("%s in tick %d" % [what, _tick])


func _note(title: String, position: Vector3, yaw: float) -> void:
	var place := position - origin
	if title not in samples:
		samples[title] = PackedVector4Array()
	samples[title].append(Vector4(place.x, place.y, place.z, yaw))
