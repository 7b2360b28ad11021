extends Node3D
## The streak of a shot. It thins out and frees itself.

const SECONDS := 0.15


func span(from: Vector3, to: Vector3) -> void:
	global_position = from
	global_basis = Basis(Quaternion(Vector3.FORWARD, from.direction_to(to)))
	scale.z = from.distance_to(to)
	var fade := create_tween()
	fade.tween_property($Streak, "scale", Vector3(0.1, 0.1, 1.0), SECONDS)
	fade.tween_callback(queue_free)
