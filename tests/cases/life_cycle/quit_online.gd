extends SceneTree
## Quits while a character is online through a scripted peer, which says when it is freed.

const Build := preload("res://support/build.gd")


class Peer:
	extends "res://support/virtual_peer.gd"

	var witness: WeakRef

	func _notification(what: int) -> void:
		if what == NOTIFICATION_PREDELETE:
			print("the peer is freed ", "in time" if witness.get_ref() else "too late")


func _initialize() -> void:
	await physics_frame
	var peer := Peer.new(1)
	peer.witness = weakref(self)
	var api := SceneMultiplayer.new()
	api.multiplayer_peer = peer
	set_multiplayer(api)
	Build.character(root, Vector3.ZERO, {"name": "Player"})
	root.tree_exiting.connect(set_multiplayer.bind(SceneMultiplayer.new()))
	for i: int in 5:
		await physics_frame
	quit()
