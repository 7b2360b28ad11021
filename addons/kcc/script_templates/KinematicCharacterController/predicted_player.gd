# meta-name: Predicted Player
# meta-description: Walks and jumps, offline and over the network
# meta-default: true
extends _BASE_


# Runs on the machine that controls this character. Say only what the player wants.
func _gather_input(input: KCCInput) -> void:
	# Replace the ui_* actions with your own, from Project Settings > Input Map.
	var stick := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	input.direction = Vector3(stick.x, 0.0, stick.y).rotated(Vector3.UP, input.look_yaw)
	input.set_button(&"jump", Input.is_action_pressed(&"ui_accept"))


# Runs on the server and on the controlling client, and again after each correction. Walking and
# jumping need no code. Put other abilities here, and list each variable that they change under
# Networked Properties in the inspector.
func _tick(_input: KCCInput, _delta: float) -> void:
	pass
