extends "res://support/test_case.gd"
## The base of the mirror's tests, which ask a character what it can see and walk it into things.

const Build := preload("res://support/build.gd")

const RADIUS := 0.35
## How far a character may stand from what it touches, in metres.
const TOUCHING := 0.012
const EXACT := 0.001

var character: KinematicCharacterController

var _server_objects: Array[RID] = []


func _exit_tree() -> void:
	for rid: RID in _server_objects:
		PhysicsServer3D.free_rid(rid)


func spawn(at := Vector3.ZERO, properties := {}) -> void:
	character = Build.character(self, at, properties)


## A character that stays where it is put, to ask questions of.
func spawn_observer(at := Vector3(0, 50, 0)) -> void:
	spawn(at, {"gravity": Vector3.ZERO})


## How many colliders have not been read yet.
func waiting() -> float:
	return Performance.get_custom_monitor("KCC/colliders_waiting")


func until_built() -> void:
	await ticks(1)
	while waiting() > 0.0:
		await ticks(1)


func feet() -> Vector3:
	return character.fixed_data.target_position


## The height of the first surface on the way down from 20 m, or -INF.
func height_at(x: float, z: float) -> float:
	var hit := character.cast_ray(Vector3(x, 20, z), Vector3(x, -20, z))
	return hit.position.y if hit else -INF


## The x of the first surface on the way along +x from the character's waist, or INF.
func wall_ahead() -> float:
	var waist := feet() + Vector3.UP
	var hit := character.cast_ray(waist, waist + Vector3.RIGHT * 20.0)
	return hit.position.x if hit else INF


## Walks along +x for a second, which is nearly 6 m.
func walk_right() -> void:
	character.set_input_direction(Vector3.RIGHT)
	await ticks(60)
	character.set_input_direction(Vector3.ZERO)


func check_stopped_at(x: float, message: String) -> void:
	await walk_right()
	check_near(feet().x, x - RADIUS, TOUCHING, message)


func check_passes(x: float, message: String) -> void:
	await walk_right()
	check(feet().x > x + 1.0, "%s: only got to %s" % [message, feet()])


func check_stands_at(height: float, message: String) -> void:
	check_near(feet().y, height, TOUCHING, message)
	check(character.fixed_data.is_grounded, message + ": grounded")


## A wall whose near face is at some x.
func wall_at(x: float, object: CollisionObject3D = null) -> CollisionObject3D:
	if object == null:
		object = StaticBody3D.new()
	return Build.with_box(object, self, Vector3(x, 0, -2), Vector3(x + 0.5, 3, 2))


func solid(shape: Shape3D, at := Vector3.ZERO) -> StaticBody3D:
	return Build.with_shape(StaticBody3D.new(), self, shape, at)


## A new shape of some class, with some properties.
func shape_of(type: StringName, properties := {}) -> Shape3D:
	var shape: Shape3D = ClassDB.instantiate(type)
	for property: String in properties:
		shape.set(property, properties[property])
	return shape


## The two triangles of a square round the origin, whose front faces up.
func square(half: float) -> PackedVector3Array:
	var faces := PackedVector3Array()
	for corner: int in [0, 1, 2, 1, 3, 2]:
		faces.append(Vector3((corner & 1) * 2 - 1, 0, (corner & 2) - 1) * half)
	return faces


## A static body with no node. It keeps its shape alive, and is freed with the test.
func server_body(shape: Shape3D, pose := Transform3D.IDENTITY) -> RID:
	var body := PhysicsServer3D.body_create()
	set_meta("shape_%d" % body.get_id(), shape)
	PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_set_space(body, get_viewport().find_world_3d().space)
	PhysicsServer3D.body_add_shape(body, shape.get_rid(), pose)
	_server_objects.append(body)
	return body


func free_server_body(body: RID) -> void:
	_server_objects.erase(body)
	PhysicsServer3D.free_rid(body)


func placed(at: Vector3, basis := Basis.IDENTITY) -> Transform3D:
	return Transform3D(basis, at)
