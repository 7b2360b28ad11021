extends RigidBody3D
## A crate that comes back when it has been blown off the arena. Its KCCBodySync does the rest.

const LOWEST := -40.0

@onready var _start := global_transform


func _integrate_forces(state: PhysicsDirectBodyState3D) -> void:
	if state.transform.origin.y < LOWEST and multiplayer.is_server():
		state.transform = _start.translated(Vector3.UP * 8.0)
		state.linear_velocity = Vector3.ZERO
