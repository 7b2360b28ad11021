extends CharacterBody3D
## Steers by turning inside the tick, and moves twice: first along the ground, then up or down.

var fall := 0.0


func _physics_process(delta: float) -> void:
	rotation.y += Input.get_axis(&"right", &"left") * 1.5 * delta
	if Input.is_action_just_pressed(&"crouch"):
		look_at(position + Vector3.RIGHT)
	velocity = basis.z * Input.get_axis(&"forward", &"back") * 5.0
	move_and_slide()
	fall = 5.0 if Input.is_action_just_pressed(&"jump") else fall - 12.0 * delta
	velocity = Vector3.UP * fall
	move_and_slide()
	fall = velocity.y
