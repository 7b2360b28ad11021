extends Node
## The peers that watch instead of playing. Every peer has the list, and the server sends each
## spectator what is near the player that it watches.

## On every peer: a peer has started or stopped spectating.
signal changed(peer: int, is_spectating: bool)

const Roster := preload("roster.gd")
const SpectatorCamera := preload("spectator_camera.gd")

var roster: Roster
## Answers whether this machine gets a camera while it spectates.
var wants_camera: Callable

var _peers: Array[int] = []
## On the server: the id of the player that each spectator watches, and a viewpoint there.
var _watched: Dictionary[int, int] = {}
var _viewpoints: Dictionary[int, KCCViewpoint] = {}
var _camera: SpectatorCamera


func _init() -> void:
	name = "Spectators"


func _physics_process(_delta: float) -> void:
	for peer: int in _watched:
		var player := roster.player_of(_watched[peer])
		if player:
			_viewpoints[peer].global_transform = player.global_transform


func has(peer: int) -> bool:
	return peer in _peers


## On the server: puts a peer on the list, or takes it off.
func set_listed(peer: int, is_listed: bool) -> void:
	if is_listed != has(peer):
		_note.rpc(peer, is_listed)


## On the server: tells a peer that has just joined who is on the list.
func introduce(newcomer: int) -> void:
	for peer: int in _peers:
		_note.rpc_id(newcomer, peer, true)


## Empties this machine's list, as the game is over.
func reset() -> void:
	for peer: int in _peers.duplicate():
		_note(peer, false)


@rpc("authority", "call_local", "reliable")
func _note(peer: int, is_listed: bool) -> void:
	if is_listed == has(peer):
		return
	if is_listed:
		_add(peer)
	else:
		_remove(peer)
	changed.emit(peer, is_listed)


func _add(peer: int) -> void:
	_peers.append(peer)
	if multiplayer.is_server():
		_viewpoints[peer] = KCCViewpoint.new()
		_viewpoints[peer].peer_id = peer
		add_child(_viewpoints[peer])
	if peer == multiplayer.get_unique_id() and wants_camera.call():
		_camera = SpectatorCamera.new(peer, roster)
		_camera.switched.connect(watch)
		add_child(_camera)


func _remove(peer: int) -> void:
	_peers.erase(peer)
	_watched.erase(peer)
	if _viewpoints.has(peer):
		_viewpoints[peer].queue_free()
		_viewpoints.erase(peer)
	if _camera and _camera.peer == peer:
		_camera.queue_free()
		_camera = null


## On a spectator's machine: watches the player of an id.
func watch(id: int) -> void:
	if _camera:
		_camera.watched = id
	_follow.rpc_id(MultiplayerPeer.TARGET_PEER_SERVER, id)


@rpc("any_peer", "call_local", "reliable")
func _follow(id: int) -> void:
	if _viewpoints.has(multiplayer.get_remote_sender_id()):
		_watched[multiplayer.get_remote_sender_id()] = id
