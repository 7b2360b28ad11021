extends CharacterBody3D
## Floats, with no floor.


func _ready() -> void:
	motion_mode = MOTION_MODE_FLOATING


func _physics_process(delta: float) -> void:
	var stick := Input.get_vector(&"left", &"right", &"forward", &"back")
	var wish := Vector3(stick.x, Input.get_action_strength(&"jump"), stick.y) * 4.0
	velocity = velocity.move_toward(wish, 20.0 * delta)
	move_and_slide()
