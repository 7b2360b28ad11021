@icon("../icons/lobby.svg")
class_name KCCLobby
extends Node3D
## Hosts or joins a game over ENet, gives every peer a player, and keeps them together through
## respawns and changes of level.
##
## Put it in the level. Players appear at the nodes in the group [code]kcc_spawn_points[/code], or
## else at its [Marker3D] children, or else around the node itself. It needs no script: it shows a
## small menu, and obeys [code]--solo[/code], [code]--hidden-server[/code], [code]--host[/code],
## [code]--server[/code], [code]--join=ADDRESS[/code], [code]--port=N[/code] and
## [code]--bind=ADDRESS[/code] on the command line.

# gdlint: disable=max-public-methods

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
## On every peer in the game: the level is about to be replaced. Show a loading screen now.
signal level_change_began
## On every peer: a new level is in the tree, and has no players yet. [param level] is null when the
## game is over and the lobby's own level is back. If a scene does not load, it is the level that
## stays.
signal level_change_finished(level: Node)
## On every peer: a peer has started or stopped spectating.
signal peer_spectating_changed(peer: int, is_spectating: bool)

## What this machine is doing.
enum State { IDLE, SOLO, HOSTING, JOINING, JOINED }

const CommandLine := preload("command_line.gd")
const Endpoint := preload("endpoint.gd")
const Roster := preload("roster.gd")
## The menu is not preloaded, because its script names this class, and the editor cannot load such a
## cycle.
const MENU := "res://addons/kcc/lobby/menu.tscn"

const _KCC_HIDDEN_SERVER := preload("hidden_server.gd")
const _KCC_MATCH := preload("match.gd")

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
## Adds a button for [method play_through_hidden_server] to the menu.
@export var offer_hidden_server := false
## Obeys the command line when the node is ready.
@export var use_command_line := true
## The scene that [method add_lobby_bot] spawns. Its root must be a [KinematicCharacterController].
@export var lobby_bot_scene: PackedScene
## Lets a client call [method set_peer_spectating] for itself. It comes back as a new player, so a
## player could use that to escape a fight.
@export var clients_may_spectate := false
## Gives a spectator a camera that follows a player. [code]ui_accept[/code] picks the next one.
@export var spectator_camera_enabled := true

## What this machine is doing. Do not write to it.
var state := State.IDLE:
	get:
		return _kcc_outer.state if _kcc_outer else state

var _roster := Roster.new()
var _join_timer := Timer.new()
var _kcc_match := _KCC_MATCH.new(_roster)
var _kcc_hidden_server := _KCC_HIDDEN_SERVER.new()
## The lobby that has loaded the level which this one is in, or null.
var _kcc_outer: KCCLobby


func _init() -> void:
	for parent: Node in [_roster, _roster.annex]:
		parent.child_entered_tree.connect(_announce.bind(player_spawned))
		parent.child_exiting_tree.connect(_announce.bind(player_despawned))
		add_child(parent, false, INTERNAL_MODE_BACK)
	_kcc_match.levels.began.connect(level_change_began.emit)
	_kcc_match.levels.finished.connect(_kcc_on_level_loaded)
	_kcc_match.levels.refused.connect(_end)
	_kcc_match.spectators.changed.connect(peer_spectating_changed.emit)
	add_child(_kcc_match, false, INTERNAL_MODE_BACK)
	_join_timer.one_shot = true
	_join_timer.ignore_time_scale = true
	_join_timer.timeout.connect(_on_connection_failed)
	add_child(_join_timer, false, INTERNAL_MODE_BACK)
	_kcc_hidden_server.exited.connect(_on_connection_failed)
	_kcc_hidden_server.exited.connect(_on_server_disconnected)
	add_child(_kcc_hidden_server, false, INTERNAL_MODE_BACK)


# A subclass would replace `_ready` or `_exit_tree`, but Godot calls every script's `_notification`.
func _notification(what: int) -> void:
	if _kcc_outer:
		if what == NOTIFICATION_EXIT_TREE:
			_kcc_stop_listening()
	elif what == NOTIFICATION_ENTER_TREE:
		for ancestor: Node in _kcc_ancestors():
			if ancestor is _KCC_MATCH:
				_kcc_stand_in_for(ancestor.get_parent())
	elif what == NOTIFICATION_READY:
		_open()
	elif what == NOTIFICATION_EXIT_TREE and state != State.IDLE:
		if state != State.SOLO and get_tree().current_scene in _kcc_ancestors():
			# There is no next frame if the game is quitting.
			get_tree().process_frame.connect(_KCC_MATCH.warn_of_scene_change, CONNECT_ONE_SHOT)
		_disconnect()


## Starts a game with one player and no network.
func play_solo() -> void:
	if _can_start():
		_start(State.SOLO)
		_add_player(multiplayer.get_unique_id())


