extends Node
## A level and the walkers in it, as the flags of main.gd describe them.

const BodyDasher := preload("res://bench/crowd/body_dasher.gd")
const BodyWalker := preload("res://bench/crowd/body_walker.gd")
const Dasher := preload("res://bench/crowd/dasher.gd")
const Levels := preload("res://bench/crowd/levels.gd")
const PortedDasher := preload("res://bench/crowd/ported_dasher.gd")

const DEFAULTS := {"walker": "body", "level": "terrain", "count": "500", "area": "1"}
const TICKS_PER_TURN := 60
const USUAL_HALF_SIZE := 100
## In metres from centre to centre, for walkers 0.7 m wide.
const PEN_SPACING := 0.9
## What a scripted walker holds down, in turns.
const BUTTONS: Array[StringName] = [&"sprint", &"dash", &"", &"jump"]

var walkers: Array[Node3D] = []

var _options: Dictionary
var _turns := 0
## The width of the square in which walkers start.
var _spread: float


func _init(options: Dictionary) -> void:
	_options = options
	var half_size := snappedi(USUAL_HALF_SIZE * sqrt(float(options.area)), 2)
	_spread = 1.4 * half_size
	match options.level:
		"terrain":
			Levels.terrain(self, half_size)
		"town":
			Levels.town(self, half_size)
		"pen":
			_spread = ceilf(sqrt(int(options.count))) * PEN_SPACING
			Levels.pen(self, _spread / 2.0)
		_:
			push_error("there is no level called %s" % options.level)


## Adds walkers on a grid.
func spawn(count: int) -> void:
	var side := ceili(sqrt(count))
	var is_packed: bool = _options.level == "pen"
	var margin := PEN_SPACING / 2.0 if is_packed else 0.0
	for i: int in count:
		var x := (float(i % side) / side - 0.5) * _spread + margin
		var z := (floorf(float(i) / side) / side - 0.5) * _spread + margin
		var walker := _make_walker()
		walker.collision_layer = 2
		# Only in the pen do walkers meet each other.
		walker.collision_mask = 3 if is_packed else 1
		var drop := 2.3 if _options.level == "town" else 0.3
		walker.position = Vector3(x, _ground_height(x, z) + drop, z)
		add_child(walker)
		walkers.append(walker)


## Gives each walker a new direction and walks it. Returns the microseconds that took, and the
## metres from start to end, summed over the walkers.
func walk_one_turn() -> Dictionary:
	var starts := PackedVector3Array()
	await get_tree().physics_frame
	for i: int in walkers.size():
		_steer(i)
		starts.append(walkers[i].position)
	_turns += 1
	var began := Time.get_ticks_usec()
	for tick: int in TICKS_PER_TURN:
		await get_tree().physics_frame
	var turn := {"elapsed": Time.get_ticks_usec() - began, "walked": 0.0}
	for i: int in walkers.size():
		turn.walked += walkers[i].position.distance_to(starts[i])
	return turn


func count_fallen() -> int:
	var fallen := 0
	for walker: Node3D in walkers:
		var at := walker.position
		fallen += int(at.y < _ground_height(at.x, at.z) - 0.1)
	return fallen


## The mean distance from a walker to the nearest other one.
func mean_spacing() -> float:
	var total := 0.0
	for walker: Node3D in walkers:
		var nearest := INF
		for other: Node3D in walkers:
			if other != walker:
				nearest = minf(nearest, walker.position.distance_to(other.position))
		total += nearest
	return total / walkers.size()


func _steer(index: int) -> void:
	var angle := index * 2.4 + _turns * 1.3
	var direction := Vector3(cos(angle), 0, sin(angle))
	if _options.has("scripted"):
		walkers[index].set(&"direction", direction)
		walkers[index].set(&"held", BUTTONS[(index + _turns) % BUTTONS.size()])
	elif not _options.has("idle"):
		walkers[index].call(&"set_input_direction", direction)


func _make_walker() -> PhysicsBody3D:
	if _options.walker == "ported":
		return PortedDasher.new()
	if _options.walker == "kcc":
		return Dasher.new() if _options.has("scripted") else KinematicCharacterController.new()
	return BodyDasher.new() if _options.has("scripted") else BodyWalker.new()


func _ground_height(x: float, z: float) -> float:
	return Levels.hill_height(x, z) if _options.level == "terrain" else 0.0
