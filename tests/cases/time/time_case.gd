extends "res://cases/network/match_case.gd"
## The base of the tests that change the engine's tick rate or time scale, which it puts back.

var _usual_rate := Engine.physics_ticks_per_second


## Sways from side to side, or else slides along at a steady speed.
class Deck:
	extends KCCPlatform

	var speed := 0.0

	func _get_pose(time: float, pose: Transform3D) -> Transform3D:
		return pose.translated(Vector3.RIGHT * (speed * time if speed else 2.0 * sin(time)))


func _exit_tree() -> void:
	Engine.physics_ticks_per_second = _usual_rate
	Engine.time_scale = 1.0


## Adds a deck whose top is at zero.
func add_deck(parent: Node, speed := 0.0) -> Deck:
	var deck := Deck.new()
	deck.speed = speed
	return Build.with_box(deck, parent, Vector3(-20, -1, -20), Vector3(20, 0, 20), "Deck")


## Starts a match at a tick rate and a round trip in seconds. [param level] fills each machine.
func start_at(rate: int, round_trip: float, level: Callable, properties := {}) -> void:
	Engine.physics_ticks_per_second = rate
	var populate := func(machine: Node) -> void:
		level.call(machine)
		var player := {"name": "Player", "input_authority": Network.FIRST_CLIENT}
		Build.character(machine, Vector3.ZERO, properties.merged(player))
	network = Network.new(populate, roundi(round_trip * rate))
	add_child(network)
	on_server = network.server.get_node("Player")
	on_client = network.join().get_node("Player")
	on_onlooker = network.join().get_node("Player")
	await seconds(1.0 + 3.0 * round_trip)
	corrections.clear()
	on_client.corrected.connect(corrections.append)


## Waits for as many ticks as last this long with no time scale.
func seconds(duration: float) -> void:
	await ticks(roundi(duration * Engine.physics_ticks_per_second))


## The player on the server, on its own machine and on the onlooker's.
func copies() -> Array[KinematicCharacterController]:
	return [on_server, on_client, on_onlooker]


## How far the player is drawn to slide on the deck, on the machine where that is furthest.
func worst_slide(frame_count: int) -> float:
	var spots: Dictionary[Node3D, AABB] = {}
	for frame: int in frame_count:
		await drawn()
		for copy: Node3D in copies():
			var spot: Vector3 = copy.get_node("../Deck").to_local(copy.global_position)
			spots[copy] = spots.get(copy, AABB(spot, Vector3.ZERO)).expand(spot)
	return spots.values().map(func(box: AABB) -> float: return box.size.length()).max()
