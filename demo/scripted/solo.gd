extends SceneTree
## Plays through a hidden server, in real time, and prints PASS or FAIL:
##   godot --headless --path demo -s res://scripted/solo.gd

const Main := preload("res://main.gd")

const PATIENCE_SECONDS := 60.0
## Longer than ENet usually waits for a silent peer.
const BREAKPOINT_MS := 9000
const LEAST_ROUND_TRIP := 0.15
## At a run, the ghost of that round trip is at least this many metres behind.
const LEAST_TRAIL := 0.5

var _has_failed := false


func _initialize() -> void:
	Engine.max_fps = 60
	var main: Main = load("res://main.tscn").instantiate()
	root.add_child(main)
	await process_frame
	var lobby := main.lobby
	lobby.play_through_hidden_server()
	await _until(
		"the bots", func() -> bool: return lobby.get_players().size() == Main.MOST_BOTS + 1
	)
	lobby.change_level(Main.GYM)
	await _until(
		"the gym", func() -> bool: return main.is_gym() and lobby.get_players().size() == 1
	)
	OS.delay_msec(BREAKPOINT_MS)
	Input.action_press(&"move_forward")
	await _until("a ghost that trails the player", _is_ahead_of_ghost.bind(lobby))
	if _has_failed:
		quit(1)
		return
	var port: int = root.multiplayer.multiplayer_peer.get_peer(1).get_remote_port()
	lobby.leave()
	await _until(
		"the server's port to be free",
		func() -> bool: return PacketPeerUDP.new().bind(port, "127.0.0.1") == OK
	)
	if not _has_failed:
		print("PASS played through a hidden server")
	quit(int(_has_failed))


func _is_ahead_of_ghost(lobby: KCCLobby) -> bool:
	var player := lobby.get_player(root.multiplayer.get_unique_id())
	if player == null or player.get_network_stats().round_trip < LEAST_ROUND_TRIP:
		return false
	var ghost: Node3D = player.get_node(^"Ghost")
	var trail := (ghost.global_position - player.global_position).dot(player.global_basis.z)
	return ghost.is_visible_in_tree() and trail > LEAST_TRAIL


func _until(description: String, condition: Callable) -> void:
	var patience := create_timer(PATIENCE_SECONDS)
	while not _has_failed and not condition.call():
		await process_frame
		if patience.time_left == 0.0:
			_has_failed = true
			print("FAIL gave up waiting for ", description)
