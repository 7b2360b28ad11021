extends "res://support/test_case.gd"
## What the tests of entities share.

const Build := preload("res://support/build.gd")
const Network := preload("res://support/network.gd")
const ROCKET := preload("res://cases/entities/rocket.tscn")


## A character that runs a function in each tick, and another in the tick of each press.
class Player:
	extends KinematicCharacterController
	var on_tick := Callable()
	var on_use := Callable()
	var direction := Vector3.ZERO
	var pitch := 0.0
	var aim := Vector3.ZERO
	var is_pressing := false
	var corrections := 0
	var coins := 0

	func _init() -> void:
		networked_properties = ["coins"]
		corrected.connect(func(_error: Vector3) -> void: corrections += 1)

	func _gather_input(input: KCCInput) -> void:
		input.direction = direction
		input.look_pitch = pitch
		input.set_button(&"use", is_pressing)
		input.set_value(&"aim", aim)
		if Engine.is_in_physics_frame():
			is_pressing = false

	func _tick(input: KCCInput, _delta: float) -> void:
		if on_tick.is_valid():
			on_tick.call(self)
		if on_use.is_valid() and input.is_just_pressed(&"use"):
			on_use.call(self)

	func eye() -> Vector3:
		return data.target_position + Vector3.UP * 1.6

	func fire(scene: PackedScene) -> KCCEntity:
		return spawn_predicted(scene, Transform3D(Basis.looking_at(data.look_direction), eye()))


## An entity that runs a function in each tick.
class Thing:
	extends KCCEntity
	signal rang(count: int)
	var on_tick := Callable()
	var count := 0
	var age := 0.0

	func _init() -> void:
		networked_properties = ["count", "age"]

	func _tick(delta: float) -> void:
		if on_tick.is_valid():
			on_tick.call(self, delta)


func add_player(machine: Node, properties := {}, at := Vector3.ZERO) -> Player:
	var all := {"script": Player, "name": "Player", "input_authority": 2 if machine != self else 0}
	return Build.character(machine, at, all.merged(properties, true))


func add_thing(parent: Node, on_tick := Callable(), at := Vector3.ZERO, title := "Thing") -> Thing:
	var thing := Thing.new()
	thing.name = title
	thing.position = at
	thing.on_tick = on_tick
	parent.add_child(thing)
	return thing


## Starts a game whose machines have a floor and whatever [param fill] adds, and lets it settle.
func start(fill: Callable, clients := 1, round_trip := 9, loss := 0.0) -> Network:
	var with_ground := func(machine: Node) -> void:
		Build.ground(machine)
		fill.call(machine)
	var network := Network.new(with_ground, round_trip, loss)
	add_child(network)
	for i: int in clients:
		network.join()
	await ticks(150)
	for player: Node in network.find_children("*", "KinematicCharacterController", true, false):
		player.set("corrections", 0)
	return network


## The nodes at one path on the server and on each client.
func everywhere(network: Network, path: NodePath) -> Array:
	var machines: Array = [network.server] + network.clients
	return machines.map(func(machine: Node) -> Node: return machine.get_node_or_null(path))


## The values of one property of those nodes.
func values(network: Network, path: NodePath, property: NodePath) -> Array:
	return everywhere(network, path).map(
		func(node: Node) -> Variant: return node.get_indexed(property) if node else null
	)


func rockets_in(machine: Node) -> Array[Node]:
	return get_tree().get_nodes_in_group(&"rockets").filter(machine.is_ancestor_of)
