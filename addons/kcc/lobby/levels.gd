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
const Endpoint := preload("endpoint.gd")
const FirstLevel := preload("first_level.gd")

## The level that has been loaded, or null during the first.
var current: Node
## The lobby.
var lobby: Node

var _first := FirstLevel.new()
var _doubles := Doubles.new()
var _spawner := MultiplayerSpawner.new()
## Counts the changes. It is in each level's name, so that no late packet finds the next level.
var _serial := 0
var _is_changing := false
var _loading_peers: Array[int] = []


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


## On the server: replaces the level a frame from now, so that a loading screen is drawn first.
func change(scene: PackedScene) -> void:
	_serial += 1
	var serial := _serial
	_is_changing = true
	for peer: int in multiplayer.get_peers():
		admit(peer)
	_begin.rpc()
	var tree := get_tree()
	await tree.process_frame
	await tree.process_frame
	if serial == _serial:
		emptying.emit()
		_despawn_entities()
		_remove_current()
		_spawner.spawn([scene.resource_path, serial])


## On the server: starts to wait for a peer, if there is a level for it to load.
func admit(peer: int) -> void:
	if (current or _is_changing) and peer not in _loading_peers:
		_loading_peers.append(peer)
		Endpoint.set_patient(multiplayer, peer, true)


func forget(peer: int) -> void:
	_loading_peers.erase(peer)


## On the server: whether a peer has the level that is being played.
func is_loaded_by(peer: int) -> bool:
	return not _is_changing and peer not in _loading_peers


## Brings the first level back, as the game is over.
func reset() -> void:
	_serial += 1
	_is_changing = false
	_loading_peers.clear()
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
		Endpoint.set_patient(multiplayer, MultiplayerPeer.TARGET_PEER_SERVER, true)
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
	finished.emit(current)
	# The level's own deferred set-up, such as the collision of CSG, comes before its players.
	_finish.call_deferred(serial)


func _finish(serial: int) -> void:
	# The game may have ended since, or the level changed again.
	if serial != _serial:
		return
	if multiplayer.is_server():
		_is_changing = false
		peer_loaded.emit(multiplayer.get_unique_id())
	else:
		_report.rpc_id(MultiplayerPeer.TARGET_PEER_SERVER, serial)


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


@rpc("authority", "call_local", "reliable")
func _begin() -> void:
	if not multiplayer.is_server():
		Endpoint.set_patient(multiplayer, MultiplayerPeer.TARGET_PEER_SERVER, true)
	began.emit()


@rpc("any_peer", "reliable")
func _report(serial: int) -> void:
	var peer := multiplayer.get_remote_sender_id()
	if serial == _serial and peer in _loading_peers:
		forget(peer)
		Endpoint.set_patient(multiplayer, peer, false)
		_acknowledge.rpc_id(peer)
		peer_loaded.emit(peer)


@rpc("authority", "reliable")
func _acknowledge() -> void:
	Endpoint.set_patient(multiplayer, MultiplayerPeer.TARGET_PEER_SERVER, false)
