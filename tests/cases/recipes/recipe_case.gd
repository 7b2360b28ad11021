extends "res://support/test_case.gd"
## What the tests of docs/recipes.md share. Players are driven through the Input Map.

const Build := preload("res://support/build.gd")
const Manual := preload("res://support/manual.gd")
const Network := preload("res://support/network.gd")
const PLAYER := preload("res://addons/kcc/player/third_person.tscn")

var network: Network
## The errors that the first client's "Player" has been corrected by since the match settled.
var corrections: Array[Vector3] = []


func _enter_tree() -> void:
	InputMap.add_action(&"fire")
	InputMap.add_action(&"use")


func _exit_tree() -> void:
	for action: StringName in InputMap.get_actions():
		Input.action_release(action)
	InputMap.load_from_project_settings()


func recipe(heading: String, index := 0) -> GDScript:
	return Manual.whole_script("recipes.md", heading, index)


## The ready-made player with another script. The caller adds it to the tree.
func make_player(script: GDScript, title: String, peer: int, at := Vector3.ZERO) -> KCCPlayer:
	var player: Node3D = PLAYER.instantiate()
	player.set_script(script)
	player.name = title
	player.position = at
	player.set("input_authority", peer)
	return player


## Starts a match at 150 ms with two clients, each machine with a floor and what [param fill] adds.
func start(fill: Callable, loss := 0.0) -> void:
	var populate := func(machine: Node) -> void:
		Build.ground(machine)
		fill.call(machine)
	network = Network.new(populate, 9, loss)
	add_child(network)
	network.join()
	network.join()
	await ticks(150)
	network.clients[0].get_node("Player").corrected.connect(corrections.append)


## The nodes at one path on the server, on the client that plays and on the one that looks on.
func everywhere(path: NodePath) -> Array:
	var machines: Array = [network.server] + network.clients
	return machines.map(func(machine: Node) -> Node: return machine.get_node(path))


## The values of one property of those nodes.
func values(path: NodePath, property: StringName) -> Array:
	return everywhere(path).map(func(node: Node) -> Variant: return node.get(property))


## How many nodes of a group each of the three machines has.
func count(group: StringName) -> Array:
	var nodes := get_tree().get_nodes_in_group(group)
	return everywhere(^".").map(
		func(machine: Node) -> int: return nodes.filter(machine.is_ancestor_of).size()
	)


func tap(action: StringName) -> void:
	Input.action_press(action)
	await ticks(2)
	Input.action_release(action)
	await ticks(1)


## Waits until this frame's drawing is done.
func drawn() -> void:
	await get_tree().create_timer(0.0).timeout
