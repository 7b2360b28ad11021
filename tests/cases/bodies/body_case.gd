extends "res://cases/entities/entity_case.gd"
## What the tests of networked rigid bodies share.

const LOSS := 0.02
const LARGEST_CORRECTION := 0.15
## A body is drawn jumping if a frame takes it this much further than any tick does on the server.
const JUMP := 0.1

var network: Network


## Follows a game from the frame in which it is added.
class Judge:
	extends Node
	var network: Network
	var correction := 0.0
	var corrections := 0
	## The longest step of each body on the server, and on any client.
	var steps := [{}, {}]
	var _places := {}

	func _ready() -> void:
		process_priority = 2000000
		for player: Node in network.find_children("*", "KinematicCharacterController", true, false):
			player.corrected.connect(_on_corrected)

	func _process(_delta: float) -> void:
		for body: Node3D in network.find_children("*", "RigidBody3D", true, false):
			var step: float = body.global_position.distance_to(
				_places.get(body, body.global_position)
			)
			var longest: Dictionary = steps[int(not network.server.is_ancestor_of(body))]
			longest[body.name] = maxf(longest.get(body.name, 0.0), step)
			_places[body] = body.global_position

	func jump() -> float:
		var excess := func(title: String) -> float: return steps[1][title] - steps[0][title]
		return steps[0].keys().map(excess).max()

	func _on_corrected(error: Vector3) -> void:
		correction = maxf(correction, error.length())
		corrections += 1


func add_body(parent: Node, shape: Shape3D, at: Vector3, mass: float, title: String) -> RigidBody3D:
	var body := RigidBody3D.new()
	body.mass = mass
	var sync := KCCBodySync.new()
	sync.name = "Sync"
	body.add_child(sync)
	return Build.with_shape(body, parent, shape, at, title)


func add_crate(
	parent: Node, at: Vector3, title := "Crate", size := Vector3(1.2, 0.8, 1.2), mass := 10.0
) -> RigidBody3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return add_body(parent, shape, at + Vector3.UP * size.y / 2.0, mass, title)


func add_ball(parent: Node, at: Vector3, radius := 0.4) -> RigidBody3D:
	var shape := SphereShape3D.new()
	shape.radius = radius
	var ball := add_body(parent, shape, at + Vector3.UP * radius, 1.0, "Ball")
	ball.angular_damp = 3.0
	return ball


## Starts a game at 150 ms with a little loss. Its last client has no character unless given one.
func play(fill: Callable, clients := 2) -> Judge:
	network = await start(fill, clients, 9, LOSS)
	var judge := Judge.new()
	judge.network = network
	add_child(judge)
	return judge


func player_of(client: int, title := "Player") -> Player:
	return network.clients[client].get_node(title)


## Waits until the next frame has been drawn.
func drawn() -> void:
	await get_tree().create_timer(0.0).timeout


func truth(path: NodePath) -> Node3D:
	return network.server.get_node(path)


func check_same_everywhere(path: NodePath) -> void:
	for copy: Node3D in everywhere(network, path):
		check_near(copy.global_position, truth(path).global_position, 0.01, "%s" % copy.get_path())
		var turn := copy.global_basis.get_rotation_quaternion()
		var angle := turn.angle_to(truth(path).global_basis.get_rotation_quaternion())
		check(angle < 0.01, "%s is turned by %f" % [copy.get_path(), angle])


## Lets everything come to rest, and checks what every player has seen.
func finish(judge: Judge, rest_ticks := 240) -> void:
	for player: Node in network.find_children("*", "KinematicCharacterController", true, false):
		player.set("direction", Vector3.ZERO)
	await ticks(rest_ticks)
	check(judge.correction <= LARGEST_CORRECTION, "a correction of %f m" % judge.correction)
	check(judge.jump() <= JUMP, "a body is drawn jumping by %f m" % judge.jump())
	for title: String in judge.steps[0]:
		check_same_everywhere(title)
