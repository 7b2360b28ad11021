extends RefCounted
## Holds what clients predict and draw against what the server did.

## In metres: an error that a player could see, and what a drawn step may exceed a true one by.
const VISIBLE := 0.01
const POP := 0.1
## For how many ticks the true paths are kept.
const MEMORY := 30

var predicted_ticks := 0
var wrong_ticks := 0
var missed_inputs := 0
var largest_correction := 0.0
var proxy_frames := 0
var pops := 0
## How long ago the server had a proxy where it is drawn, in ticks.
var lags: Array[float] = []

## Each player's true positions and yaws, newest first.
var _paths: Dictionary[StringName, Array] = {}
## What each watched player's client first predicted for the ticks that the server has yet to run.
var _guesses: Dictionary[StringName, Dictionary] = {}
var _drawn: Dictionary[KinematicCharacterController, Vector3] = {}


class Pose:
	var tick: int
	var position: Vector3
	var yaw: float

	func _init(data: KCCData) -> void:
		tick = data.tick
		position = data.target_position
		yaw = data.look_yaw

	func distance_to(other: Pose) -> float:
		return position.distance_to(other.position) + absf(angle_difference(yaw, other.yaw))


func restart() -> void:
	for count: StringName in [&"predicted_ticks", &"wrong_ticks", &"missed_inputs", &"pops"]:
		set(count, 0)
	proxy_frames = 0
	largest_correction = 0.0
	lags.clear()


func note_truth(player: KinematicCharacterController) -> void:
	var path: Array = _paths.get_or_add(player.name, [])
	path.push_front(Pose.new(player.fixed_data))
	path.resize(mini(path.size(), MEMORY + 1))


func note_correction(error: Vector3) -> void:
	largest_correction = maxf(largest_correction, error.length())


func watch_own(player: KinematicCharacterController) -> void:
	var guesses: Dictionary = _guesses.get_or_add(player.name, {})
	# A frame may run two ticks.
	for age: int in 2:
		var data := player.get_history_data(player.fixed_data.tick - age)
		if data != null:
			guesses.get_or_add(data.tick, Pose.new(data))
	var truth: Pose = _paths[player.name][0]
	var guess: Pose = guesses.get(truth.tick)
	if guesses.erase(truth.tick):
		predicted_ticks += 1
		wrong_ticks += int(guess.position.distance_to(truth.position) > VISIBLE)
		missed_inputs += int(guess.yaw != truth.yaw)


func watch_proxy(proxy: KinematicCharacterController) -> void:
	var path: Array = _paths[proxy.name]
	var allowed: float = proxy.position.distance_to(_drawn.get(proxy, proxy.position)) - POP
	_drawn[proxy] = proxy.position
	proxy_frames += 1
	var age := 1
	while age < path.size() and path[age].position.distance_to(path[age - 1].position) < allowed:
		age += 1
	pops += int(age == path.size() and allowed > 0.0)
	# A prime, so that every proxy has its turn.
	if proxy_frames % 59 == 0 and path.size() > MEMORY:
		_note_lag(Pose.new(proxy.render_data), path)


func _note_lag(shown: Pose, path: Array) -> void:
	var nearest := 1
	for age: int in range(2, MEMORY):
		if shown.distance_to(path[age]) < shown.distance_to(path[nearest]):
			nearest = age
	var back: Vector3 = (path[nearest + 1].position - path[nearest - 1].position) / 2.0
	if back.length() > 0.05:
		var beyond: Vector3 = shown.position - path[nearest].position
		lags.append(nearest + beyond.dot(back) / back.length_squared())
