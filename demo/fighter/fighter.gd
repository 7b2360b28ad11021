extends KCCCharacterBody
## What a player and a bot have in common: running, crouching, seats and health.
##
## The variables that a tick changes are checked under Script State in the inspector. That is all it
## takes to have them predicted and sent.

signal rifle_fired
signal rocket_fired
## The server has counted a hit by its rifle.
signal hit_landed(is_head_shot: bool)
signal damaged
signal died(killer: StringName, cause: StringName)

const RUN_SPEED := 7.5
const CROUCH_SPEED := 3.0
const JUMP_SPEED := 7.5
const GROUND_ACCELERATION := 70.0
const AIR_ACCELERATION := 22.0
const STANDING_HEIGHT := 1.8
const CROUCHING_HEIGHT := 1.3
const FULL_HEALTH := 100
## A fall below this height is the end.
const LOWEST := -25.0
const SEAT_LAYER := 0b1000

## The name of its colour, which is also its name on the scoreboard.
var team := &""
var health := FULL_HEALTH
var rockets := 3

@onready var weapons: Node = $Weapons


func _tick(input: KCCInput, delta: float) -> void:
	if global_position.y < LOWEST:
		take_damage(health, team, &"fall")
	if health > 0:
		_use_seat(input)
		_crouch(input.is_action_pressed(&"crouch") or is_attached_to_base())
		weapons.tick(input, delta)
	if is_attached_to_base():
		return
	if health > 0 and is_on_floor() and wants(input, &"jump"):
		velocity.y = JUMP_SPEED
	_run(input.direction if health > 0 else Vector3.ZERO, delta)
	velocity += get_gravity() * delta
	move_and_slide()


## Only the server deals damage, so that nobody is shown dying who then lives.
func take_damage(amount: int, attacker: StringName, cause: StringName) -> void:
	if health == 0 or not has_state_authority():
		return
	health = maxi(health - amount, 0)
	emit_predicted(damaged)
	if health == 0:
		collision_layer = 0
		$Head.collision_layer = 0
		emit_predicted(died, [attacker, cause])


## Whether an action is held, or was tapped since the last tick.
static func wants(input: KCCInput, action: StringName) -> bool:
	return input.is_action_pressed(action) or input.is_action_just_pressed(action)


## The pitch and the yaw that look along a direction.
static func angles_of(way: Vector3) -> Vector2:
	return Vector2(atan2(way.y, way.slide(Vector3.UP).length()), atan2(-way.x, -way.z))


## Where its shots start and which way they go. That is over its shoulder, in line with the camera.
func aim() -> Transform3D:
	var shoulder := data.transform_rotation * Vector3(0.36, height - 0.15, 0.0)
	return Transform3D(data.look_rotation, data.target_position + shoulder)


func _run(direction: Vector3, delta: float) -> void:
	var level := velocity.slide(Vector3.UP)
	if is_on_floor() and velocity.y <= 0.0:
		var speed := CROUCH_SPEED if height < STANDING_HEIGHT - 0.1 else RUN_SPEED
		level = level.move_toward(direction * speed, GROUND_ACCELERATION * delta)
	else:
		# It can steer in the air, and keeps the speed of a blast.
		var most := maxf(level.length(), RUN_SPEED)
		level = (level + direction * AIR_ACCELERATION * delta).limit_length(most)
	velocity = Vector3(level.x, velocity.y, level.z)


func _crouch(is_wanted: bool) -> void:
	var tall := (
		STANDING_HEIGHT if not is_wanted and height_fits(STANDING_HEIGHT) else CROUCHING_HEIGHT
	)
	$Shape.shape.height = tall
	$Shape.position.y = tall / 2.0
	$Head.position.y = tall - 0.16


func _use_seat(input: KCCInput) -> void:
	if not input.is_action_just_pressed(&"use"):
		return
	if is_attached_to_base():
		detach_from_base()
		return
	for seat: Node3D in overlap_capsule(data.target_position, SEAT_LAYER):
		var sits_there := func(other: KCCCharacterBody) -> bool:
			return other.get_movement_base() == seat
		if not get_tree().get_nodes_in_group(&"fighters").any(sits_there):
			attach_to_base(seat)
			return
