extends SceneTree
## One process of a match on loopback. `cargo xtask test process/` starts all three.
##
## godot --headless --path tests -s res://process/peer.gd -- --role=server|client|late \
##     [--carrier=builtin|synchronizer] [--transport=enet|websocket] [--port=N]

const Arena := preload("res://process/arena.gd")
const Client := preload("res://process/client.gd")
const Flags := preload("res://support/flags.gd")
const Server := preload("res://process/server.gd")


func _initialize() -> void:
	var options := Flags.read(
		{"role": "server", "carrier": "builtin", "transport": "enet", "port": "0"}
	)
	await process_frame
	var arena := Arena.new(options.carrier == "synchronizer")
	root.add_child(arena)
	var uses_websocket: bool = options.transport == "websocket"
	if options.role == "server":
		var server := Server.new(arena)
		root.add_child(server)
		await server.host(uses_websocket)
	else:
		var client := Client.new(arena)
		root.add_child(client)
		await client.join(uses_websocket, int(options.port))
		if options.role == "late":
			await client.play_late()
		else:
			await client.play_first()
		await client.leave()
	print("PASS")
	quit()
