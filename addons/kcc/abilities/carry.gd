class_name KCCCarry
extends KCCProcessor
## Picks up the [RigidBody3D] that the character looks at, carries it, and drops or throws it.
##
## Put it in a character's [code]processors[/code]. Online, the body needs a [KCCBodySync]. The body
## is moved by its velocity, so walls stop it. It emits the events [code]picked_up[/code],
## [code]dropped[/code] and [code]threw[/code].

## The key under which a character and the body that it carries keep their grip.
const GRIP := &"_kcc_grip"
## The radius of the sphere that feels for a body, so that a small one is easy to pick.
const AIM_RADIUS := 0.1
## The share of the way to its place that the body makes up in a second.
const FOLLOW_RATE := 15.0
## The fastest that it does so, in metres a second.
const FOLLOW_SPEED := 12.0
## A body that is stuck this far beyond the reach is dropped, in metres.
const SLACK := 1.0

## The button of the [KCCInput] that picks up and drops.
@export var button := &"carry"
## The button that throws.
@export var throw_button := &"throw"
## How far from the eyes a body can be picked up.
@export_range(0.5, 10.0, 0.1, "or_greater", "suffix:m") var reach := 2.5
## How far in front of the eyes the body's origin is held.
@export_range(0.5, 5.0, 0.1, "or_greater", "suffix:m") var distance := 1.4
## The height of the eyes, as a share of the character's.
@export_range(0.0, 1.0, 0.01) var eye_level := 0.85
## The heaviest body that can be lifted.
@export_range(0.1, 200.0, 0.1, "or_greater", "suffix:kg") var max_mass := 30.0
## The speed of a throw, which adds to the character's own.
@export_range(0.0, 30.0, 0.5, "or_greater", "suffix:m/s") var throw_speed := 8.0

## The body that is being carried, or null.
var held: RigidBody3D


## Makes a body weightless and lets it pass its carrier, for as long as this node is in the tree.
class Grip:
	extends Node
	var body: RigidBody3D
	var _gravity_scale := 1.0

	func _enter_tree() -> void:
		if is_instance_valid(body):
			_gravity_scale = body.gravity_scale
			body.gravity_scale = 0.0
			body.add_collision_exception_with(get_parent())
			body.set_meta(GRIP, self)
		get_parent().set_meta(GRIP, self)

	func _exit_tree() -> void:
		if is_instance_valid(body):
			body.gravity_scale = _gravity_scale
			body.sleeping = false
			body.remove_collision_exception_with(get_parent())
			body.remove_meta(GRIP)
		get_parent().remove_meta(GRIP)


func _init() -> void:
	networked_properties = ["held"]


func _end_move(character: KinematicCharacterController, data: KCCData) -> void:
	if character.is_in_render_update():
		return
	var input := character.get_input()
	var eyes := data.target_position + character.up_direction * character.height * eye_level
	if not is_instance_valid(held):
		held = null
		if input.is_just_pressed(button):
			_pick_up(character, eyes, data.look_direction)
	elif input.is_just_pressed(throw_button):
		_set_velocity(character, data.real_velocity + data.look_direction * throw_speed)
		_let_go(character, &"threw")
	elif input.is_just_pressed(button) or _is_lost(character, eyes):
		_set_velocity(character, data.real_velocity)
		_let_go(character, &"dropped")
	elif held.is_inside_tree():
		var way := eyes + data.look_direction * distance - held.global_position
		var rate := minf(FOLLOW_RATE, 1.0 / data.delta_time)
		_set_velocity(character, data.real_velocity + (way * rate).limit_length(FOLLOW_SPEED))
	if not character.is_resimulating():
		_update_grip(character)


func _interpolate(character: KinematicCharacterController, _data: KCCData) -> void:
	if character.is_proxy():
		_update_grip(character)


func _pick_up(character: KinematicCharacterController, eyes: Vector3, look: Vector3) -> void:
	var hit := character.cast_sphere_as_seen(eyes, eyes + look * reach, AIM_RADIUS)
	var body := hit.get("collider") as RigidBody3D
	if body and body.mass <= max_mass and not body.freeze and _is_free_for(character, body):
		held = body
		character.set_ignore_collider(body)
		character.emit_event(&"picked_up")


func _let_go(character: KinematicCharacterController, event: StringName) -> void:
	character.set_ignore_collider(held, false)
	character.emit_event(event)
	held = null


# A body is not rolled back, so only the server can tell where it is in a given tick.
func _is_lost(character: KinematicCharacterController, eyes: Vector3) -> bool:
	if not character.has_state_authority():
		return false
	if held.freeze or not held.is_inside_tree():
		return true
	return held.global_position.distance_to(eyes) > maxf(reach, distance) + SLACK


func _is_free_for(character: KinematicCharacterController, body: RigidBody3D) -> bool:
	return not body.has_meta(GRIP) or body.get_meta(GRIP).get_parent() == character


func _set_velocity(character: KinematicCharacterController, velocity: Vector3) -> void:
	if not character.is_resimulating():
		held.linear_velocity = velocity
		held.angular_velocity *= 0.5


# The grip follows from `held`, so a pick-up that the server refuses leaves nothing behind.
func _update_grip(character: KinematicCharacterController) -> void:
	var body := held if is_instance_valid(held) else null
	if character.has_meta(GRIP):
		var old: Grip = character.get_meta(GRIP)
		if body and is_instance_valid(old.body) and old.body == body:
			return
		old.free()
	if body and _is_free_for(character, body):
		var grip := Grip.new()
		grip.body = body
		character.add_child(grip, false, Node.INTERNAL_MODE_BACK)