## Starts a game with one player, as the client of a second copy of the game that has no window. So
## the player is predicted as it is online, and the project settings under [code]kcc/debug[/code]
## add delay and loss. In an exported game, the lobby has to be in the main scene.
func play_through_hidden_server() -> void:
	if not _can_start():
		return
	var flags := CommandLine.others(OS.get_cmdline_user_args())
	var problem := _kcc_hidden_server.start(flags)
	if problem:
		_fail(problem)
	else:
		_kcc_dial(
			_KCC_HIDDEN_SERVER.ADDRESS, _kcc_hidden_server.port, _KCC_HIDDEN_SERVER.START_TIME_LIMIT
		)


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
	if _KCC_HIDDEN_SERVER.FLAG in OS.get_cmdline_user_args():
		_kcc_hidden_server.quit_when_alone(_kcc_match.levels.patience.set_debugging)
		_kcc_match.obeys_clients = true
	_start(State.HOSTING)
	if not dedicated:
		_add_player(multiplayer.get_unique_id())


## Starts to connect to [member address]. [signal started] or [signal failed] follows.
func join() -> void:
	if _can_start():
		_kcc_dial(address.strip_edges(), port, join_timeout)


## Leaves the game, or stops trying to join one. When a host leaves, the game ends for everyone.
func leave() -> void:
	if _kcc_outer:
		# The level, and this lobby with it, cannot go during its own callbacks.
		_kcc_outer.leave.call_deferred()
	else:
		_end("")


## The player of a peer or of a bot's id, or null if it has none.
func get_player(peer: int) -> KinematicCharacterController:
	return _roster.player_of(peer)


## Every player in the game, with the bots.
func get_players() -> Array[KinematicCharacterController]:
	return _roster.players()


## The id by which the lobby knows one of its players: its peer's, or a bot's negative one.
func get_lobby_id_of(player: KinematicCharacterController) -> int:
	return Roster.id_of(player) if player and player.get_parent() in [_roster, _roster.annex] else 0


## Whether this machine may change the level: it is the server, or has started a hidden one.
func is_match_leader() -> bool:
	return _kcc_match.is_serving or state == State.JOINED and _kcc_hidden_server.is_started()


# It has no types, so that a subclass with a `change_level` of its own still loads.
## On the server: has every peer load a level, given as a path or a [PackedScene], and keeps them
## connected. The players go, and each is spawned anew once its own peer has loaded the level.
## [br][br]The first change takes out the 3D nodes of the lobby's scene. The lobby's own children
## stay, and so do other nodes, such as a [CanvasLayer]. Any of them is suspended while a level has
## its own copy of it. A lobby inside the new level starts no game: it gives the spawn points, and
## its methods and signals are those of the running one.
@warning_ignore("untyped_declaration")
func change_level(level):
	if _kcc_require(is_match_leader(), "change_level only works on the server of a running game"):
		_kcc_report("change_level", _kcc_match.change_level(level))


## The level that [method change_level] has loaded, or null during the lobby's own.
func get_lobby_level() -> Node:
	return _kcc_match.levels.current


## On the server: after [param delay] seconds, replaces the player of a peer or a bot with a new one
## at a spawn point that is far from the others. The old one stays until then, unless you free it.
func respawn_player_of(peer: int, delay := 0.0) -> void:
	if _kcc_require(_kcc_match.is_serving, "respawn_player_of only works on the server"):
		_kcc_report("respawn_player_of", _kcc_match.respawn(peer, delay))


## Takes a peer's player away and lets it watch the others, or gives it a player again. Call it on
## the server. With [member clients_may_spectate], a client may call it for itself.
func set_peer_spectating(peer: int, is_spectating: bool) -> void:
	var running := _kcc_outer if _kcc_outer else self
	var may_ask := state == State.JOINED and (running.clients_may_spectate or is_match_leader())
	var is_allowed := _kcc_match.is_serving or may_ask and peer == multiplayer.get_unique_id()
	var rule := "set_peer_spectating works on the server, and for itself on a client that may spectate"
	if _kcc_require(is_allowed, rule):
		_kcc_report("set_peer_spectating", _kcc_match.set_spectating(peer, is_spectating))


## Whether a peer is a spectator. Every peer knows.
func is_peer_spectating(peer: int) -> bool:
	return _kcc_match.spectators.has(peer)


## On a spectator's machine: watches the player of a peer or a bot. The server then sends what is
## near that player, so call it also if you have a spectator's camera of your own.
func spectate_player_of(peer: int) -> void:
	var is_spectator := state != State.IDLE and is_peer_spectating(multiplayer.get_unique_id())
	if _kcc_require(is_spectator, "spectate_player_of only works on a spectator's machine"):
		_kcc_match.spectators.watch(peer)


## On the server: adds a player that no peer controls, from [member lobby_bot_scene]. It respawns
## and changes level as the others do. Returns its id, which is negative, or 0 if it cannot.
func add_lobby_bot() -> int:
	if _kcc_outer:
		return _kcc_outer.add_lobby_bot()
	var rule := "add_lobby_bot needs a Lobby Bot Scene with a KinematicCharacterController as its root"
	if (
		_kcc_require(_kcc_match.is_serving, "add_lobby_bot only works on the server")
		and _kcc_require(Roster.is_character(lobby_bot_scene), rule)
	):
		_roster.bot_scene = lobby_bot_scene
		return _kcc_match.add_bot()
	return 0


