extends RefCounted
## Starts a lobby's game from command-line flags. It ignores flags that it does not know, as they
## may be the game's own.

const HiddenServer := preload("hidden_server.gd")

const MODES: Array[String] = ["--solo", "--hidden-server", "--host", "--server", "--join"]
const SETTINGS: Array[String] = ["--port", "--bind"]


## The flags that are not the lobby's.
static func others(arguments: PackedStringArray) -> PackedStringArray:
	var is_other := func(argument: String) -> bool:
		return argument.get_slice("=", 0) not in MODES + SETTINGS
	return Array(arguments).filter(is_other)


## Acts on the flags. Returns an error message, or an empty string if they are valid.
static func obey(lobby: KCCLobby, arguments: PackedStringArray) -> String:
	var flags: Dictionary[String, String] = {}
	for argument: String in arguments:
		var flag := argument.get_slice("=", 0)
		flags[flag] = argument.substr(flag.length() + 1)
	var modes := MODES.filter(func(mode: String) -> bool: return flags.has(mode))
	if modes.is_empty() and OS.has_feature("dedicated_server"):
		modes.append("--server")
	if not modes.is_empty():
		_report_on_console(lobby)
	if modes.size() > 1:
		return "Give only one of %s." % " and ".join(modes)
	if flags.has("--port"):
		if not flags["--port"].is_valid_int():
			return '--port needs a number, as in --port=7777, but got "%s".' % flags["--port"]
		lobby.port = flags["--port"].to_int()
	lobby.bind_address = flags.get("--bind", lobby.bind_address)
	if flags.get("--join", ""):
		lobby.address = flags["--join"]
	match modes:
		["--solo"]:
			lobby.play_solo()
		["--hidden-server"]:
			lobby.play_through_hidden_server()
		["--host"], ["--server"]:
			lobby.host(modes[0] == "--server")
		["--join"]:
			lobby.join()
	return ""


static func _report_on_console(lobby: KCCLobby) -> void:
	lobby.started.connect(
		func() -> void:
			if lobby.state == KCCLobby.State.HOSTING:
				print("listening port=", lobby.port)
	)
	lobby.failed.connect(
		func(reason: String) -> void:
			printerr(reason)
			# With no window there is no menu to fall back on.
			if DisplayServer.get_name() == "headless":
				lobby.get_tree().quit(1)
	)
