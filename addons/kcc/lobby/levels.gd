extends Node
## The parent of the level that a lobby has loaded. It has every peer load the same one, and tells
## the server who has.
##
## A MultiplayerSpawner sends the level, so that it reaches a late joiner before anything that is
## spawned or synchronized inside it.

## On every peer: the level is about to be replaced.
signal began
## On every peer: a level is in the tree. It is null when the first level is back.
signal finished(level: Node)
## On the server: the old level is about to go, and its players have to go first.
signal emptying
## On the server: a peer has the current level.
signal peer_loaded(peer: int)
## On a client: it cannot load what the server has.
signal refused(reason: String)

const Doubles := preload("doubles.gd")
const FirstLevel := preload("first_level.gd")
const Patience := preload("patience.gd")

## How long the server waits for its clients to hear of a change, in seconds. It cannot send the
## news again while it loads.
const NOTICE_SECONDS := 2.0

## The level that has been loaded, or null during the first.
var current: Node
## The lobby.
var lobby: Node
var patience := Patience.new()

var _first := FirstLevel.new()
var _doubles := Doubles.new()
var _spawner := MultiplayerSpawner.new()
## Counts the changes. It is in each level's name, so that no late packet finds the next level.
var _serial := 0
## Counts the calls of `change`, of which the last one wins.
var _request := 0
## The last of those that has been carried out or given up.
var _settled_request := 0
var _is_changing := false
var _unwarned_peers: Array[int] = []
var _loading_peers: Array[int] = []


static func path_of(level: Variant) -> String:
	return level.resource_path if level is Resource else str(level)


## Why a path cannot be a level, or an empty string.
static func problem_with(path: String) -> String:
	var is_in_project := path.begins_with("uid://") or path.begins_with("res://")
	if not is_in_project or "/../" in path or "\\" in path:
		return 'A level has to be a scene that is saved under res://, but got "%s".' % path
	if not ResourceLoader.exists(path, "PackedScene"):
		return 'This game has no scene at "%s".' % path
	return ""


func _init() -> void:
	name = "Levels"
	_spawner.name = "Spawner"
	_spawner.spawn_path = ^".."
	_spawner.spawn_function = _build
	add_child(_spawner)
	add_child(patience)


## On the server: replaces the level once every peer has put up its loading screen. The level is a
## path or a PackedScene.
func change(level: Variant) -> void:
	_request += 1
	var request := _request
	var tree := get_tree()
	var notice := tree.create_timer(NOTICE_SECONDS, true, false, true)
	_is_changing = true
	_unwarned_peers.clear()
	for peer: int in multiplayer.get_peers():
		_warn(peer)
	began.emit()
	await tree.process_frame
	await tree.process_frame
	while request == _request and not _unwarned_peers.is_empty() and notice.time_left > 0.0:
		await tree.process_frame
	if request != _request:
		return
	_settled_request = request
	var scene := load(path_of(level)) as PackedScene
	if scene == null or not scene.can_instantiate():
		push_error(
			'KCCLobby: change_level did nothing. The scene "%s" does not load.' % path_of(level)
		)
		_cancel.rpc()
		return
	_serial += 1
	_loading_peers.assign(multiplayer.get_peers())
	emptying.emit()
	_despawn_entities()
	_remove_current()
	_spawner.spawn([scene.resource_path, _serial])


## On the server: starts to wait for a peer that has joined, if there is a level for it to load.
func admit(peer: int) -> void:
	if current:
		_loading_peers.append(peer)
		patience.extend(peer)
	if _is_change_due():
		_warn(peer)


func forget(peer: int) -> void:
	_loading_peers.erase(peer)
	_unwarned_peers.erase(peer)
	patience.release(peer)


## On the server: whether a peer has the level that is being played.
func is_loaded_by(peer: int) -> bool:
	return not _is_changing and peer not in _loading_peers


