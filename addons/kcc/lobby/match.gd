extends Node
## Who is in a lobby's game, and when each of them has a player.
##
## On the server, a member has one while its peer has the level and does not spectate. The methods
## that return a string return an error message, or an empty string.

const Levels := preload("levels.gd")
const Roster := preload("roster.gd")
const SpawnPoints := preload("spawn_points.gd")
const Spectators := preload("spectators.gd")

const MOST_BOTS := 1024

var levels := Levels.new()
var spectators := Spectators.new()
## Whether a game is running, and this machine decides it.
var is_serving := false
## Whether this is a hidden server, whose one client has the say of a host.
var obeys_clients := false

var _roster: Roster
## The ids of the peers that play or spectate, and of the bots.
var _members: Array[int] = []
var _last_bot := 0


static func warn_of_scene_change() -> void:
	push_warning(
		"KCCLobby: a change of scene has ended the game. To keep everyone connected, call the ",
		"lobby's change_level. To end the game on purpose, call leave first."
	)


func _init(roster: Roster) -> void:
	name = "Match"
	_roster = roster
	_roster.respawn_due.connect(_replace)
	levels.emptying.connect(_roster.clear)
	levels.peer_loaded.connect(_on_peer_loaded)
	add_child(levels)
	spectators.roster = roster
	spectators.wants_camera = func() -> bool: return get_parent().spectator_camera_enabled
	add_child(spectators)


func _enter_tree() -> void:
	levels.lobby = get_parent()


## Takes in a peer that has joined, or the server's own.
func admit(peer: int) -> void:
	_members.append(peer)
	if peer != multiplayer.get_unique_id():
		levels.admit(peer)
		spectators.introduce(peer)
	_spawn_if_due(peer)


## Lets a peer or a bot go.
func dismiss(id: int) -> void:
	_members.erase(id)
	levels.forget(id)
	spectators.set_listed(id, false)
	_roster.dismiss(id)


func add_bot() -> int:
	if bots().size() >= MOST_BOTS:
		push_error("KCCLobby: a lobby has at most %d bots. This one was not added." % MOST_BOTS)
		return 0
	_last_bot -= 1
	var id := _last_bot
	_members.append(id)
	_spawn_if_due(id)
	return id


func bots() -> Array[int]:
	return _members.filter(func(id: int) -> bool: return id < 0)


func change_level(level: Variant) -> String:
	var path := Levels.path_of(level)
	var problem := Levels.problem_with(path)
	if problem:
		return problem
	if is_serving:
		levels.change(level)
	else:
		_request_level.rpc_id(MultiplayerPeer.TARGET_PEER_SERVER, path)
	return ""


func respawn(id: int, delay: float) -> String:
	if id not in _members:
		return "No peer or bot has the id %d." % id
	if not is_finite(delay):
		return "The delay has to be a number of seconds, but is %s." % delay
	_roster.respawn_after(id, delay)
	return ""


func set_spectating(peer: int, is_spectating: bool) -> String:
	if not is_serving:
		_request_spectating.rpc_id(MultiplayerPeer.TARGET_PEER_SERVER, is_spectating)
	elif peer < 0 or peer not in _members:
		return "No peer in the game has the id %d." % peer
	elif spectators.has(peer) != is_spectating:
		spectators.set_listed(peer, is_spectating)
		# The player's own tick may be running, so it goes or comes in the next.
		_roster.respawn_after(peer, 0.0)
	return ""


## Forgets everything, as the game is over.
func reset() -> void:
	is_serving = false
	_members.clear()
	_last_bot = 0
	spectators.reset()
	_roster.reset()
	levels.reset()


func _is_due(id: int) -> bool:
	var may_play := id in _members and levels.is_loaded_by(id) and not spectators.has(id)
	return may_play and _roster.player_of(id) == null


func _spawn_if_due(id: int) -> void:
	if _is_due(id):
		_roster.add(id, _places())


func _replace(id: int) -> void:
	_roster.remove(id)
	if _is_due(id):
		_roster.add_at(id, SpawnPoints.away_from(_roster.players(), _places()))


func _places() -> Array[Transform3D]:
	return SpawnPoints.find(get_parent(), levels.current)


func _on_peer_loaded(peer: int) -> void:
	# The server's own loading may be all that the others were waiting for.
	for id: int in _members.duplicate() if peer == multiplayer.get_unique_id() else [peer]:
		_spawn_if_due(id)


@rpc("any_peer", "reliable")
func _request_level(path: String) -> void:
	if is_serving and obeys_clients:
		change_level(path)


@rpc("any_peer", "reliable")
func _request_spectating(is_spectating: bool) -> void:
	if is_serving and (obeys_clients or get_parent().clients_may_spectate):
		set_spectating(multiplayer.get_remote_sender_id(), is_spectating)
