extends Node3D
## The streak of a bullet, with a flash at each end. It frees itself.

const SECONDS := 0.14


func span(from: Vector3, to: Vector3, color: Color) -> void:
	global_transform = Transform3D(Quaternion(Vector3.FORWARD, from.direction_to(to)), from)
	$Streak.material_override.albedo_color = color.lightened(0.55)
	$Streak.scale.z = from.distance_to(to)
	$Streak.position.z = -from.distance_to(to) / 2.0
	$Spark.global_position = to
	var fade := create_tween().set_parallel()
	fade.tween_property($Streak, "scale", $Streak.scale * Vector3(0.1, 0.1, 1.0), SECONDS)
	fade.tween_property($Flash, "scale", Vector3.ONE * 0.01, SECONDS / 2.0)
	fade.tween_property($Spark, "scale", Vector3.ONE * 0.01, SECONDS)
	fade.finished.connect(queue_free)
