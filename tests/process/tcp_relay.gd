extends "res://process/relay.gd"
## The bad link for WebSocket.

var _listener := TCPServer.new()
var _facing_client: StreamPeerTCP
var _facing_server := StreamPeerTCP.new()


func _init(server_port: int) -> void:
	_listener.listen(0, "127.0.0.1")
	_facing_server.connect_to_host("127.0.0.1", server_port)
	port = _listener.get_local_port()


func _process(_delta: float) -> void:
	if _listener.is_connection_available():
		_facing_client = _listener.take_connection()
	_serve(_facing_client, up, down)
	_serve(_facing_server, down, up)


func _serve(end: StreamPeerTCP, from_it: Lane, to_it: Lane) -> void:
	if end == null or end.poll() != OK or end.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		to_it.queue.clear()
		return
	end.set_no_delay(true)
	if end.get_available_bytes() > 0:
		from_it.add_segment(end.get_data(end.get_available_bytes())[1])
	to_it.deliver(end.put_data)
