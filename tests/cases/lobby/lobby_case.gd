extends "res://support/test_case.gd"
## Lobbies in one process, each with its own multiplayer API, over ENet on loopback.

const Build := preload("res://support/build.gd")

const LOOPBACK := "127.0.0.1"
## Far more ticks than a packet on loopback needs.
const PATIENCE := 3000

## Every reason that a lobby has given for failing or ending.
var reasons: Array[String] = []


func _exit_tree() -> void:
	InputMap.load_from_project_settings()


func add_lobby() -> KCCLobby:
	var machine := SubViewport.new()
	machine.own_world_3d = true
	add_child(machine, true)
	get_tree().set_multiplayer(SceneMultiplayer.new(), machine.get_path())
	machine.tree_exited.connect(get_tree().set_multiplayer.bind(null, machine.get_path()))
	Build.ground(machine)
	var lobby := KCCLobby.new()
	lobby.name = "Lobby"
	lobby.bind_address = LOOPBACK
	lobby.port = 0
	lobby.use_command_line = false
	lobby.failed.connect(func(reason: String) -> void: reasons.append(reason))
	lobby.ended.connect(func(reason: String) -> void: reasons.append(reason))
	machine.add_child(lobby)
	return lobby


func until(description: String, condition: Callable) -> void:
	for i: int in PATIENCE:
		if condition.call():
			break
		await ticks(1)
	check(condition.call(), description)


func has_players(lobby: KCCLobby, count: int) -> void:
	await until("%d players" % count, func() -> bool: return lobby.get_players().size() == count)


func join(host: KCCLobby, client: KCCLobby = add_lobby()) -> KCCLobby:
	var count := host.get_players().size() + 1
	client.port = host.port
	client.join()
	await has_players(client, count)
	return client


func check_refusal(lobby: KCCLobby, cause: String) -> void:
	check(reasons.size() == 1 and cause in reasons[0], "%s names %s" % [reasons, cause])
	check_eq(lobby.state, KCCLobby.State.IDLE, "state")
	reasons.clear()
