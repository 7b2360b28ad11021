extends KCCPlayer
## The gym's player. It adds a hitscan gun and travel between the areas, both predicted.

## The server has counted a hit on a target.
signal scored

const Gym := preload("res://gym/gym.gd")
const Target := preload("res://gym/props/target.gd")
const TRACER := preload("tracer.tscn")

const GUN_RANGE := 80.0
const RELOAD_SECONDS := 0.2
## A player that falls off the world is brought back from this height, in metres.
const LOWEST := -30.0

## Seconds until the gun can fire. It is listed in `networked_properties`.
var reload := 0.0

var _destination := 0
var _wants_to_travel := false

@onready var gym: Gym = get_tree().get_nodes_in_group(&"gym").filter(_is_of_this_game)[0]


func _ready() -> void:
	event_emitted.connect(_on_event)


func _gather_input(input: KCCInput) -> void:
	super(input)
	var is_on_panel := get_viewport().gui_get_hovered_control() != null
	input.set_button(&"fire", Input.is_action_pressed(&"fire") and not is_on_panel)
	input.set_button(&"travel", _wants_to_travel)
	input.set_value(&"destination", _destination)
	_wants_to_travel = false


func _tick(input: KCCInput, delta: float) -> void:
	reload = maxf(reload - delta, 0.0)
	if input.is_down(&"fire") and reload == 0.0:
		reload = RELOAD_SECONDS
		_fire()
	# The value comes from a client, so it could be anything.
	var destination: Variant = input.get_value(&"destination")
	if input.is_just_pressed(&"travel") and destination is int:
		_arrive(gym.entrance(posmod(destination, gym.areas.size())))
	elif data.target_position.y < LOWEST:
		_arrive(gym.entrance(0))


## Goes to the area of this index in the next tick.
func travel(area: int) -> void:
	_destination = area
	_wants_to_travel = true


## The point that a shot would hit now.
func aim_point() -> Vector3:
	var end := _eyes() + data.look_direction * GUN_RANGE
	return cast_ray(_eyes(), end).get("position", end)


## Asks the server to change this player's networked settings. A client's own write would be undone.
@rpc("any_peer", "call_local", "reliable")
func request_settings(new_features: int, behavior: int, new_ccd_mode: int) -> void:
	if has_state_authority() and multiplayer.get_remote_sender_id() == input_authority:
		features = (
			new_features & (FEATURE_CCD | FEATURE_ANTI_JITTER | FEATURE_PREDICTION_CORRECTION)
		)
		input_authority_behavior = clampi(behavior, INTERPOLATE_RENDER, PREDICT_RENDER)
		ccd_mode = clampi(new_ccd_mode, CCD_SUBSTEP, CCD_SPECULATIVE)


# The tour runs a server and a client in one process, each with a gym of its own.
func _is_of_this_game(node: Node) -> bool:
	return node.multiplayer == multiplayer


func _eyes() -> Vector3:
	return data.target_position + up_direction * (height - $Head.eye_depth)


func _fire() -> void:
	emit_event(&"fired")
	if has_state_authority() and not is_in_render_update():
		var hit := cast_ray_as_seen(_eyes(), _eyes() + data.look_direction * GUN_RANGE)
		if hit.get("collider") is Target:
			hit.collider.take_hit.call_deferred()
			emit_predicted(scored)


func _arrive(place: Transform3D) -> void:
	teleport(place.origin)
	set_dynamic_velocity(Vector3.ZERO)
	up_direction = Vector3.UP
	var facing := data.transform_rotation * Vector3.FORWARD
	add_look_rotation(-data.look_pitch, facing.signed_angle_to(-place.basis.z, Vector3.UP))


func _on_event(event: StringName) -> void:
	if event == &"fired":
		var tracer := TRACER.instantiate()
		gym.add_child(tracer)
		tracer.span($Head/Muzzle.global_position, aim_point())
