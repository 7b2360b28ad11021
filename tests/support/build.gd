## Small pieces of a level, and characters to put in it.


## A static box between two opposite corners.
static func box(parent: Node, low: Vector3, high: Vector3, title := "") -> StaticBody3D:
	return with_box(StaticBody3D.new(), parent, low, high, title)


## A floor 200 m across whose top is at zero.
static func ground(parent: Node) -> StaticBody3D:
	return box(parent, Vector3(-100, -1, -100), Vector3(100, 0, 100), "Ground")


## Gives a body or an area a box between two opposite corners, and adds it to the parent.
static func with_box(
	object: CollisionObject3D, parent: Node, low: Vector3, high: Vector3, title := ""
) -> CollisionObject3D:
	var shape := BoxShape3D.new()
	shape.size = high - low
	return with_shape(object, parent, shape, (low + high) / 2.0, title)


## Gives a body or an area a shape, and adds it to the parent.
static func with_shape(
	object: CollisionObject3D, parent: Node, shape: Shape3D, at: Vector3, title := ""
) -> CollisionObject3D:
	var holder := CollisionShape3D.new()
	holder.shape = shape
	object.add_child(holder)
	object.position = at
	if not title.is_empty():
		object.name = title
	parent.add_child(object)
	return object


## A character whose properties are set before it spawns. They may include "script" and "name".
static func character(
	parent: Node, at := Vector3.ZERO, properties: Dictionary = {}
) -> KinematicCharacterController:
	var node := KinematicCharacterController.new()
	node.position = at
	for property: String in properties:
		node.set(property, properties[property])
	parent.add_child(node)
	return node
