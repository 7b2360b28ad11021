extends Node
## A server and its clients in one process, each with its own world and multiplayer API.
##
## Add it to the test, give it a function that fills a machine with the level and the characters, and
## let clients join. The function gets the machine's root, and must name what it adds.

const VirtualPeer := preload("res://support/virtual_peer.gd")

## The peer id of the first client. Later ones count up from it.
const FIRST_CLIENT := 2

## The server's root.
var server: Node
## The clients' roots, in the order in which they joined.
var clients: Array[Node] = []

var _populate: Callable
var _round_trip_ticks := 0
var _loss := 0.0


## The default round trip is 150 ms at 60 ticks a second.
func _init(populate: Callable, round_trip_ticks := 9, loss := 0.0) -> void:
	_populate = populate
	_round_trip_ticks = round_trip_ticks
	_loss = loss


func _ready() -> void:
	server = _add_machine("Server", 1, ceili(_round_trip_ticks / 2.0))


## Adds a client, and returns its root.
func join() -> Node:
	var id := FIRST_CLIENT + clients.size()
	var client := _add_machine("Client%d" % id, id, floori(_round_trip_ticks / 2.0))
	peer_of(server).accept(peer_of(client))
	clients.append(client)
	return client


## A machine's end of the link, whose delay and loss may be changed at any time.
func peer_of(machine: Node) -> VirtualPeer:
	return machine.multiplayer.multiplayer_peer


func _add_machine(title: String, id: int, delay: int) -> Node:
	var machine := SubViewport.new()
	machine.name = title
	machine.own_world_3d = true
	add_child(machine)
	var peer := VirtualPeer.new(id)
	peer.delay = delay
	peer.loss = _loss
	var api := SceneMultiplayer.new()
	get_tree().set_multiplayer(api, machine.get_path())
	api.multiplayer_peer = peer
	machine.tree_exited.connect(get_tree().set_multiplayer.bind(null, machine.get_path()))
	_populate.call(machine)
	return machine
