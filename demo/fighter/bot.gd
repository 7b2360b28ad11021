extends "fighter.gd"
## A fighter that the server plays. Its KCCNavBot walks it, and this chooses where to and fires.
##
## `_gather_input` runs only on the server here, so it may use any random numbers and variables.

const Fighter := preload("fighter.gd")

const SIGHT := 32.0
## How quickly it turns, in radians a second.
const TURN_SPEED := 4.0
## It fires only after it has seen an enemy for this many seconds.
const REACTION_TIME := 0.6
## Its aim wanders this many metres from the enemy's chest.
const AIM_ERROR := 0.9

var _enemy: Fighter
var _seen_for := 0.0
var _next_plan_in := 0.0
var _aim_offset := Vector3.ZERO

@onready var _walker: KCCNavBot = $Walker


func _gather_input(input: KCCInput) -> void:
	if health == 0:
		return
	var delta := get_physics_process_delta_time()
	_next_plan_in -= delta
	if _next_plan_in <= 0.0:
		_next_plan_in = randf_range(0.3, 0.7)
		_plan()
		input.set_button(&"jump", is_on_wall() or _enemy and randf() < 0.15)
		input.set_button(
			&"rocket", _seen_for > REACTION_TIME and _is_safe_to_blast() and randf() < 0.25
		)
	_seen_for = _seen_for + delta if is_instance_valid(_enemy) else 0.0
	input.set_button(&"fire", _seen_for > REACTION_TIME)
	if is_instance_valid(_enemy):
		_turn_to(_chest_of(_enemy) + _aim_offset - aim().origin, delta)
	elif velocity.slide(Vector3.UP).length() > 1.0:
		_turn_to(velocity.slide(Vector3.UP), delta)


func _plan() -> void:
	var others := get_tree().get_nodes_in_group(&"fighters").filter(
		func(other: Fighter) -> bool: return other != self and other.health > 0
	)
	var pickups := get_tree().get_nodes_in_group(&"supplies").filter(
		func(pickup: KCCPickup) -> bool: return pickup.is_available and pickup.is_needed_by(self)
	)
	_enemy = _nearest(others.filter(_can_see))
	_aim_offset = Vector3(randfn(0, 1), randfn(0, 0.6), randfn(0, 1)) * AIM_ERROR / 2.0
	if not pickups.is_empty() and (_enemy == null or health < 35):
		_walker.target_position = _nearest(pickups).global_position
	elif _enemy:
		# It circles its enemy.
		var away := _enemy.global_position.direction_to(global_position)
		_walker.target_position = (
			_enemy.global_position + away.rotated(Vector3.UP, randfn(0, 0.7)) * 9.0
		)
	elif not others.is_empty():
		_walker.target_position = _nearest(others).global_position


func _turn_to(way: Vector3, delta: float) -> void:
	var look := angles_of(way)
	set_look_rotation(
		rotate_toward(data.look_pitch, look.x, TURN_SPEED * delta),
		rotate_toward(data.look_yaw, look.y, TURN_SPEED * delta)
	)


func _can_see(other: Fighter) -> bool:
	var is_near := global_position.distance_to(other.global_position) < SIGHT
	return is_near and cast_ray(aim().origin, _chest_of(other)).get("collider") == other


func _is_safe_to_blast() -> bool:
	return cast_ray(aim().origin, aim() * (Vector3.FORWARD * 5.0)).is_empty()


func _nearest(nodes: Array) -> Node3D:
	var distances := nodes.map(
		func(node: Node3D) -> float: return global_position.distance_to(node.global_position)
	)
	return null if nodes.is_empty() else nodes[distances.find(distances.min())]


static func _chest_of(other: Fighter) -> Vector3:
	return other.global_position + Vector3.UP * other.height * 0.6
