extends Node3D
## Carries its colliders, and gathers speed over a second so that nobody aboard is left behind.

const Build := preload("res://support/build.gd")

var velocity := Vector3.ZERO
## Radians a second about the vertical.
var turn := 0.0

var _throttle := 0.0


func _physics_process(delta: float) -> void:
	if velocity or turn:
		_throttle = minf(_throttle + delta, 1.0)
		position += velocity * _throttle * delta
		rotate_y(turn * _throttle * delta)


## Adds a solid part between two opposite corners.
func add_part(low: Vector3, high: Vector3, title := "") -> AnimatableBody3D:
	var part := AnimatableBody3D.new()
	part.sync_to_physics = false
	return Build.with_box(part, self, low, high, title)


func add_deck() -> AnimatableBody3D:
	return add_part(Vector3(-30, -1, -30), Vector3(30, 0, 30), "Deck")


## Where the last tick left a character, in the ship's frame.
func spot_of(character: KinematicCharacterController) -> Vector3:
	return to_local(character.fixed_data.target_position)
