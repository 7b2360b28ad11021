extends Timer
## How long ENet waits for a silent peer. A machine answers nothing while it loads a level, or while
## it stands at a breakpoint.

## ENet's limits: a number of resends, and the least and most milliseconds. The first are its own.
const USUAL := Vector3i(32, 5000, 30000)
const LOADING := Vector3i(32, 120000, 120000)
const DEBUGGING := Vector3i(32, 3600000, 3600000)
## A level's first frames compile its shaders, so the wait stays long for this many seconds more.
const GRACE_SECONDS := 10.0

var _is_debugging := false
var _loading_peers: Dictionary[int, bool] = {}


func _init() -> void:
	one_shot = true
	ignore_time_scale = true
	process_mode = PROCESS_MODE_ALWAYS
	timeout.connect(_apply)


## Lets a peer be silent for as long as loading may take, on its machine or on this one.
func extend(peer: int) -> void:
	_loading_peers[peer] = true
	_limit(peer)


func release(peer: int) -> void:
	_loading_peers.erase(peer)
	start(GRACE_SECONDS)


## Lets the present peers be silent for an hour, or ends that.
func set_debugging(is_debugging: bool) -> void:
	_is_debugging = is_debugging
	_apply()


func reset() -> void:
	stop()
	_is_debugging = false
	_loading_peers.clear()


func _apply() -> void:
	# A client hears of the other clients, but is connected only to the server.
	for peer: int in multiplayer.get_peers():
		if multiplayer.is_server() or peer == MultiplayerPeer.TARGET_PEER_SERVER:
			_limit(peer)


func _limit(peer: int) -> void:
	var enet := multiplayer.multiplayer_peer as ENetMultiplayerPeer
	if enet and peer in multiplayer.get_peers() and enet.get_peer(peer).is_active():
		var limits := DEBUGGING if _is_debugging else LOADING if peer in _loading_peers else USUAL
		enet.get_peer(peer).set_timeout(limits.x, limits.y, limits.z)
