extends KCCCharacterBody
## body_dasher.gd, ported by the manual's steps.

const GRAVITY := 20.0
const JUMP_SPEED := 7.0
## Per second, as the controller's `ground_friction`.
const FRICTION := 6.0

var direction := Vector3.ZERO
var held: StringName
var dash_cooldown := 0.0

var _held_before: StringName
var _dash := Vector3.ZERO


func _init() -> void:
	networked_properties = ["dash_cooldown", "_held_before", "_dash"]
	floor_snap_length = 0.3
	floor_max_angle = deg_to_rad(50)
	var capsule := CapsuleShape3D.new()
	capsule.radius = 0.35
	capsule.height = 1.8
	var holder := CollisionShape3D.new()
	holder.shape = capsule
	holder.position.y = 0.9
	add_child(holder)


func _tick(_input: KCCInput, delta: float) -> void:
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
