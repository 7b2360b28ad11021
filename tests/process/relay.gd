extends Node
## A bad link on loopback. It lies below the multiplayer peer, so it spares no kind of packet.

const DELAY_MS := 50
const JITTER_MS := 10
const LOSS := 0.05


## One direction of the link.
class Lane:
	var loss := LOSS
	## How many packets have been lost.
	var lost := 0
	## Pairs of a due time in milliseconds and a packet.
	var queue: Array[Array] = []

	## Loses a datagram, or delays it. Datagrams may overtake each other.
	func add_datagram(packet: PackedByteArray) -> void:
		if not _loses():
			queue.append([_due_time(), packet])
			queue.sort_custom(func(a: Array, b: Array) -> bool: return a[0] < b[0])

	## Delays a part of a stream. A lost one is sent again a round trip later, and holds up the rest.
	func add_segment(bytes: PackedByteArray) -> void:
		queue.append([_due_time() + (2 * DELAY_MS if _loses() else 0), bytes])

	func deliver(send: Callable) -> void:
		while not queue.is_empty() and queue[0][0] <= Time.get_ticks_msec():
			send.call(queue.pop_front()[1])

	func _loses() -> bool:
		var is_lost := randf() < loss
		lost += int(is_lost)
		return is_lost

	func _due_time() -> int:
		return Time.get_ticks_msec() + DELAY_MS + randi_range(-JITTER_MS, JITTER_MS)


## Where the client is to connect.
var port := 0
var up := Lane.new()
var down := Lane.new()


## Whether all that the client sent has gone on to the server.
func is_drained() -> bool:
	return up.queue.is_empty()
