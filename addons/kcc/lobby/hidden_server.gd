extends Node
## A second copy of the game, with no window, that is the server for this one alone.
##
## It is a process of its own, so that it shares no group, autoload or input with the player's game.
## What it prints is printed here too, so that it reaches the editor's Output panel.

## It has ended by itself.
signal exited

## The flag that makes a server quit when its one player has gone.
const FLAG := "--for-one-player"
const ADDRESS := "127.0.0.1"
## How long each of the two waits for the other, in seconds.
const START_TIME_LIMIT := 30.0
const PREFIX := "[server] "
## The most bytes of its output that are read at a time, which is what a pipe holds.
const READ_SIZE := 65536

## The port that it listens on.
var port := 0

var _process_id := -1
## Its two outputs, each with the line that it has not finished yet.
var _pipes: Dictionary[FileAccess, PackedByteArray] = {}
var _errors: FileAccess
## In the hidden copy: waits for the end of its input, which comes when the player's game has ended.
var _watcher := Thread.new()


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS


func _process(_delta: float) -> void:
	for pipe: FileAccess in _pipes:
		var bytes := _pipes[pipe] + pipe.get_buffer(READ_SIZE)
		var end := bytes.rfind("\n".unicode_at(0)) + 1
		_pipes[pipe] = bytes.slice(end)
		for line: String in bytes.slice(0, end).get_string_from_utf8().split("\n", false):
			(printerr if pipe == _errors else print).call(PREFIX + line)
	if is_started() and not OS.is_process_running(_process_id):
		exited.emit()


## In the hidden copy: quits once the player has left, or if none comes. A player at a breakpoint is
## silent too, so [param set_debugging] is told whether its game is still running.
func quit_when_alone(set_debugging: Callable) -> void:
	var api := multiplayer
	var tree := get_tree()
	var quit_if_alone := func() -> void:
		if api.get_peers().is_empty():
			tree.quit()
	api.peer_disconnected.connect(quit_if_alone.unbind(1))
	tree.create_timer(START_TIME_LIMIT, true, false, true).timeout.connect(quit_if_alone)
	api.peer_connected.connect(func(_peer: int) -> void: set_debugging.call(_watcher.is_alive()))
	_watcher.start(
		func() -> void:
			OS.read_buffer_from_stdin(1)
			set_debugging.call_deferred(false)
			_watcher.wait_to_finish.call_deferred()
	)


## Starts it with the game's own flags. Returns an error message, or an empty string.
func start(game_flags: PackedStringArray) -> String:
	var tree := get_tree()
	var probe := PacketPeerUDP.new()
	probe.bind(0, ADDRESS)
	port = probe.get_local_port()
	probe.close()
	var arguments: PackedStringArray = [
		"--headless", "--no-header", "--max-fps", str(Engine.physics_ticks_per_second)
	]
	# An exported game knows its project, and can only start in the main scene.
	if OS.has_feature("editor"):
		arguments.append_array(["--path", ProjectSettings.globalize_path("res://")])
		if tree.current_scene and tree.current_scene.scene_file_path:
			arguments.append(tree.current_scene.scene_file_path)
	arguments.append_array(["--", "--server", FLAG, "--bind=" + ADDRESS, "--port=%d" % port])
	var child := OS.execute_with_pipe(OS.get_executable_path(), arguments + game_flags, false)
	if child.is_empty():
		return "The hidden server cannot be started on this system."
	_process_id = child.pid
	_errors = child.stderr
	_pipes = {child.stdio: PackedByteArray(), child.stderr: PackedByteArray()}
	return ""


func is_started() -> bool:
	return _process_id >= 0


func stop() -> void:
	if is_started() and OS.is_process_running(_process_id):
		OS.kill(_process_id)
	_pipes.clear()
	_errors = null
	_process_id = -1
