extends RigidBody3D
## A crate that the server simulates. On a client it is frozen, and glides to the server's pose.

## How quickly a client's crate closes on the server's, per second.
const FOLLOW_SPEED := 25.0

## What the MultiplayerSynchronizer carries.
var pose: Transform3D


func _ready() -> void:
	pose = transform


func _physics_process(delta: float) -> void:
	var is_copy := not multiplayer.is_server()
	if freeze != is_copy:
		freeze = is_copy
	if is_copy:
		transform = pose.interpolate_with(transform, exp(-FOLLOW_SPEED * delta))
	else:
		pose = transform
