extends Node
## Gives each client a player, and reports how it keeps up.

const Arena := preload("res://bench/brawl/arena.gd")
const Machine := preload("res://bench/server/machine.gd")
const Usage := preload("res://bench/usage.gd")

const REPORTS := 10
## In seconds.
const JOIN_TIME_LIMIT := 60.0
## In seconds: long enough for clocks to settle and histories to fill.
const WARM_UP := 5.0

var _players: Dictionary[int, KinematicCharacterController] = {}
var _walked := 0.0
## In microseconds, since the last report.
var _longest_frame := 0
var _last_frame := 0


func _physics_process(delta: float) -> void:
	for player: KinematicCharacterController in _players.values():
		_walked += player.fixed_data.real_velocity.length() * delta


func _process(_delta: float) -> void:
	var now := Time.get_ticks_usec()
	_longest_frame = maxi(_longest_frame, now - _last_frame)
	_last_frame = now


func serve(clients: int, seconds: float) -> void:
	if not OS.has_feature("dedicated_server") or OS.is_debug_build():
		push_error("this is no release export of a dedicated server")
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	peer.create_server(0, clients)
	Machine.start(get_tree().root, peer)
	multiplayer.peer_connected.connect(_on_peer_connected.bind(clients))
	multiplayer.peer_disconnected.connect(_on_peer_disconnected)
	print("listening port=", peer.host.get_local_port())
	var patience := get_tree().create_timer(JOIN_TIME_LIMIT)
	while _players.size() < clients and patience.time_left > 0.0:
		await get_tree().physics_frame
	if _players.size() == clients:
		await _wait(WARM_UP)
		await _measure(seconds)
	else:
		push_error("only %d of %d clients came" % [_players.size(), clients])
	peer.close()


func _measure(seconds: float) -> void:
	var samples: Array[Dictionary] = [_sample()]
	for i: int in REPORTS:
		_longest_frame = 0
		await _wait(seconds / REPORTS)
		samples.append(_sample())
		var state := [samples[-1].time - samples[0].time, samples[-1].mb, _longest_frame / 1000.0]
		print("at=%.0f mb=%.2f longest_frame_ms=%.1f " % state, _rates(samples[-2], samples[-1]))
	var totals := [samples[-1].time - samples[0].time, samples[-1].mb - samples[REPORTS / 2].mb]
	print("seconds=%.0f mb_grown=%.2f " % totals, _rates(samples[0], samples[-1]))


func _sample() -> Dictionary:
	return {
		"time": Time.get_ticks_usec() / 1e6,
		"ticks": Engine.get_physics_frames(),
		"processor": Usage.processor_seconds(),
		"mb": Usage.kilobytes() / 1000.0,
		"sent": _players.values()[0].get_network_stats().bytes_sent if _players else 0.0,
		"walked": _walked,
	}


func _rates(from: Dictionary, to: Dictionary) -> String:
	var seconds: float = to.time - from.time
	var ticks: int = to.ticks - from.ticks
	var figures := [
		_players.size(),
		ticks / seconds,
		(to.processor - from.processor) * 1000.0 / ticks,
		(to.sent - from.sent) / 1000.0 / seconds / _players.size(),
		(to.walked - from.walked) / ticks * Engine.physics_ticks_per_second / _players.size(),
	]
	return "clients=%d tick_rate=%.2f ms_per_tick=%.2f kb_per_s_each=%.1f mean_speed=%.2f" % figures


func _wait(seconds: float) -> void:
	# A timer would run slow on a server that falls behind.
	var end := Time.get_ticks_msec() + seconds * 1000.0
	while Time.get_ticks_msec() < end:
		await get_tree().process_frame


func _on_peer_connected(peer: int, clients: int) -> void:
	var at := Arena.start(_players.size(), clients, Machine.ARENA_WIDTH)
	_players[peer] = Machine.add_player(get_tree().root, peer, at)


func _on_peer_disconnected(peer: int) -> void:
	_players[peer].queue_free()
	_players.erase(peer)
