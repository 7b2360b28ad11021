extends Node
## Stands in for a new user's hands and eyes: it presses keys and buttons, and watches the players.
##
## With --click=Host or --click=Join it uses the lobby's menu. The run's time limit fails it.

## In metres forward, well before the edge of the floor.
const FAR_ENOUGH := 5.0
## In metres: a player walks this much further, to make room for one behind it.
const ROOM := 2.0
## In seconds. A plain jump lasts 0.7.
const GLIDE_TIME := 1.0

var _flags: Dictionary[String, String] = {}
var _has_host_seen_both := false


func _ready() -> void:
	for argument: String in OS.get_cmdline_user_args():
		_flags[argument.get_slice("=", 0)] = argument.get_slice("=", 1)
	await get_tree().process_frame
	var lobby: KCCLobby = get_tree().current_scene.get_node_or_null("KCCLobby")
	if lobby:
		await _play_together(lobby)
	else:
		await _play_alone(get_tree().current_scene.get_node("Player"))
	print("PASS")
	get_tree().quit()


func _play_alone(player: KinematicCharacterController) -> void:
	await _walk(player)
	_set_key(KEY_SPACE, true)
	await player.jumped
	var tick := player.fixed_data.tick
	await player.landed
	if player.fixed_data.tick - tick < GLIDE_TIME * Engine.physics_ticks_per_second:
		push_error("the manual's script does not glide")


func _play_together(lobby: KCCLobby) -> void:
	if _flags.has("--click"):
		_use_menu(lobby)
	await _until("two players are there", func() -> bool: return lobby.get_players().size() == 2)
	await _walk(lobby.get_player(multiplayer.get_unique_id()))
	await _until("both have walked", func() -> bool: return lobby.get_players().all(_has_walked))
	if multiplayer.is_server():
		_hear_host_saw_both.rpc()
		await _until("the client has left", func() -> bool: return lobby.get_players().size() == 1)
	else:
		await _until("the host has seen it too", func() -> bool: return _has_host_seen_both)
	lobby.leave()


func _use_menu(lobby: KCCLobby) -> void:
	var port: SpinBox = lobby.find_child("Port", true, false)
	port.value = int(_flags["--port"])
	var button: Button = lobby.find_child(_flags["--click"], true, false)
	button.pressed.emit()
	if lobby.state == KCCLobby.State.HOSTING:
		print("listening port=", lobby.port)


func _walk(player: KinematicCharacterController) -> void:
	await _until("the player's camera is current", player.get_node("Head/Camera").is_current)
	_set_key(KEY_W, true)
	await _until("the player has walked", _has_walked.bind(player))
	await get_tree().create_timer(ROOM / player.kinematic_speed).timeout
	_set_key(KEY_W, false)


func _has_walked(player: KinematicCharacterController) -> bool:
	return -player.global_position.z > FAR_ENOUGH and player.fixed_data.is_grounded


func _set_key(key: Key, is_down: bool) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = key
	event.pressed = is_down
	Input.parse_input_event(event)


func _until(description: String, condition: Callable) -> void:
	print("waiting until ", description)
	while not condition.call():
		await get_tree().physics_frame


@rpc("authority", "reliable")
func _hear_host_saw_both() -> void:
	_has_host_seen_both = true
