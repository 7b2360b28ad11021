extends MultiplayerSynchronizer
## Copies the server's crates to the clients, where they are frozen and moved by this script.
##
## A client's player runs ahead of the server, and would walk into a crate that is shown where the
## server last had it. So each crate is shown where its velocity takes it by the player's tick.

## How quickly a client's crate approaches its extrapolated position, per second.
const FOLLOW_SPEED := 20.0
## The furthest that a crate is extrapolated, in seconds.
const LONGEST_GUESS := 0.3

@export var lobby: KCCLobby
## The parent of the crates.
@export var crates: Node

# These three variables are sent to the clients.
var tick := 0
var poses: Array[Transform3D] = []
var velocities := PackedVector3Array()


func _physics_process(delta: float) -> void:
	var is_server := multiplayer.is_server()
	var bodies := crates.get_children()
	for crate: RigidBody3D in bodies:
		if crate.freeze == is_server:
			crate.freeze = not is_server
	for player: KinematicCharacterController in lobby.get_players():
		if is_server:
			_record(bodies, player.fixed_data.tick)
			return
		if player.has_input_authority() and poses.size() == bodies.size():
			_follow(bodies, player.fixed_data.tick, delta)


func _record(bodies: Array[Node], now: int) -> void:
	tick = now
	poses.clear()
	velocities.clear()
	for crate: RigidBody3D in bodies:
		poses.append(crate.global_transform)
		# Vertical speed is left out, as extrapolating a fall would put the crate inside the floor.
		velocities.append(crate.linear_velocity.slide(Vector3.UP))


func _follow(bodies: Array[Node], now: int, delta: float) -> void:
	var age := clampf((now - tick) * delta, 0.0, LONGEST_GUESS)
	for index: int in bodies.size():
		var crate: RigidBody3D = bodies[index]
		var guess := poses[index].translated(velocities[index] * age)
		var coasted := crate.global_transform.translated(velocities[index] * delta)
		crate.global_transform = guess.interpolate_with(coasted, exp(-FOLLOW_SPEED * delta))
