extends Node
## Many clients in one process. Each predicts its own player, and is sent and decodes all of them.
##
## Only the first has nodes for the others in its process, since nodes would otherwise run into
## thousands. It is the witness that the server really sends them.

const Machine := preload("res://bench/server/machine.gd")
const Usage := preload("res://bench/usage.gd")

## In metres a second: the least at which the witness must see each player walk.
const MIN_SEEN_SPEED := 3.0

var _witness: Node
## For each player as the witness has it: where it was last seen, and how far it has come.
var _places: Dictionary[KinematicCharacterController, Vector3] = {}
var _distances: Dictionary[KinematicCharacterController, float] = {}
var _seconds := 0.0


func _physics_process(delta: float) -> void:
	_seconds += delta
	for player: KinematicCharacterController in _places:
		var at := player.fixed_data.target_position
		# The step from the origin to where the server has it is no walk.
		if _places[player] != Vector3.ZERO:
			_distances[player] += at.distance_to(_places[player])
		_places[player] = at


## Returns once the server has closed.
func play(count: int, port: int) -> void:
	for i: int in count:
		_add_client(port)
	if count == 0:
		return
	await _witness.multiplayer.server_disconnected
	print("used %.0f%% of a core" % (Usage.processor_seconds() * 1e5 / Time.get_ticks_msec()))
	var slowest: float = _distances.values().min() / _seconds
	print("the witness saw %d players, the slowest at %.2f m/s" % [_distances.size(), slowest])
	if slowest < MIN_SEEN_SPEED:
		push_error("the witness did not see every player walk")


func _add_client(port: int) -> void:
	var peer := ENetMultiplayerPeer.new()
	peer.create_client("127.0.0.1", port)
	var machine := SubViewport.new()
	machine.own_world_3d = true
	add_child(machine, true)
	get_tree().set_multiplayer(SceneMultiplayer.new(), machine.get_path())
	Machine.start(machine, peer)
	var player := Machine.add_player(machine, peer.get_unique_id())
	if _witness == null:
		_witness = machine
	else:
		player = Machine.add_player(_witness, peer.get_unique_id())
	_places[player] = Vector3.ZERO
	_distances[player] = 0.0
