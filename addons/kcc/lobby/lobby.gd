@icon("../icons/lobby.svg")
class_name KCCLobby
extends Node3D
## Hosts or joins a game over ENet, and gives every peer a player.
##
## Put it in the level. Players appear at its [Marker3D] children or, if it has none, around the
## node itself. It needs no script: it shows a small menu, and obeys [code]--solo[/code],
## [code]--host[/code], [code]--server[/code], [code]--join=ADDRESS[/code], [code]--port=N[/code]
## and [code]--bind=ADDRESS[/code] on the command line.

## A game began: this machine plays alone, hosts, or has reached its host.
signal started
## A game could not begin. The reason is a sentence to show to the player.
signal failed(reason: String)
## The game is over for this machine. The reason is empty after [method leave].
signal ended(reason: String)
## A player entered the tree. It fires on every peer, for every player.
signal player_spawned(player: KinematicCharacterController)
## A player is about to leave the tree.
signal player_despawned(player: KinematicCharacterController)

## What this machine is doing.
enum State { IDLE, SOLO, HOSTING, JOINING, JOINED }

const CommandLine := preload("command_line.gd")
const Endpoint := preload("endpoint.gd")
const Roster := preload("roster.gd")
## The menu is not preloaded, because its script names this class, and the editor cannot load such a
## cycle.
const MENU := "res://addons/kcc/lobby/menu.tscn"

## The scene that is spawned for each peer. Its root must be a [KinematicCharacterController].
@export var player_scene: PackedScene = preload("../player/third_person.tscn")
## The host to join: an IP address or a name.
@export var address := "127.0.0.1"
## The UDP port to host on or to join. With 0 a host picks a free one, and stores it here.
@export_range(0, 65535) var port := 7777
## The local address to host on. "*" is all of them, and "127.0.0.1" admits only this computer.
@export var bind_address := "*"
## How many clients a host admits.
@export_range(1, 64, 1, "or_greater") var max_clients := 32
## How long [method join] waits for an answer.
@export_range(1.0, 30.0, 0.1, "suffix:s") var join_timeout := 8.0
## Shows a menu for solo, host and join whenever no game is running.
@export var show_menu := true
## Obeys the command line when the node is ready.
@export var use_command_line := true

## What this machine is doing. Do not write to it.
var state := State.IDLE

var _roster := Roster.new()
var _join_timer := Timer.new()


func _init() -> void:
	_roster.name = "Players"
	_roster.child_entered_tree.connect(_announce.bind(player_spawned))
	_roster.child_exiting_tree.connect(_announce.bind(player_despawned))
	add_child(_roster, false, INTERNAL_MODE_BACK)
	_join_timer.one_shot = true
	_join_timer.ignore_time_scale = true
	_join_timer.timeout.connect(_on_connection_failed)
	add_child(_join_timer, false, INTERNAL_MODE_BACK)


# A subclass would replace `_ready` or `_exit_tree`, but Godot calls every script's `_notification`.
func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		_open()
	elif what == NOTIFICATION_EXIT_TREE and state != State.IDLE:
		_disconnect()


## Starts a game with one player and no network.
func play_solo() -> void:
	if _can_start():
		_start(State.SOLO)
		_add_player(multiplayer.get_unique_id())


## Starts a game that others can join. A dedicated host has no player of its own.
func host(dedicated := false) -> void:
	if not _can_start():
		return
	var peer := ENetMultiplayerPeer.new()
	var problem := Endpoint.listen(peer, bind_address, port, max_clients)
	if problem:
		_fail(problem)
		return
	port = peer.host.get_local_port()
	multiplayer.multiplayer_peer = peer
	_start(State.HOSTING)
	if not dedicated:
		_add_player(multiplayer.get_unique_id())


## Starts to connect to [member address]. [signal started] or [signal failed] follows.
func join() -> void:
	if not _can_start():
		return
	var peer := ENetMultiplayerPeer.new()
	var problem := Endpoint.dial(peer, address.strip_edges(), port)
	if problem:
		_fail(problem)
		return
	multiplayer.multiplayer_peer = peer
	state = State.JOINING
	_join_timer.start(join_timeout)


## Leaves the game, or stops trying to join one. When a host leaves, the game ends for everyone.
func leave() -> void:
	_end("")


## The player of a peer, or null if it has none.
func get_player(peer: int) -> KinematicCharacterController:
	return _roster.get_node_or_null(str(peer))


## Every player in the game.
func get_players() -> Array[KinematicCharacterController]:
	return _roster.players()


func _open() -> void:
	multiplayer.peer_connected.connect(_on_peer_connected)
	multiplayer.peer_disconnected.connect(_on_peer_disconnected)
	multiplayer.connected_to_server.connect(_on_connected)
	multiplayer.connection_failed.connect(_on_connection_failed, CONNECT_DEFERRED)
	multiplayer.server_disconnected.connect(_on_server_disconnected, CONNECT_DEFERRED)
	if show_menu:
		add_child(load(MENU).instantiate(), false, INTERNAL_MODE_BACK)
	if use_command_line:
		# Deferred, so that the rest of the scene can connect to the signals first.
		_obey_command_line.call_deferred()


func _obey_command_line() -> void:
	var problem := CommandLine.obey(self, OS.get_cmdline_args() + OS.get_cmdline_user_args())
	if problem:
		_fail(problem)


func _can_start() -> bool:
	if not is_inside_tree():
		push_error("KCCLobby: add the lobby to the tree before starting a game.")
		return false
	leave()
	if not Roster.is_character(player_scene):
		_fail("The lobby's Player Scene needs a KinematicCharacterController as its root.")
		return false
	_roster.player_scene = player_scene
	return true


func _start(new_state: State) -> void:
	state = new_state
	started.emit()


func _fail(reason: String) -> void:
	if not failed.has_connections():
		push_error("KCCLobby: ", reason)
	failed.emit(reason)


func _end(reason: String) -> void:
	if state != State.IDLE:
		_disconnect()
		ended.emit(reason)


func _disconnect() -> void:
	var was_online := state != State.SOLO
	state = State.IDLE
	_join_timer.stop()
	if was_online:
		if multiplayer.has_multiplayer_peer():
			multiplayer.multiplayer_peer.close()
		multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	_roster.clear()


func _add_player(peer: int) -> void:
	# A handler of `started` may have called `leave`.
	if state == State.IDLE:
		return
	var places: Array[Transform3D] = []
	for child: Node in get_children():
		if child is Marker3D:
			places.append(child.global_transform)
	if places.is_empty():
		places.append(global_transform)
	_roster.add(peer, places)


func _announce(node: Node, announcement: Signal) -> void:
	if node is KinematicCharacterController:
		announcement.emit(node)


func _on_peer_connected(peer: int) -> void:
	if state == State.HOSTING:
		_add_player(peer)


func _on_peer_disconnected(peer: int) -> void:
	if state == State.HOSTING and get_player(peer):
		get_player(peer).queue_free()


func _on_connected() -> void:
	if state == State.JOINING:
		_join_timer.stop()
		_start(State.JOINED)


func _on_connection_failed() -> void:
	if state == State.JOINING:
		_disconnect()
		var advice := "Check the address and the port, and that the host is running and has room."
		_fail("No answer from %s on UDP port %d. %s" % [address, port, advice])


func _on_server_disconnected() -> void:
	if state == State.JOINED:
		_end("The host left, or the connection to it was lost.")
