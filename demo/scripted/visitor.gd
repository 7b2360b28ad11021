extends RefCounted
## Plays the tour's client through the input actions, and judges it by the server's copy.
##
## Places are relative to the area that is being visited.

const DUMMY := preload("res://fighter/fighter.tscn")

## The longest that any one step may take, in ticks.
const PATIENCE := 900
## A walk ends this close to its goal, in metres.
const ARRIVAL := 0.3
## A correction counts if it moves the player further than this, in metres.
const NOTICEABLE := 0.001
## The two copies of the player count as agreed after this many ticks with no difference.
const AGREEMENT_TICKS := 20

var host: KCCLobby
var guest: KCCLobby
var on_client: KinematicCharacterController
var on_server: KinematicCharacterController
## How often a correction has moved the client.
var corrections := 0
## The area, as the client and the server have it.
var area: Node3D
var server_area: Node3D

var _server: Node
var _client: Node
var _problems := PackedStringArray()


func _init(server: Node, client: Node) -> void:
	_server = server
	_client = client
	host = server.lobby
	guest = client.lobby


## Connects, and returns what went wrong.
func join(least_round_trip: float) -> PackedStringArray:
	host.bind_address = "127.0.0.1"
	host.port = 0
	host.host(true)
	host.change_level(_server.GYM)
	await host.level_change_finished
	guest.port = host.port
	guest.join()
	if await respawns():
		await ticks(120)
		var round_trip: float = on_client.get_network_stats().round_trip
		check(round_trip >= least_round_trip, "the round trip is only %.3f s" % round_trip)
	return _take_problems()


## Waits until the client has a new player, and takes that on.
func respawns() -> bool:
	var peer := guest.multiplayer.get_unique_id()
	var is_new := func() -> bool:
		return guest.get_player(peer) != null and not is_same(guest.get_player(peer), on_client)
	if not await until("a player spawns", is_new):
		return false
	on_client = guest.get_player(peer)
	on_server = host.get_player(peer)
	on_client.corrected.connect(
		func(error: Vector3) -> void: corrections += int(error.length() > NOTICEABLE)
	)
	return true


## Starts anew in the arena, with no bots. Any that are added stand still.
func enter_arena() -> void:
	_server.flags["--bots"] = "0"
	host.lobby_bot_scene = DUMMY
	guest.lobby_bot_scene = DUMMY
	host.change_level(_server.ARENA)
	await respawns()
	area = guest.get_lobby_level()
	server_area = host.get_lobby_level()


## Has the server move the player, and waits for the client to follow.
func put_at(place: Vector3) -> void:
	on_server.teleport(server_area.to_global(place))
	await ticks(40)


func enter(new_area: Node3D) -> void:
	area = new_area
	server_area = _server.get_node(_client.get_path_to(area))
	on_client.travel(area.get_index())
	await reaches("the entrance", on_client.gym.ENTRANCE)


## Waits until the client predicts exactly what the server finds, and returns what went wrong.
func conclude() -> PackedStringArray:
	var agreed := [0]
	var has_settled := func() -> bool:
		var truth := on_server.fixed_data
		var guess := on_client.get_history_data(truth.tick)
		agreed[0] = agreed[0] + 1 if guess and guess.target_position == truth.target_position else 0
		return agreed[0] >= AGREEMENT_TICKS
	await until("client and server agree", has_settled)
	return _take_problems()


## Where the server has the player's feet.
func feet() -> Vector3:
	return area.to_local(on_server.fixed_data.target_position)


func check(condition: bool, complaint: String) -> void:
	if not condition:
		_problems.append("%s, at %s" % [complaint, feet()] if on_server and area else complaint)


func ticks(count: int) -> void:
	for i: int in count:
		await _client.get_tree().physics_frame


## Waits for a condition, which is checked once a tick. The tour fails if that takes over PATIENCE
## ticks.
func until(description: String, condition: Callable) -> bool:
	for i: int in PATIENCE:
		if condition.call():
			return true
		await ticks(1)
	check(false, "gave up waiting until " + description)
	return false


## Waits until the server has the player within a metre of a place.
func reaches(title: String, place: Vector3) -> void:
	await until("it reaches " + title, func() -> bool: return feet().distance_to(place) < 1.0)


## Waits until the server has the player standing at this height.
func stands_at(height: float) -> void:
	var is_there := func() -> bool:
		return on_server.fixed_data.is_grounded and absf(feet().y - height) < 0.1
	await until("it stands at a height of %s m" % height, is_there)


## Walks straight to a place, whatever its height.
func walk_to(x: float, z: float) -> void:
	var has_arrived := func() -> bool:
		face(x, z)
		var at := area.to_local(on_client.fixed_data.target_position)
		return Vector2(at.x, at.z).distance_to(Vector2(x, z)) < ARRIVAL
	await hold_until(&"move_forward", "it has walked to (%s, %s)" % [x, z], has_arrived)


func face(x: float, z: float) -> void:
	var now := on_client.fixed_data
	var way := (area.to_global(Vector3(x, 0.0, z)) - now.target_position).slide(Vector3.UP)
	var turn := (now.transform_rotation * Vector3.FORWARD).signed_angle_to(way, Vector3.UP)
	on_client.set_look_rotation(0.0, now.look_yaw + turn)


func hold_until(action: StringName, description: String, condition: Callable) -> void:
	Input.action_press(action)
	await until(description, condition)
	Input.action_release(action)


func hold(action: StringName, count := 2) -> void:
	Input.action_press(action)
	await ticks(count)
	Input.action_release(action)


func _take_problems() -> PackedStringArray:
	var taken := _problems
	_problems = PackedStringArray()
	return taken