## On the server: removes the bot of an id.
func remove_lobby_bot(id: int) -> void:
	if _kcc_require(id in get_lobby_bots(), "remove_lobby_bot: this machine has no bot %d" % id):
		_kcc_match.dismiss(id)


## On the server: the ids of the bots, including any that has no player just now.
func get_lobby_bots() -> Array[int]:
	return _kcc_match.bots()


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
	if not _kcc_require(_kcc_outer == null, "a lobby inside a loaded level cannot start a game"):
		return false
	leave()
	var problem := _kcc_take_settings()
	if problem:
		_fail(problem)
	return problem.is_empty()


## Hands the parts what they need of the properties. Returns an error message, or an empty string.
func _kcc_take_settings() -> String:
	if not Roster.is_character(player_scene):
		return "The lobby's Player Scene needs a KinematicCharacterController as its root."
	_roster.player_scene = player_scene
	_roster.bot_scene = lobby_bot_scene
	return ""


func _kcc_dial(host_address: String, host_port: int, time_limit: float) -> void:
	var peer := ENetMultiplayerPeer.new()
	var problem := Endpoint.dial(peer, host_address, host_port)
	if problem:
		_kcc_hidden_server.stop()
		_fail(problem)
		return
	multiplayer.multiplayer_peer = peer
	state = State.JOINING
	_join_timer.start(time_limit)


func _start(new_state: State) -> void:
	state = new_state
	_kcc_match.is_serving = state != State.JOINED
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
	_kcc_hidden_server.stop()
	_kcc_match.reset()


func _add_player(peer: int) -> void:
	# A handler of `started` may have called `leave`.
	if state != State.IDLE:
		_kcc_match.admit(peer)


func _kcc_require(condition: bool, rule: String) -> bool:
	if not condition:
		push_error("KCCLobby: %s. Nothing was done." % rule)
	return condition


func _kcc_report(method: String, problem: String) -> void:
	if problem:
		push_error("KCCLobby: %s did nothing. %s" % [method, problem])


func _kcc_ancestors() -> Array[Node]:
	var ancestors: Array[Node] = [self]
	while ancestors[-1].get_parent():
		ancestors.append(ancestors[-1].get_parent())
	return ancestors


func _kcc_stand_in_for(outer: KCCLobby) -> void:
	_kcc_outer = outer
	_roster = outer._roster
	_kcc_match = outer._kcc_match
	_kcc_hidden_server = outer._kcc_hidden_server
	outer.player_spawned.connect(func(player: Node) -> void: player_spawned.emit(player))
	outer.player_despawned.connect(func(player: Node) -> void: player_despawned.emit(player))
	outer.level_change_began.connect(emit_signal.bind(&"level_change_began"))
	outer.level_change_finished.connect(_kcc_pass_on_level)
	outer.peer_spectating_changed.connect(
		func(peer: int, is_on: bool) -> void: peer_spectating_changed.emit(peer, is_on)
	)


## A level that has gone is not freed at once, and must not hear of the next one's players.
func _kcc_stop_listening() -> void:
	for connection: Dictionary in get_incoming_connections():
		if connection.signal.get_object() == _kcc_outer:
			connection.signal.disconnect(connection.callable)


func _kcc_pass_on_level(level: Node) -> void:
	player_scene = _kcc_outer.player_scene
	lobby_bot_scene = _kcc_outer.lobby_bot_scene
	level_change_finished.emit(level)
	_kcc_outer.player_scene = player_scene
	_kcc_outer.lobby_bot_scene = lobby_bot_scene


func _kcc_on_level_loaded(level: Node) -> void:
	level_change_finished.emit(level)
	# A handler may have chosen other scenes for this level.
	var problem := _kcc_take_settings()
	if problem:
		_end(problem)


func _announce(node: Node, announcement: Signal) -> void:
	if node is KinematicCharacterController:
		announcement.emit(node)


func _on_peer_connected(peer: int) -> void:
	if state == State.HOSTING:
		_add_player(peer)


func _on_peer_disconnected(peer: int) -> void:
	if state == State.HOSTING:
		_kcc_match.dismiss(peer)


func _on_connected() -> void:
	if state == State.JOINING:
		_join_timer.stop()
		if _kcc_hidden_server.is_started():
			_kcc_match.levels.patience.set_debugging(true)
		_start(State.JOINED)


func _on_connection_failed() -> void:
	if state == State.JOINING and _kcc_hidden_server.is_started():
		_disconnect()
		_fail("The hidden server did not answer. The game has to start in a scene with this lobby.")
	elif state == State.JOINING:
		_disconnect()
		var advice := "Check the address and the port, and that the host is running and has room."
		_fail("No answer from %s on UDP port %d. %s" % [address, port, advice])


func _on_server_disconnected() -> void:
	if state == State.JOINED:
		_end("The host left, or the connection to it was lost.")
