extends KinematicCharacterController
## A character that acts out a plan, and keeps a record of what became of it.

## Rows of [seconds, direction, buttons...], each of which holds until the next. The direction is
## in the character's own frame.
var plan := []
## Seconds since the plan began. It has not while this is negative.
var clock := -1.0
## The signals and events that it has emitted, by name.
var events: Array[StringName] = []
var corrections := 0
## How many frames have drawn it far from where the one before did.
var drawn_leaps := 0

var _drawn := Vector3.ZERO
var _samples: Array[Dictionary] = []


func _ready() -> void:
	event_emitted.connect(events.append)
	for event: StringName in [&"jumped", &"teleported"]:
		connect(event, events.append.bind(event))
	corrected.connect(func(_error: Vector3) -> void: corrections += int(clock >= 0.0))


func _process(_delta: float) -> void:
	drawn_leaps += int(clock >= 0.0 and position.distance_to(_drawn) > 2.0)
	_drawn = position


func _physics_process(delta: float) -> void:
	if clock < 0.0:
		return
	var sample := {"height": height, "up": up_direction}
	for field: String in ["target_position", "real_velocity", "is_grounded", "look_yaw"]:
		sample[field] = fixed_data.get(field)
	_samples.append(sample)
	clock = _samples.size() * delta


func _gather_input(input: KCCInput) -> void:
	var due := plan.filter(func(row: Array) -> bool: return row[0] < clock - 0.001)
	if due.is_empty():
		return
	input.direction = fixed_data.transform_rotation * due[-1][1]
	for button: StringName in due[-1].slice(2):
		input.set_button(button, true)


## The state some seconds into the plan.
func at(seconds: float) -> Dictionary:
	return _samples[roundi(seconds * Engine.physics_ticks_per_second)]


func place(seconds: float) -> Vector3:
	return at(seconds).target_position - _samples[0].target_position


func speed(seconds: float) -> float:
	return at(seconds).real_velocity.length()


## The greatest height above the start.
func peak() -> float:
	var heights := _samples.map(func(sample: Dictionary) -> float: return sample.target_position.y)
	return heights.max() - heights[0]
