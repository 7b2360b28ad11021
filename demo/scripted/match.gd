extends Node
## Plays a whole match with scripted input, and prints PASS or FAIL.
##
## Two players warm up in the gym, and the server then changes to the arena. After the first point
## it asks for the others of `--players=N`. When every player has hit someone, the goal is set a few
## points ahead. After the win, each client tells the server what score it has.
##
## Nothing but the time limit depends on the clock, so a busy machine only takes longer.

const Fighter := preload("res://fighter/fighter.gd")
const Main := preload("res://main.gd")
const Pilot := preload("pilot.gd")
const Rules := preload("res://arena/rules.gd")
const WarmUp := preload("warm_up.gd")

const TIME_LIMIT_SECONDS := 200.0
const SILENCE_SECONDS := 0.5
const OUT_OF_REACH := 1000
const POINTS_AHEAD := 2

var _status := "the warm-up"
var _is_over := false
## On the server: the peers whose rifles have hit, and the result that each client has.
var _marksmen: Dictionary[int, bool] = {}
var _results: Dictionary[int, String] = {}
var _round_trip := 0.0

@onready var _main: Main = get_parent()
@onready var _lobby := _main.lobby
@onready var _rules: Rules = _main.get_node(^"%Rules")
@onready var _warm_up := WarmUp.new(_lobby)


func _init() -> void:
	name = "ScriptedMatch"


func _ready() -> void:
	add_child(_warm_up)
	add_child(Pilot.new(_lobby))
	_warm_up.finished.connect(_referee)
	_lobby.started.connect(_on_started)
	_lobby.player_spawned.connect(_watch)
	_lobby.level_change_finished.connect(_on_level_loaded)
	_lobby.ended.connect(_finish.bind(false))
	get_tree().create_timer(TIME_LIMIT_SECONDS).timeout.connect(_on_time_limit)


func _on_started() -> void:
	if multiplayer.is_server():
		multiplayer.peer_disconnected.connect(_on_peer_left)
		return
	await _until("a winner", func() -> bool: return _rules.winner != &"")
	print("%s; the last round trip was %d ms" % [_result(), _round_trip * 1000.0])
	_report.rpc_id(MultiplayerPeer.TARGET_PEER_SERVER, _result())


func _referee() -> void:
	var players := int(_main.flags.get("--players", WarmUp.PLAYERS))
	_rules.goal = OUT_OF_REACH
	_lobby.change_level(Main.ARENA)
	await _until("a first point", func() -> bool: return _best() > 0)
	print("ready for late joiner")
	await _until("a hit by every player", func() -> bool: return _marksmen.size() >= players)
	_rules.goal = _best() + POINTS_AHEAD
	await _until("a winner", func() -> bool: return _rules.winner != &"")
	# The next match must not start before a slow client has seen this one end.
	_rules.get_node(^"Celebration").stop()
	var result := _result()
	var clients := multiplayer.get_peers().size()
	await _until("the clients' results", func() -> bool: return _results.size() == clients)
	if _results.values().count(result) != clients:
		_finish("the server has '%s', and the clients %s" % [result, _results], false)
		return
	_is_over = true
	_dismiss.rpc(result)
	await _until("the clients to leave", func() -> bool: return multiplayer.get_peers().is_empty())
	_finish("all %d peers agree: %s" % [clients + 1, result], true)


func _watch(player: KinematicCharacterController) -> void:
	if player is Fighter and player.input_authority != 0:
		player.hit_landed.connect(_on_hit_landed.bind(player).unbind(1))


func _on_hit_landed(fighter: Fighter) -> void:
	_marksmen[fighter.input_authority] = true
	if fighter.has_input_authority():
		_round_trip = fighter.get_network_stats().round_trip


func _on_level_loaded(level: Node) -> void:
	if level:
		print("loaded ", level.scene_file_path)


func _on_peer_left(_peer: int) -> void:
	if not _is_over:
		_finish("a client left before the end", false)


func _on_time_limit() -> void:
	_finish("still waiting for " + (_warm_up.status if _main.is_gym() else _status), false)


func _best() -> int:
	return 0 if _rules.scores.is_empty() else _rules.scores.values().max()


func _result() -> String:
	var scores := _rules.ranking().map(
		func(team: StringName) -> String: return "%s %d" % [team, _rules.scores[team]]
	)
	return "%s wins with %s" % [_rules.winner, ", ".join(scores)]


func _until(description: String, condition: Callable) -> void:
	_status = description
	while not condition.call():
		await get_tree().physics_frame


@rpc("any_peer", "reliable")
func _report(result: String) -> void:
	_results[multiplayer.get_remote_sender_id()] = result


@rpc("authority", "reliable")
func _dismiss(result: String) -> void:
	_finish.call_deferred("the server agrees: " + result, true)


func _finish(account: String, has_passed: bool) -> void:
	print("PASS " if has_passed else "FAIL ", account)
	# Godot reports a sound as leaked if the game quits before the mixer has let go of it.
	var quit := get_tree().quit.bind(0 if has_passed else 1)
	get_tree().create_timer(SILENCE_SECONDS).timeout.connect(quit)
	_lobby.ended.disconnect(_finish)
	_lobby.leave()
	_main.queue_free()
