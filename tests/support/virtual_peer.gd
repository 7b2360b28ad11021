extends MultiplayerPeerExtension
## A multiplayer peer whose packets stay in this process and are timed in physics frames, so that a
## test of the network is seeded and runs as fast as the machine allows.

const VirtualPeer := preload("res://support/virtual_peer.gd")


class Packet:
	var due := 0
	var sender := 0
	var mode := MultiplayerPeer.TRANSFER_MODE_RELIABLE
	var channel := 0
	var bytes := PackedByteArray()


## Physics frames that a packet from this peer takes to arrive.
var delay := 0
## The share of this peer's unreliable packets that is lost.
var loss := 0.0
## Bytes that this peer has sent.
var bytes_sent := 0

var _id := 1
var _remotes: Dictionary[int, WeakRef] = {}
var _news: Array[Callable] = []
var _inbox: Array[Packet] = []
var _next := Packet.new()
var _target := 0
var _status := MultiplayerPeer.CONNECTION_CONNECTED
var _random := RandomNumberGenerator.new()


func _init(id := 1) -> void:
	_id = id
	_random.seed = id


## Connects a client to this server. Both hear of it at their next poll.
func accept(client: VirtualPeer) -> void:
	_meet(client)
	client._meet(self)


func _meet(remote: VirtualPeer) -> void:
	_remotes[remote._id] = weakref(remote)
	_news.append(emit_signal.bind(&"peer_connected", remote._id))


func _lose(id: int) -> void:
	_remotes.erase(id)
	_inbox = _inbox.filter(func(packet: Packet) -> bool: return packet.sender != id)
	_news.append(emit_signal.bind(&"peer_disconnected", id))


func _close() -> void:
	for id: int in _remotes.keys():
		_disconnect_peer(id, true)
	_status = MultiplayerPeer.CONNECTION_DISCONNECTED


func _disconnect_peer(id: int, _force: bool) -> void:
	var remote: VirtualPeer = _remotes[id].get_ref()
	if remote != null:
		remote._lose(_id)
	_lose(id)


func _poll() -> void:
	while not _news.is_empty():
		_news.pop_front().call()
	if _id != 1 and _remotes.is_empty():
		_status = MultiplayerPeer.CONNECTION_DISCONNECTED


func _put_packet_script(bytes: PackedByteArray) -> Error:
	for id: int in _remotes:
		var remote: VirtualPeer = _remotes[id].get_ref()
		if remote == null or (id != _target if _target > 0 else id == -_target):
			continue
		bytes_sent += bytes.size()
		if _next.mode == MultiplayerPeer.TRANSFER_MODE_RELIABLE or _random.randf() >= loss:
			var packet := Packet.new()
			packet.due = Engine.get_physics_frames() + delay
			packet.sender = _id
			packet.mode = _next.mode
			packet.channel = _next.channel
			packet.bytes = bytes
			remote._inbox.append(packet)
	return OK


func _get_available_packet_count() -> int:
	var now := Engine.get_physics_frames()
	var first := _inbox.find_custom(func(packet: Packet) -> bool: return packet.due <= now)
	if first > 0:
		_inbox.push_front(_inbox.pop_at(first))
	return int(first >= 0)


func _get_packet_script() -> PackedByteArray:
	return _inbox.pop_front().bytes


func _get_packet_peer() -> int:
	return _inbox[0].sender


func _get_packet_channel() -> int:
	return _inbox[0].channel


func _get_packet_mode() -> MultiplayerPeer.TransferMode:
	return _inbox[0].mode


func _get_max_packet_size() -> int:
	return 1 << 24


func _set_transfer_channel(channel: int) -> void:
	_next.channel = channel


func _get_transfer_channel() -> int:
	return _next.channel


func _set_transfer_mode(mode: MultiplayerPeer.TransferMode) -> void:
	_next.mode = mode


func _get_transfer_mode() -> MultiplayerPeer.TransferMode:
	return _next.mode


func _set_target_peer(id: int) -> void:
	_target = id


func _is_server() -> bool:
	return _id == 1


func _is_server_relay_supported() -> bool:
	return false


func _get_unique_id() -> int:
	return _id


func _get_connection_status() -> MultiplayerPeer.ConnectionStatus:
	return _status
