extends Node3D
## The fireball of a rocket. It frees itself.

const SECONDS := 1.0


func _ready() -> void:
	$Fire.emitting = true
	$Sparks.emitting = true
	$Sound.play()
	create_tween().tween_callback(queue_free).set_delay(SECONDS)
