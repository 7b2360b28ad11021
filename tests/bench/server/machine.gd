## What the server and its clients have alike, under the root of their multiplayer API.

const Arena := preload("res://bench/brawl/arena.gd")
const Player := preload("res://bench/brawl/player.gd")

## In metres.
const ARENA_WIDTH := 60


static func start(root: Node, peer: MultiplayerPeer) -> void:
	# Clients have nothing to say to each other.
	root.multiplayer.server_relay = false
	root.multiplayer.multiplayer_peer = peer
	Arena.build(root, ARENA_WIDTH)


static func add_player(root: Node, peer: int, at := Vector3.ZERO) -> KinematicCharacterController:
	var player := Player.new(peer, ARENA_WIDTH)
	player.name = str(peer)
	player.position = at
	player.input_authority = peer
	root.add_child(player)
	return player
