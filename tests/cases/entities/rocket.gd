extends KCCEntity
## Flies forward until it meets the level, and then throws back whoever fired it.

signal burst(at: Vector3)

const BLAST_RADIUS := 3.0

var speed := 20.0


func _tick(delta: float) -> void:
	var next := global_position - global_basis.z * speed * delta
	var hit := cast_ray(global_position, next)
	if hit.is_empty():
		global_position = next
		return
	var shooter := get_spawner() as KinematicCharacterController
	if shooter and shooter.data.target_position.distance_to(hit.position) < BLAST_RADIUS:
		shooter.add_external_velocity(Vector3.UP * 10.0)
	emit_predicted(burst, [hit.position])
	despawn()
