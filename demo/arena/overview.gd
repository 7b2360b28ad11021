extends Node3D
## Circles its camera round the level, for whoever has no player to look through.

## In radians a second.
const SPEED := 0.05


func _process(delta: float) -> void:
	rotate_y(SPEED * delta)
