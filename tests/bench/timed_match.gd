extends SceneTree
## The base of the benchmarks that time the frames of a server and its clients in one process.

const Network := preload("res://support/network.gd")

const ROLLBACK_TICKS := 12.0
const SETTLING_TICKS := 240
const TIMED_TICKS := 600
## Each stretch of this many ticks has all the work that is done only now and then.
const STRETCH := 60

var _network: Network


## Replaces the game with a new one, and lets it settle.
func start_match(fill_machine: Callable, clients: int) -> void:
	if _network:
		_network.free()
	_network = Network.new(fill_machine)
	root.add_child(_network)
	for i: int in clients:
		_network.join()
	await watch(SETTLING_TICKS)
	while Performance.get_custom_monitor("KCC/colliders_waiting") > 0.0:
		await watch(1)


## The mean frame of the quickest stretch in microseconds, as other programs only ever add time, and
## the bytes in a tick to the first client and to the last.
func watch(count := TIMED_TICKS, each_tick := Callable()) -> Vector3:
	var quickest := INF
	var before := _received()
	var began := Time.get_ticks_usec()
	var stretch := mini(count, STRETCH)
	for i: int in range(1, count + 1):
		if each_tick.is_valid():
			each_tick.call()
		await process_frame
		if i % stretch == 0:
			quickest = minf(quickest, float(Time.get_ticks_usec() - began) / stretch)
			began = Time.get_ticks_usec()
	var bytes := (_received() - before) / count
	return Vector3(quickest, bytes.x, bytes.y)


## The milliseconds that the client spends on a rollback, when it is surprised in every tick.
## [param surprise] changes the server's copy of the character called Player.
func time_rollback(surprise: Callable) -> float:
	var player: KinematicCharacterController = _network.clients[0].get_node("Player")
	var calm := await watch(120)
	await watch(20, surprise)
	var before: float = player.get_network_stats().resimulated_ticks
	var extra := (await watch(120, surprise) - calm).x / 1000.0
	var replayed: float = (player.get_network_stats().resimulated_ticks - before) / 120.0
	await watch(30)
	return extra * ROLLBACK_TICKS / replayed


func _received() -> Vector2:
	var clients := _network.clients
	if clients.is_empty():
		return Vector2.ZERO
	return Vector2(
		_network.peer_of(clients[0]).bytes_received, _network.peer_of(clients[-1]).bytes_received
	)
