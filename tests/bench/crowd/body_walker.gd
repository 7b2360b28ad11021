extends CharacterBody3D
## The least script that makes a CharacterBody3D walk, with the controller's default shape.

const SPEED := 6.0
const GRAVITY := 20.0

var direction := Vector3.ZERO


func _init() -> void:
	floor_snap_length = 0.3
	floor_max_angle = deg_to_rad(50)
	var capsule := CapsuleShape3D.new()
	capsule.radius = 0.35
	capsule.height = 1.8
	var holder := CollisionShape3D.new()
	holder.shape = capsule
	holder.position.y = 0.9
	add_child(holder)


func _physics_process(delta: float) -> void:
	velocity = Vector3(direction.x * SPEED, velocity.y - GRAVITY * delta, direction.z * SPEED)
	move_and_slide()


func set_input_direction(value: Vector3) -> void:
	direction = value
