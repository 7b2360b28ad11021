extends Node
## A dedicated server under load or, given the server's port, a part of its clients. Linux only.
##
## cargo xtask bench server [--seconds=300] [--clients=64]

const Clients := preload("res://bench/server/clients.gd")
const Flags := preload("res://support/flags.gd")
const Server := preload("res://bench/server/server.gd")


func _ready() -> void:
	var options := Flags.read({"seconds": "300", "clients": "64", "part": "0/1"})
	Engine.max_fps = Engine.physics_ticks_per_second
	# The root refuses children until the scene is ready.
	await get_tree().process_frame
	if options.has("port"):
		var clients := Clients.new()
		add_child(clients)
		var part: PackedStringArray = options.part.split("/")
		var count := range(int(part[0]), int(options.clients), int(part[1])).size()
		await clients.play(count, int(options.port))
	else:
		var server := Server.new()
		add_child(server)
		await server.serve(int(options.clients), float(options.seconds))
	print("PASS")
	get_tree().quit()
