# meta-name: Basic Movement
# meta-description: Walks and jumps with move_and_slide, offline and over the network
# meta-default: true
extends _BASE_

const WALK_SPEED := 5.0
const TAKE_OFF_SPEED := 4.5


# Runs on the server and on the controlling client, and again after each correction. Tick each
# variable that it changes under Networked Properties in the inspector.
func _tick(input: KCCInput, delta: float) -> void:
	# Replace the ui_* actions with your own, from Project Settings > Input Map.
	var stick := input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	var walk := basis * Vector3(stick.x, 0.0, stick.y) * WALK_SPEED
	velocity = Vector3(walk.x, velocity.y, walk.z)
	if not is_on_floor():
		velocity += get_gravity() * delta
	elif input.is_action_just_pressed(&"ui_accept"):
		velocity.y = TAKE_OFF_SPEED
	move_and_slide()
