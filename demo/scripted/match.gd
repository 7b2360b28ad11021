extends Node
## Plays a host or a client with scripted input, and prints PASS or FAIL.
##
## Both players walk, look and jump until each machine has seen both do all three. Then they stand
## still, and the client's view has to match the server's. Nothing but the time limit depends on the
## clock, so a busy machine only takes longer.

const TIME_LIMIT_SECONDS := 60.0
## How far a player has to get from its start, in metres, and to turn, in radians.
const LEAST_WALK := 2.0
const LEAST_TURN := 1.0
## A player walks in a circle at this many radians a tick, and jumps once in this many ticks.
const TURN_RATE := 0.05
const JUMP_PERIOD := 50
## Another player's pose is rounded for the wire, by less than this in metres and in radians.
const PROXY_TOLERANCE := 0.01

var lobby: KCCLobby

## For each peer's player, what this machine has yet to see it do.
var _awaited: Dictionary[int, Array] = {}
var _starts: Dictionary[int, Transform3D] = {}
var _has_other_seen_all := false
var _has_agreed := false
var _corrections := 0
var _disagreement := "the poses were never compared"


func _ready() -> void:
	lobby.player_spawned.connect(_watch)
	lobby.player_despawned.connect(_on_player_despawned)
	get_tree().create_timer(TIME_LIMIT_SECONDS).timeout.connect(_on_time_limit)


func _physics_process(_delta: float) -> void:
	if _awaited.size() < 2 or _has_agreed:
		return
	for player: KinematicCharacterController in lobby.get_players():
		var start := _starts[player.input_authority]
		if player.position.distance_to(start.origin) > LEAST_WALK:
			_note(player, "walk")
		if player.basis.z.angle_to(start.basis.z) > LEAST_TURN:
			_note(player, "look")
	var has_seen_all := _awaited.values().all(func(left: Array) -> bool: return left.is_empty())
	var is_resting := has_seen_all and _has_other_seen_all
	_play(not is_resting)
	if has_seen_all:
		_tell_seen_all.rpc()
	if is_resting and multiplayer.is_server():
		_compare.rpc(_poses())


func _play(is_moving: bool) -> void:
	_hold(&"move_forward", is_moving)
	_hold(&"jump", is_moving and Engine.get_physics_frames() % JUMP_PERIOD == 0)
	if is_moving:
		# The two players circle away from each other.
		var turn := TURN_RATE if multiplayer.is_server() else -TURN_RATE
		lobby.get_player(multiplayer.get_unique_id()).add_look_rotation(0.0, turn)


func _hold(action: StringName, is_down: bool) -> void:
	if is_down:
		Input.action_press(action)
	else:
		Input.action_release(action)


func _watch(player: KinematicCharacterController) -> void:
	print("%s spawned" % _title(player))
	_awaited[player.input_authority] = ["walk", "look", "jump"]
	_starts[player.input_authority] = player.transform
	player.jumped.connect(_note.bind(player, "jump"))
	player.corrected.connect(func(_error: Vector3) -> void: _corrections += 1)


func _note(player: KinematicCharacterController, deed: String) -> void:
	if deed in _awaited[player.input_authority]:
		_awaited[player.input_authority].erase(deed)
		print("saw %s %s" % [_title(player), deed])


func _title(player: KinematicCharacterController) -> String:
	return "the host's player" if player.input_authority == 1 else "the client's player"


## Each player's position and yaw, by peer.
func _poses() -> Dictionary:
	var poses := {}
	for player: KinematicCharacterController in lobby.get_players():
		var at := player.fixed_data.target_position
		poses[player.input_authority] = Vector4(at.x, at.y, at.z, player.fixed_data.look_yaw)
	return poses


@rpc("any_peer", "unreliable")
func _tell_seen_all() -> void:
	_has_other_seen_all = true


@rpc("authority", "unreliable")
func _compare(truth: Dictionary) -> void:
	var poses := _poses()
	if _has_agreed or poses.size() < 2:
		return
	_disagreement = "the server has %s and the client %s" % [truth, poses]
	var own := multiplayer.get_unique_id()
	if poses[own] == truth[own] and poses[1].distance_to(truth[1]) < PROXY_TOLERANCE:
		_has_agreed = true
		print("own pose is exactly the server's, after %d corrections" % _corrections)
		_tell_agreed.rpc_id(1)


@rpc("any_peer", "reliable")
func _tell_agreed() -> void:
	_has_agreed = true
	_dismiss.rpc()


@rpc("authority", "reliable")
func _dismiss() -> void:
	_finish.call_deferred(true, "both players walked, looked and jumped, and agree with the server")


func _on_player_despawned(_player: KinematicCharacterController) -> void:
	if not _has_agreed:
		_finish.call_deferred(false, "a player left before the end")
	elif lobby.state == KCCLobby.State.HOSTING:
		_finish.call_deferred(true, "the client played, agreed with the server and left")


func _on_time_limit() -> void:
	if _awaited.size() < 2:
		_finish(false, "the two did not connect")
	else:
		_finish(false, "still to see: %s; %s" % [_awaited, _disagreement])


func _finish(has_passed: bool, account: String) -> void:
	if is_physics_processing():
		set_physics_process(false)
		print("PASS " if has_passed else "FAIL ", account)
		get_tree().quit(0 if has_passed else 1)
