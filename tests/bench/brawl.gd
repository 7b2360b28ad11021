extends SceneTree
## A match of people with keys and mice, with the server and its clients in one process.
##
## godot --headless --fixed-fps 60 --path tests -s res://bench/brawl.gd -- [--name=number ...]
##
## The same flags give the same figures, but for server_us.

const Arena := preload("res://bench/brawl/arena.gd")
const Flags := preload("res://support/flags.gd")
const Judge := preload("res://bench/brawl/judge.gd")
const Network := preload("res://support/network.gd")
const Player := preload("res://bench/brawl/player.gd")
const Report := preload("res://support/report.gd")

const DEFAULTS := {
	"players": 16,
	"watchers": 4,  # The clients that are judged. The others have nodes only for their own players.
	"seconds": 20,
	"seed": 1,
	"arena": 60,  # Metres from wall to wall.
	"rtt": 100,  # Milliseconds, without the wait for a frame at each end.
	"jitter": 10,  # Milliseconds either way.
	"loss": 0.01,
	"burst": 0,  # The mean outage in milliseconds. With 0, packets are lost one by one.
	"compress": 0,  # compress_network_position
	"soft": 0,  # soft_push_speed
	"level_ulps": 0,  # By how many steps of a float the clients' level is off.
}
const WARM_UP_TICKS := 180
const TICK_MS := 1000.0 / 60.0

var _options: Dictionary[String, float] = {}
var _network: Network
var _judge := Judge.new()
var _players: Dictionary[Node, Array] = {}
var _server_times: Array[float] = []
var _walked := 0.0
var _probe := Probe.new()


## Runs just before the addon's tick, and after its drawing.
class Probe:
	extends Node
	signal drawn
	var tick_usec := 0

	func _init() -> void:
		process_physics_priority = 999_999

	func _physics_process(_delta: float) -> void:
		tick_usec = Time.get_ticks_usec()

	func _process(_delta: float) -> void:
		drawn.emit()


func _initialize() -> void:
	var flags := Flags.read(DEFAULTS)
	for key: String in flags:
		_options[key] = float(flags[key])
	await process_frame
	Report.print_features(root.world_3d)
	# The server's polling is timed, and nothing here needs the engine to step each machine's world.
	multiplayer_poll = false
	PhysicsServer3D.set_active(false)
	_network = Network.new(_fill)
	root.add_child(_network)
	for index: int in int(_options.players):
		_network.join()
	root.add_child(_probe)
	await _play(WARM_UP_TICKS)
	_judge.restart()
	_server_times.clear()
	_walked = 0.0
	var before := _totals()
	var ticks := roundi(_options.seconds * 60.0)
	await _play(ticks)
	_print_figures(Vector3(_totals() - before) / ticks, ticks)
	quit()


func _fill(machine: Node) -> void:
	var id := machine.multiplayer.get_unique_id()
	var peer := _network.peer_of(machine)
	peer.delay = _options.rtt / 2.0 / TICK_MS
	peer.jitter = _options.jitter / TICK_MS
	peer.loss = _options.loss
	peer.burst = _options.burst / TICK_MS
	peer.random.seed = hash([_options.seed, id])
	var width := int(_options.arena)
	Arena.build(machine, width, 0 if id == 1 else int(_options.level_ulps))
	var is_watcher := id - Network.FIRST_CLIENT < _options.watchers
	_players[machine] = []
	for index: int in int(_options.players):
		var is_own := id == Network.FIRST_CLIENT + index
		if not (is_own or is_watcher):
			continue
		var player := Player.new(hash([_options.seed, index]), width)
		player.name = "Player%d" % index
		player.position = Arena.start(index, int(_options.players), width)
		player.input_authority = Network.FIRST_CLIENT + index
		player.compress_network_position = _options.compress > 0.0
		player.soft_push_speed = _options.soft
		if is_own and is_watcher:
			player.corrected.connect(_judge.note_correction)
		machine.add_child(player)
		_players[machine].append(player)


func _play(ticks: int) -> void:
	for tick: int in ticks:
		await _probe.drawn
		_poll_server()
		for player: Player in _players[_network.server]:
			_judge.note_truth(player)
			_walked += player.fixed_data.real_velocity.length()
		for client: Node in _network.clients:
			client.multiplayer.poll()
		for client: Node in _watchers():
			for player: Player in _players[client]:
				if player.has_input_authority():
					_judge.watch_own(player)
				elif player.is_in_view():
					_judge.watch_proxy(player)


## The server is the first machine to tick, and ends its tick by sending.
func _poll_server() -> void:
	var peer := _network.peer_of(_network.server)
	var began := Time.get_ticks_usec()
	_network.server.multiplayer.poll()
	var ticking := peer.sent_at_usec - _probe.tick_usec - peer.sending_usec
	_server_times.append(ticking + Time.get_ticks_usec() - began)
	peer.sending_usec = 0


func _watchers() -> Array[Node]:
	return _network.clients.slice(0, int(_options.watchers))


## The bytes down, the bytes up and the watchers' resimulated ticks so far.
func _totals() -> Vector3i:
	var totals := Vector3i(_network.peer_of(_network.server).bytes_sent, 0, 0)
	for client: Node in _network.clients:
		totals.y += _network.peer_of(client).bytes_sent
	for client: Node in _watchers():
		totals.z += int(_players[client][0].get_network_stats().resimulated_ticks)
	return totals


func _print_figures(per_tick: Vector3, ticks: int) -> void:
	var watched := float(ticks * _watchers().size())
	var down := per_tick.x / _options.players
	var figures := {
		"bytes_per_character": down / (_judge.proxy_frames / watched + 1.0),
		"down_kb_per_s": down * 0.06,
		"up_kb_per_s": per_tick.y / _options.players * 0.06,
		"proxy_lag_ms": _median(_judge.lags) * TICK_MS,
		"wrong_pct": 100.0 * _judge.wrong_ticks / _judge.predicted_ticks,
		"missed_pct": 100.0 * _judge.missed_inputs / _judge.predicted_ticks,
		"largest_correction_m": _judge.largest_correction,
		"replays_per_tick": per_tick.z / _watchers().size(),
		"pops_per_minute": _judge.pops * 3600.0 / _judge.proxy_frames,
		"server_us": _median(_server_times),
		"predicted_share": _judge.predicted_ticks / watched,
		"speed": _walked / ticks / _options.players,
	}
	var pair := func(key: String) -> String: return "%s=%.3f" % [key, figures[key]]
	print(" ".join(figures.keys().map(pair)))


func _median(values: Array[float]) -> float:
	values.sort()
	return values[values.size() >> 1]
