extends RefCounted
## Opens an ENet peer. Each function returns an error message, or an empty string on success.
##
## The likely causes of failure are checked first, because the engine's own error does not say what
## went wrong.

const LAST_PORT := 65535
## The most clients that ENet allows.
const MOST_CLIENTS := 4095


static func listen(peer: ENetMultiplayerPeer, address: String, port: int, clients: int) -> String:
	if port < 0 or port > LAST_PORT:
		return "The port must be from 0 to %d, but is %d." % [LAST_PORT, port]
	if clients < 1 or clients > MOST_CLIENTS:
		return "Max Clients must be from 1 to %d, but is %d." % [MOST_CLIENTS, clients]
	if address != "*" and not address.is_valid_ip_address():
		return 'The address to host on must be an IP address or "*", but is "%s".' % address
	var probe := PacketPeerUDP.new()
	var is_free := probe.bind(port, address) == OK
	probe.close()
	peer.set_bind_ip(address)
	if not is_free or peer.create_server(port, clients) != OK:
		return "Cannot host on UDP port %d. Another program may be using it." % port
	return ""


static func dial(peer: ENetMultiplayerPeer, address: String, port: int) -> String:
	if port < 1 or port > LAST_PORT:
		return "The port must be from 1 to %d, but is %d." % [LAST_PORT, port]
	if address.is_empty():
		return "Enter the address of the host."
	var ip := address if address.is_valid_ip_address() else IP.resolve_hostname(address)
	if not ip.is_valid_ip_address():
		return 'No computer is called "%s". Check the address.' % address
	var error := peer.create_client(ip, port)
	return "" if error == OK else "Cannot connect to %s: %s." % [address, error_string(error)]
