extends "res://support/test_case.gd"
## A server that disconnects a client logs no error while the goodbye is under way. Loopback only.

const Build := preload("res://support/build.gd")


func _enter_tree() -> void:
	get_tree().multiplayer_poll = false


func _exit_tree() -> void:
	get_tree().multiplayer_poll = true


func add_machine(peer: MultiplayerPeer) -> Node:
	var machine := SubViewport.new()
	machine.own_world_3d = true
	add_child(machine)
	get_tree().set_multiplayer(SceneMultiplayer.new(), machine.get_path())
	machine.multiplayer.multiplayer_peer = peer
	Build.ground(machine)
	Build.character(machine, Vector3.ZERO, {"name": "Bot"})
	return machine


func poll(machines: Array[Node]) -> void:
	await ticks(1)
	OS.delay_msec(2)
	for machine: Node in machines:
		machine.multiplayer.poll()


func kick(server: MultiplayerPeer, client: MultiplayerPeer) -> void:
	var machines: Array[Node] = [add_machine(server), add_machine(client)]
	while not machines[1].get_node("Bot").is_in_view():
		await poll(machines)
	server.disconnect_peer(client.get_unique_id())
	check_eq(machines[0].multiplayer.get_peers().size(), 1, "the peer is still listed")
	# The client's answer takes a round trip of 150 ms.
	for tick: int in 9:
		await poll([machines[0]])
	for machine: Node in machines:
		get_tree().set_multiplayer(null, machine.get_path())
		machine.free()


func test_over_enet() -> void:
	var server := ENetMultiplayerPeer.new()
	var client := ENetMultiplayerPeer.new()
	server.set_bind_ip("127.0.0.1")
	server.create_server(0)
	client.create_client("127.0.0.1", server.host.get_local_port())
	await kick(server, client)


func test_over_websocket() -> void:
	var server := WebSocketMultiplayerPeer.new()
	var client := WebSocketMultiplayerPeer.new()
	var port := 40000
	while server.create_server(port, "127.0.0.1") != OK:
		port += 1
	client.create_client("ws://127.0.0.1:%d" % port)
	await kick(server, client)
