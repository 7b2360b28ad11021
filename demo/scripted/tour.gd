extends SceneTree
## A client on a bad connection visits every area of the gym and tries what is in the arena, and the
## server confirms what it did there.
##
## Both run in this process, over ENet on loopback. The added delay counts in ticks, so the tour may
## run as fast as the processor allows:
##   godot --headless --fixed-fps 60 --path demo -s res://scripted/tour.gd [-- --only=AREA]

const ArenaRoutes := preload("arena_routes.gd")
const Routes := preload("routes.gd")
const Visitor := preload("visitor.gd")

const ROUND_TRIP_MS := 150.0
const LOSS_PERCENT := 5.0
const SILENCE_MS := 300


func _initialize() -> void:
	ProjectSettings.set_setting("kcc/debug/added_round_trip", ROUND_TRIP_MS)
	ProjectSettings.set_setting("kcc/debug/added_loss", LOSS_PERCENT)
	await process_frame
	var server := _add_machine("Server")
	var client := _add_machine("Client")
	await process_frame
	var visitor := Visitor.new(server, client)
	var failures := _report("joining", await visitor.join(ROUND_TRIP_MS / 1000.0))
	var areas: Array[Node] = []
	var parts := ArenaRoutes.PARTS.filter(_is_wanted)
	if failures == 0:
		areas = visitor.on_client.gym.areas.filter(
			func(area: Node) -> bool: return _is_wanted(area.name)
		)
		if areas.is_empty() and parts.is_empty():
			failures += _report("--only", ["no area has that name"])
	if failures == 0:
		var routes := Routes.new(visitor)
		for area: Node in areas:
			await visitor.enter(area)
			await routes.call(area.name.to_snake_case())
			failures += _report(area.name, await visitor.conclude())
		var arena_routes := ArenaRoutes.new(visitor)
		for part: String in parts:
			await visitor.enter_arena()
			await arena_routes.call(part)
			failures += _report("arena: " + part, await visitor.conclude())
	client.lobby.leave()
	server.lobby.leave()
	await process_frame
	# Godot reports a sound as leaked if the game quits before the mixer has let go of it.
	OS.delay_msec(SILENCE_MS)
	await process_frame
	quit(mini(failures, 1))


## A copy of the demo with a world and a multiplayer API of its own.
func _add_machine(title: String) -> Node:
	var machine := SubViewport.new()
	machine.name = title
	machine.own_world_3d = true
	root.add_child(machine)
	set_multiplayer(SceneMultiplayer.new(), machine.get_path())
	var demo: Node = load("res://main.tscn").instantiate()
	machine.add_child(demo)
	return demo


func _is_wanted(title: String) -> bool:
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with("--only="):
			return title.containsn(argument.trim_prefix("--only="))
	return true


func _report(subject: String, problems: PackedStringArray) -> int:
	print("PASS " if problems.is_empty() else "FAIL ", subject)
	for problem: String in problems:
		print("  ", problem)
	return problems.size()
