extends "driver.gd"
## Drives Godot's CharacterBody3D, for comparison. It has the same capsule, slope limit and snap
## distance as the addon's character. It has no step height to set, and no script to climb stairs.


class Body:
	extends CharacterBody3D

	var walk := Vector3.ZERO
	var jump_speed := 0.0
	var _platform_velocity := Vector3.ZERO

	func _physics_process(delta: float) -> void:
		if not is_on_floor():
			velocity.y -= GRAVITY * delta
		elif jump_speed > 0.0:
			velocity.y = jump_speed
		# A script that only wrote `walk` would drop the velocity of the platform that it has left.
		var momentum := Vector3.ZERO if is_on_floor() else _platform_velocity
		if is_on_floor():
			_platform_velocity = get_platform_velocity()
		velocity.x = walk.x + momentum.x
		velocity.z = walk.z + momentum.z
		move_and_slide()


func spawn(parent: Node3D, at: Vector3) -> void:
	var capsule := CapsuleShape3D.new()
	capsule.radius = RADIUS
	capsule.height = HEIGHT
	var collider := CollisionShape3D.new()
	collider.shape = capsule
	collider.position.y = HEIGHT / 2.0

	var body := Body.new()
	body.collision_layer = LAYER
	body.collision_mask = MASK
	body.floor_max_angle = MAX_FLOOR_ANGLE
	body.floor_snap_length = SNAP_DISTANCE
	body.floor_constant_speed = true
	body.position = parent.to_local(at)
	body.add_child(collider)
	parent.add_child(body)
	_body = body


func drive(direction: Vector3, speed: float, jump_speed: float) -> void:
	var body: Body = _body
	body.walk = direction * speed
	body.jump_speed = jump_speed


func feet() -> Vector3:
	return _body.global_position


func grounded() -> bool:
	return (_body as Body).is_on_floor()
