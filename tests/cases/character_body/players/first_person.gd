extends CharacterBody3D
## Turns with the mouse, sprints on stamina, and crouches by resizing its shape.

const STANDING := 2.0
const CROUCHING := 1.2

var stamina := 1.0

@onready var _holder: CollisionShape3D = $Shape
@onready var _capsule: CapsuleShape3D = _holder.shape


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		rotate_y(-event.relative.x * 0.004)


func _physics_process(delta: float) -> void:
	var is_crouching := Input.is_action_pressed(&"crouch")
	_capsule.height = move_toward(
		_capsule.height, CROUCHING if is_crouching else STANDING, 5 * delta
	)
	_holder.position.y = (_capsule.height - STANDING) / 2.0
	var is_sprinting := Input.is_action_pressed(&"sprint") and stamina > 0.0 and not is_crouching
	stamina = clampf(stamina + (-delta if is_sprinting else 0.3 * delta), -0.1, 1.0)
	var speed := 2.5 if is_crouching else 8.0 if is_sprinting else 5.0
	var stick := Input.get_vector(&"left", &"right", &"forward", &"back")
	var wish := basis * Vector3(stick.x, 0, stick.y) * speed
	var grip := (12.0 if is_on_floor() else 2.0) * delta
	velocity.x = lerpf(velocity.x, wish.x, grip)
	velocity.z = lerpf(velocity.z, wish.z, grip)
	if not is_on_floor():
		velocity.y -= 16.0 * delta
	elif Input.is_action_just_pressed(&"jump"):
		velocity.y = 6.0
	if Input.is_action_just_released(&"jump") and velocity.y > 0.0:
		velocity.y *= 0.5
	move_and_slide()