## Brings the first level back, as the game is over.
func reset() -> void:
	_serial += 1
	_request += 1
	_settled_request = _request
	_is_changing = false
	_loading_peers.clear()
	_unwarned_peers.clear()
	patience.reset()
	_remove_current()
	_doubles.resume()
	if is_inside_tree():
		_put_back_first()
	else:
		# While the lobby leaves the tree, its scene takes no children.
		_put_back_first.call_deferred()


func _put_back_first() -> void:
	if _first.put_back() and is_inside_tree():
		finished.emit(null)


func _build(details: Array) -> Node:
	var path := str(details[0])
	if not multiplayer.is_server():
		patience.extend(MultiplayerPeer.TARGET_PEER_SERVER)
	var problem := problem_with(path)
	var scene := null if problem else load(path) as PackedScene
	var level := scene.instantiate() if scene else null
	if level:
		_first.take_out(lobby)
		_doubles.resume()
		_doubles.suspend(FirstLevel.root_of(lobby), level, lobby)
		level.ready.connect(_on_level_ready.bind(details[1]), CONNECT_ONE_SHOT)
	else:
		# A spawner has to be given a node.
		level = Node.new()
		var cause := problem if problem else 'The scene "%s" does not load.' % path
		refused.emit.call_deferred("The host's level cannot be loaded. " + cause)
	level.name = "Level%d" % details[1]
	current = level
	_serial = details[1]
	return level


func _on_level_ready(serial: int) -> void:
	var tree := get_tree()
	_doubles.hand_over()
	finished.emit(current)
	# The level's deferred set-up, such as the collision of CSG, and its first frame come before
	# its players.
	await tree.process_frame
	await tree.process_frame
	# The game may have ended since, or the level changed again.
	if serial != _serial:
		return
	if not multiplayer.is_server():
		_report.rpc_id(MultiplayerPeer.TARGET_PEER_SERVER, serial)
	elif not _is_change_due():
		_end_change()


## On the server: whether a change has been announced, and its level not yet loaded.
func _is_change_due() -> bool:
	return _request != _settled_request


func _end_change() -> void:
	_is_changing = false
	peer_loaded.emit(multiplayer.get_unique_id())


func _remove_current() -> void:
	if is_instance_valid(current):
		if current.is_inside_tree():
			remove_child(current)
		current.queue_free()
	current = null


## Ends the rockets and the like, which are spawned under one of the lobby's ancestors.
func _despawn_entities() -> void:
	var ancestor := lobby
	while ancestor and ancestor.multiplayer == multiplayer:
		for child: Node in ancestor.get_children():
			if FirstLevel.is_spawned_entity(child):
				(child as KCCEntity).despawn()
		ancestor = ancestor.get_parent()


func _warn(peer: int) -> void:
	patience.extend(peer)
	_unwarned_peers.append(peer)
	_begin.rpc_id(peer)


@rpc("authority", "reliable")
func _begin() -> void:
	patience.extend(MultiplayerPeer.TARGET_PEER_SERVER)
	_confirm_warning.rpc_id(MultiplayerPeer.TARGET_PEER_SERVER)
	began.emit()


@rpc("any_peer", "reliable")
func _confirm_warning() -> void:
	_unwarned_peers.erase(multiplayer.get_remote_sender_id())


## The level stays, and the loading screens go.
@rpc("authority", "call_local", "reliable")
func _cancel() -> void:
	for peer: int in multiplayer.get_peers():
		if peer not in _loading_peers:
			patience.release(peer)
	finished.emit(current)
	if _is_changing and not _is_change_due():
		_end_change()


@rpc("any_peer", "reliable")
func _report(serial: int) -> void:
	var peer := multiplayer.get_remote_sender_id()
	if serial == _serial and peer in _loading_peers:
		_loading_peers.erase(peer)
		if not _is_change_due():
			patience.release(peer)
			_acknowledge.rpc_id(peer)
		peer_loaded.emit(peer)


@rpc("authority", "reliable")
func _acknowledge() -> void:
	patience.release(MultiplayerPeer.TARGET_PEER_SERVER)
