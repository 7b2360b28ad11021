## What the server and its clients have alike, under the root of their multiplayer API.

const Build := preload("res://support/build.gd")
const Walker := preload("res://process/walker.gd")


static func start(root: Node, peer: MultiplayerPeer) -> void:
	# Clients have nothing to say to each other.
	root.multiplayer.server_relay = false
	root.multiplayer.multiplayer_peer = peer
	Build.ground(root)


static func add_player(root: Node, peer: int, at := Vector3.ZERO) -> KinematicCharacterController:
	return Build.character(root, at, {"script": Walker, "name": str(peer), "input_authority": peer})
