extends "res://support/test_case.gd"
## The base of the tests that need a server, the client that controls "Player", and an onlooker.

const Build := preload("res://support/build.gd")
const Network := preload("res://support/network.gd")

var network: Network
var on_server: KinematicCharacterController
var on_client: KinematicCharacterController
var on_onlooker: KinematicCharacterController
## The errors that the controlling client has been corrected by since the match settled.
var corrections: Array[Vector3] = []


## Starts a match at a round trip of 150 ms. [param extra] adds to each machine's level.
func start(properties := {}, extra := Callable(), loss := 0.0) -> void:
	var populate := func(machine: Node) -> void:
		Build.ground(machine)
		var player := {"name": "Player", "input_authority": Network.FIRST_CLIENT}
		Build.character(machine, Vector3.ZERO, properties.merged(player))
		if extra.is_valid():
			extra.call(machine)
	network = Network.new(populate, 9, loss)
	add_child(network)
	on_server = network.server.get_node("Player")
	on_client = network.join().get_node("Player")
	on_onlooker = network.join().get_node("Player")
	await ticks(120)
	on_client.corrected.connect(corrections.append)


## Checks that the client predicted the server's last tick bit for bit.
func check_agreement() -> void:
	var truth := on_server.fixed_data
	var guess := on_client.get_history_data(truth.tick)
	check_eq(guess.target_position, truth.target_position, "the predicted position")
	check_eq(guess.look_yaw, truth.look_yaw, "the predicted yaw")


## Waits until this frame's drawing is done.
func drawn() -> void:
	await get_tree().create_timer(0.0).timeout
