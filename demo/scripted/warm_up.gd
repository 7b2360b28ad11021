extends Node
## Two scripted players walk, look and jump until each machine has seen both do all three. Then they
## stand still, and every client's view has to match the server's.

## On the server: every client agrees with it.
signal finished

const PLAYERS := 2
## How far a player has to get from its start, in metres, and to turn, in radians.
const LEAST_WALK := 2.0
const LEAST_TURN := 1.0
## A player walks in a circle at this many radians a tick, and jumps once in this many ticks.
const TURN_RATE := 0.05
const JUMP_PERIOD := 50
## Another player's pose is rounded for the wire, by less than this in metres and in radians.
const PROXY_TOLERANCE := 0.01

## What it is waiting for.
var status := "two players"

var _lobby: KCCLobby
## For each peer's player, what this machine has yet to see it do.
var _awaited: Dictionary[int, Array] = {}
var _starts: Dictionary[int, Transform3D] = {}
var _is_resting := false
var _has_agreed := false
## On the server: for each client that has seen everything, whether it also agrees.
var _reports: Dictionary[int, bool] = {}


func _init(lobby: KCCLobby) -> void:
	name = "WarmUp"
	_lobby = lobby
	_lobby.player_spawned.connect(_watch)


func _physics_process(_delta: float) -> void:
	var players := _lobby.get_players().filter(
		func(player: Node) -> bool: return player is KCCPlayer
	)
	if players.size() < PLAYERS:
		return
	for player: KCCPlayer in players:
		var start := _starts[player.input_authority]
		if player.position.distance_to(start.origin) > LEAST_WALK:
			_note(player, "walk")
		if player.basis.z.angle_to(start.basis.z) > LEAST_TURN:
			_note(player, "look")
	_play()
	if not _is_resting:
		status = "these moves: %s" % _awaited
	if _awaited.values().any(func(left: Array) -> bool: return not left.is_empty()):
		return
	if not multiplayer.is_server():
		_report.rpc_id(MultiplayerPeer.TARGET_PEER_SERVER, _has_agreed)
	elif _reports.size() == multiplayer.get_peers().size():
		_compare.rpc(_poses())
		if false not in _reports.values():
			set_physics_process(false)
			finished.emit()


func _play() -> void:
	Input.action_release(&"move_forward")
	Input.action_release(&"jump")
	var own := _lobby.get_player(multiplayer.get_unique_id())
	if own and not _is_resting:
		Input.action_press(&"move_forward")
		if Engine.get_physics_frames() % JUMP_PERIOD == 0:
			Input.action_press(&"jump")
		# The two players circle away from each other.
		var is_first: bool = own.input_authority == _starts.keys().min()
		own.add_look_rotation(0.0, TURN_RATE if is_first else -TURN_RATE)


func _watch(player: KinematicCharacterController) -> void:
	if player is KCCPlayer:
		_awaited[player.input_authority] = ["walk", "look", "jump"]
		_starts[player.input_authority] = player.transform
		player.jumped.connect(_note.bind(player, "jump"))


func _note(player: KinematicCharacterController, deed: String) -> void:
	_awaited[player.input_authority].erase(deed)


## Each player's position and yaw, by peer.
func _poses() -> Dictionary:
	var poses := {}
	for player: KinematicCharacterController in _lobby.get_players():
		var at := player.fixed_data.target_position
		poses[player.input_authority] = Vector4(at.x, at.y, at.z, player.fixed_data.look_yaw)
	return poses


@rpc("any_peer", "unreliable")
func _report(has_agreed: bool) -> void:
	var peer := multiplayer.get_remote_sender_id()
	_reports[peer] = has_agreed or _reports.get(peer, false)


@rpc("authority", "call_local", "unreliable")
func _compare(truth: Dictionary) -> void:
	_is_resting = true
	var poses := _poses()
	status = "agreement: the server has %s and this machine %s" % [truth, poses]
	if multiplayer.is_server() or _has_agreed or not poses.has_all(truth.keys()):
		return
	var own := multiplayer.get_unique_id()
	var is_near := func(peer: int) -> bool:
		return poses[peer].distance_to(truth[peer]) < PROXY_TOLERANCE
	if poses[own] == truth[own] and truth.keys().all(is_near):
		_has_agreed = true
		print("saw both players walk, look and jump; its own pose is exactly the server's")
