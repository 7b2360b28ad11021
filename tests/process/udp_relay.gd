extends "res://process/relay.gd"
## The bad link for ENet.

var _facing_client := PacketPeerUDP.new()
var _facing_server := PacketPeerUDP.new()


func _init(server_port: int) -> void:
	_facing_client.bind(0, "127.0.0.1")
	_facing_server.bind(0, "127.0.0.1")
	_facing_server.set_dest_address("127.0.0.1", server_port)
	port = _facing_client.get_local_port()


func _process(_delta: float) -> void:
	while _facing_client.get_available_packet_count() > 0:
		up.add_datagram(_facing_client.get_packet())
		_facing_client.set_dest_address("127.0.0.1", _facing_client.get_packet_port())
	while _facing_server.get_available_packet_count() > 0:
		down.add_datagram(_facing_server.get_packet())
	up.deliver(_facing_server.put_packet)
	down.deliver(_facing_client.put_packet)
