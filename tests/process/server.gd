extends Node
## Spawns a character for each peer, keeps the truth, and does what the clients' checks ask for.

const Arena := preload("res://process/arena.gd")

const CLIENTS := 2
## In seconds: longer than any run.
const NEVER := 1e6

var _arena: Arena
## For each peer, where its character was after each tick.
var _trails: Dictionary[int, Dictionary] = {}
var _arrived := 0
var _left := 0


func _init(arena: Arena) -> void:
	_arena = arena
	arena.oracle = self


func _physics_process(_delta: float) -> void:
	for peer: int in _trails:
		var data := _arena.character_of(peer).fixed_data
		_trails[peer][data.tick] = data.target_position


## Returns once both clients have come and gone.
func host(uses_websocket: bool) -> void:
	var port := _listen_on_websocket() if uses_websocket else _listen_on_enet()
	multiplayer.peer_connected.connect(_spawn)
	multiplayer.peer_disconnected.connect(_despawn)
	_spawn(0)
	print("listening port=", port)
	await _arena.until("both clients have left", func() -> bool: return _left == CLIENTS)


## Where a peer's character was in a range of ticks, once the last of them has run.
func trail(peer: int, first: int, last: int) -> Dictionary:
	while _arena.character_of(peer).fixed_data.tick <= last + 1:
		await get_tree().physics_frame
	var part := {}
	for tick: int in range(first, last + 1):
		if _trails[peer].has(tick):
			part[tick] = _trails[peer][tick]
	return part


## Moves a character in a way that its owner cannot foresee.
func shove(peer: int, delta: Vector3) -> void:
	_arena.character_of(peer).add_external_delta(delta)


func set_on_bot(property: StringName, value: Variant) -> void:
	_arena.character_of(0).set(property, value)


## Stops or restarts the bot's synchronizer, which still lists the snapshot.
func mute_bot(muted: bool) -> void:
	var synchronizer: MultiplayerSynchronizer = _arena.character_of(0).get_node("Synchronizer")
	synchronizer.replication_interval = NEVER if muted else 0.0


func invite_late_joiner() -> void:
	print("ready for late joiner")


## Returns once both clients have called it.
func meet() -> void:
	_arrived += 1
	while _arrived < CLIENTS:
		await get_tree().physics_frame


func _listen_on_enet() -> int:
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	peer.create_server(0)
	multiplayer.multiplayer_peer = peer
	return peer.host.get_local_port()


func _listen_on_websocket() -> int:
	# This peer cannot tell which port it was given, so another socket finds a free one.
	var scout := TCPServer.new()
	scout.listen(0, "127.0.0.1")
	var port := scout.get_local_port()
	scout.stop()
	var peer := WebSocketMultiplayerPeer.new()
	peer.create_server(port, "127.0.0.1")
	multiplayer.multiplayer_peer = peer
	return port


func _spawn(peer: int) -> void:
	_arena.spawner.spawn(peer)
	_trails[peer] = {}


func _despawn(peer: int) -> void:
	_trails.erase(peer)
	_arena.character_of(peer).queue_free()
	_left += 1
