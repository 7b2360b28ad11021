extends "res://cases/lobby/lobby_case.gd"
## What the recipes for a lobby share: a dedicated server and clients that run one level's scene.

const Manual := preload("res://support/manual.gd")

var server: KCCLobby
var clients: Array[KCCLobby] = []

var _first_level: PackedScene


func _exit_tree() -> void:
	for action: StringName in InputMap.get_actions():
		Input.action_release(action)
	ProjectSettings.set_setting("kcc/debug/added_round_trip", 0)
	super()


## The root of a level with a floor at a height, and a lobby on it.
func make_level(lobby: KCCLobby, height := 0.0) -> Node3D:
	var level := Node3D.new()
	level.name = "Level"
	Build.ground(level).position.y += height
	lobby.name = "Lobby"
	lobby.position.y = height
	lobby.bind_address = LOOPBACK
	lobby.port = 0
	lobby.use_command_line = false
	level.add_child(lobby)
	return level


## Serves a level to two clients at 150 ms.
func start(first_level: PackedScene) -> void:
	ProjectSettings.set_setting("kcc/debug/added_round_trip", 150)
	_first_level = first_level
	server = _run_game()
	server.host(true)
	await add_client()
	await add_client()
	await has_players(clients[0], 2)


func add_client() -> void:
	clients.append(await join(server, _run_game()))


func id_of(client: KCCLobby) -> int:
	return client.multiplayer.get_unique_id()


## Waits until a condition holds for the lobby of every machine.
func until_everywhere(description: String, condition: Callable) -> void:
	await until(description, func() -> bool: return ([server] + clients).all(condition))


func _run_game() -> KCCLobby:
	# This machine's own floor and lobby make way for the level's.
	var machine := add_lobby().get_parent()
	for child: Node in machine.get_children():
		child.free()
	machine.add_child(_first_level.instantiate())
	return machine.get_node("Level/Lobby")
