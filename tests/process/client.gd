extends Node
## The checks that a client makes, through a relay that delays and loses packets.
##
## A stall of any process makes inputs late, and the server then rightly differs. So each check of
## a stretch of play is repeated until one stretch is good, and fails by the run's time limit.

const Arena := preload("res://process/arena.gd")
const Relay := preload("res://process/relay.gd")
const TcpRelay := preload("res://process/tcp_relay.gd")
const UdpRelay := preload("res://process/udp_relay.gd")

const BOT := 0
## It holds four of the walker's turns and a jump.
const STRETCH_TICKS := 80
## In metres: half of what a walker covers in a stretch.
const MIN_DISTANCE := 4.0
## In metres. Owner and server compute from the same bits, so this is ample.
const PREDICTION_TOLERANCE := 0.001
## In metres. A proxy is drawn between two ticks, which are up to 0.16 m apart in a jump.
const PROXY_TOLERANCE := 0.1
## How far behind the client's own tick a proxy may be drawn.
const MAX_PROXY_LAG_TICKS := 60
const SHOVE := Vector3(3, 0, 0)
const NEW_RADIUS := 0.5

var _arena: Arena
var _relay: Relay
var _id := 0


func _init(arena: Arena) -> void:
	_arena = arena


## Returns once this peer controls a character.
func join(uses_websocket: bool, port: int) -> void:
	_relay = TcpRelay.new(port) if uses_websocket else UdpRelay.new(port)
	add_child(_relay)
	if uses_websocket:
		var peer := WebSocketMultiplayerPeer.new()
		peer.create_client("ws://127.0.0.1:%d" % _relay.port)
		multiplayer.multiplayer_peer = peer
	else:
		var peer := ENetMultiplayerPeer.new()
		peer.create_client("127.0.0.1", _relay.port)
		multiplayer.multiplayer_peer = peer
	await multiplayer.connected_to_server
	_id = multiplayer.get_unique_id()
	await _arena.until("it has a character", _exists.bind(_id))
	await _arena.until("it has input authority", _arena.character_of(_id).has_input_authority)


func play_first() -> void:
	await _arena.until("it predicts", _predicts)
	await _check_correction()
	await _check_carrier_is_alone()
	await _arena.until("the bot follows the server's", _follows.bind(BOT))
	await _arena.ask(&"invite_late_joiner")
	await _arena.until("the late joiner is there", func() -> bool: return _other_peer() != 0)
	var late := _other_peer()
	await _arena.until("the late joiner has a character", _exists.bind(late))
	await _arena.until("the late joiner follows the server's", _follows.bind(late))
	await _arena.ask(&"meet")
	await _arena.until("the late joiner has gone", func() -> bool: return not _exists(late))
	await _arena.until("it still predicts", _predicts)


func play_late() -> void:
	await _arena.until("the setting from before it joined has come", _bot_has_new_radius)
	await _arena.until("it predicts", _predicts)
	await _arena.until("the first client follows the server's", _follows.bind(_other_peer()))
	await _arena.ask(&"meet")


func leave() -> void:
	if _relay.up.lost == 0 or _relay.down.lost == 0:
		push_error("the relay lost nothing in one direction")
	# ENet says goodbye only once, and the server would take many seconds to notice otherwise.
	_relay.up.loss = 0.0
	multiplayer.multiplayer_peer.close()
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	await get_tree().process_frame
	await _arena.until("its goodbye has passed the relay", _relay.is_drained)


func _check_correction() -> void:
	var errors: Array[Vector3] = []
	_arena.character_of(_id).corrected.connect(errors.append)
	await _arena.ask(&"shove", [_id, SHOVE])
	var is_shove := func(error: Vector3) -> bool: return error.dot(-SHOVE.normalized()) > 1.5
	await _arena.until("the shove corrects it", func() -> bool: return errors.any(is_shove))
	await _arena.until("it predicts again", _predicts)


## Changes a setting on the server. With no synchronizer, only the built-in carrier can bring it.
## With one, it must not come while that is silent.
func _check_carrier_is_alone() -> void:
	if _arena.uses_synchronizer:
		await _arena.ask(&"mute_bot", [true])
	await _arena.ask(&"set_on_bot", [&"radius", NEW_RADIUS])
	if _arena.uses_synchronizer:
		await _arena.until("its own snapshots go on", _predicts)
		if _bot_has_new_radius():
			push_error("the setting came while the synchronizer was silent")
		await _arena.ask(&"mute_bot", [false])
	await _arena.until("the setting has come", _bot_has_new_radius)


## Whether the first guess at every tick of a stretch is what the server then finds.
func _predicts() -> bool:
	var guesses: Dictionary[int, Vector3] = {}
	var data := _arena.character_of(_id).fixed_data
	for i: int in STRETCH_TICKS:
		await get_tree().physics_frame
		guesses.get_or_add(data.tick, data.target_position)
	var ticks := guesses.keys()
	var truth: Dictionary = await _arena.ask(&"trail", [_id, ticks.min(), ticks.max()])
	var wrong := 0
	for tick: int in ticks:
		wrong += int(guesses[tick].distance_to(truth.get(tick, Vector3.INF)) > PREDICTION_TOLERANCE)
	var distance := _length_of(truth.values())
	print("  %d of %d ticks wrong over %.1f m" % [wrong, ticks.size(), distance])
	return wrong == 0 and distance >= MIN_DISTANCE


## Whether a proxy is drawn moving along the path that it has just taken on the server.
func _follows(peer: int) -> bool:
	var clock := _arena.character_of(_id).fixed_data
	var first := clock.tick - MAX_PROXY_LAG_TICKS
	var drawn: Array[Vector3] = []
	for i: int in STRETCH_TICKS:
		await get_tree().physics_frame
		drawn.append(_arena.character_of(peer).render_data.target_position)
	var truth: Array = (await _arena.ask(&"trail", [peer, first, clock.tick])).values()
	var astray := 0
	for at: Vector3 in drawn:
		var is_near := func(point: Vector3) -> bool: return point.distance_to(at) < PROXY_TOLERANCE
		astray += int(not truth.any(is_near))
	var distance := _length_of(drawn)
	print("  %d of %d frames astray over %.1f m" % [astray, drawn.size(), distance])
	return astray == 0 and distance >= MIN_DISTANCE and _arena.character_of(peer).is_proxy()


func _exists(peer: int) -> bool:
	return _arena.character_of(peer) != null


func _bot_has_new_radius() -> bool:
	return _exists(BOT) and _arena.character_of(BOT).radius == NEW_RADIUS


## The other client's id, or 0.
func _other_peer() -> int:
	for peer: int in multiplayer.get_peers():
		if peer != MultiplayerPeer.TARGET_PEER_SERVER:
			return peer
	return 0


func _length_of(path: Array) -> float:
	var length := 0.0
	for i: int in range(1, path.size()):
		length += path[i].distance_to(path[i - 1])
	return length
