extends KinematicCharacterController
## A player with a dash and a stamina bar, who is played as a person plays with keys and a mouse.

## How often each way is held: forwards, its two diagonals, left, right, backwards and none.
const WAY_WEIGHTS: PackedFloat32Array = [3, 1, 1, 2, 2, 1, 1]
const WAYS: Array[Vector3] = [
	Vector3.FORWARD,
	Vector3(-1, 0, -1),
	Vector3(1, 0, -1),
	Vector3.LEFT,
	Vector3.RIGHT,
	Vector3.BACK,
	Vector3.ZERO,
]
## The shortest and the longest wait from one tap of a button to the next, in ticks.
const TAPS: Dictionary[StringName, Vector2i] = {
	&"jump": Vector2i(42, 300), &"dash": Vector2i(60, 420)
}
const TAP_TICKS := 6
## How much a moving hand shakes in a tick, in radians.
const SHAKE := 0.002
const DASH_COST := 40.0

var stamina := 100.0
var cooldown := 0.0

var _random := RandomNumberGenerator.new()
## Further than this from the middle, in metres, the player flicks back towards it.
var _roam := 0.0
var _way := Vector3.ZERO
## The yaw and the pitch that the mouse adds in each tick.
var _turn := Vector2.ZERO
var _ticks := 0
## The tick at which the keys, the mouse and each button next change.
var _changes: Dictionary[StringName, int] = {&"keys": 0, &"mouse": 0, &"jump": 0, &"dash": 0}


func _init(random_seed := 0, arena_width := 60) -> void:
	_random.seed = random_seed
	_roam = 0.35 * arena_width
	networked_properties = ["stamina", "cooldown"]
	collision_layer = 2
	collision_mask = 3


func _gather_input(input: KCCInput) -> void:
	_ticks += 1
	if _ticks >= _changes[&"keys"]:
		_changes[&"keys"] = _ticks + _random.randi_range(6, 60)
		_way = WAYS[_random.rand_weighted(WAY_WEIGHTS)].normalized()
	if _ticks >= _changes[&"mouse"]:
		_changes[&"mouse"] = _ticks + _choose_turn(input)
	if _turn != Vector2.ZERO:
		input.look_yaw += _random.randfn(_turn.x, SHAKE)
		input.look_pitch += _random.randfn(_turn.y, SHAKE)
	input.direction = Basis(Vector3.UP, input.look_yaw) * _way
	for button: StringName in TAPS:
		if _ticks >= _changes[button]:
			_changes[button] = _ticks + _random.randi_range(TAPS[button].x, TAPS[button].y)
		input.set_button(button, _changes[button] - _ticks <= TAP_TICKS)


func _tick(input: KCCInput, delta: float) -> void:
	stamina = move_toward(stamina, 100.0, 12.0 * delta)
	cooldown = move_toward(cooldown, 0.0, delta)
	if cooldown == 0.0 and stamina >= DASH_COST and input.is_just_pressed(&"dash"):
		stamina -= DASH_COST
		cooldown = 1.0
		add_external_impulse(15.0 * input.direction)
		emit_event(&"dashed")


## Starts to flick, to follow a target or to hold still, and returns for how many ticks.
func _choose_turn(input: KCCInput) -> int:
	var to_level := _random.randfn(-input.look_pitch, 0.2)
	var kind := _random.rand_weighted([25, 55, 20])
	if kind > 0:
		var following := Vector2(_random.randfn(0.0, 0.7), to_level / 2.0) / 60.0
		_turn = following if kind == 1 else Vector2.ZERO
		return _random.randi_range(12, 48)
	var ticks := _random.randi_range(5, 12)
	var outwards := Vector2(position.z, position.x)
	var home := angle_difference(input.look_yaw, outwards.angle())
	var yaw := home if outwards.length() > _roam else _random.randf_range(-2.0, 2.0)
	_turn = Vector2(yaw, to_level) / ticks
	return ticks
