extends "res://bench/crowd/body_walker.gd"
## What dasher.gd does, on a CharacterBody3D.

const JUMP_SPEED := 7.0
## Per second, as the controller's `ground_friction`.
const FRICTION := 6.0

var held: StringName
var dash_cooldown := 0.0

var _held_before: StringName
var _dash := Vector3.ZERO


func _physics_process(delta: float) -> void:
	var pressed := held if held != _held_before else &""
	_held_before = held
	var speed := 9.0 if held == &"sprint" else 6.0
	dash_cooldown = maxf(dash_cooldown - delta, 0.0)
	if pressed == &"dash" and dash_cooldown == 0.0:
		_dash += direction * 15.0
		dash_cooldown = 1.0
	if is_on_floor():
		_dash /= 1.0 + FRICTION * delta
		if pressed == &"jump":
			velocity.y = JUMP_SPEED
	velocity = direction * speed + _dash + Vector3.UP * (velocity.y - GRAVITY * delta)
	move_and_slide()
