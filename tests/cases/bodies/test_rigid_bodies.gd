extends "res://cases/mirror/mirror_case.gd"
## Pushing rigid bodies, and standing on them.

const Network := preload("res://support/network.gd")


func crate(parent: Node, z: float, mass: float) -> RigidBody3D:
	var body := RigidBody3D.new()
	body.mass = mass
	body.lock_rotation = true
	return Build.with_box(body, parent, Vector3(1, 0, z - 0.5), Vector3(2, 1, z + 0.5), "Crate")


## How far each crate is pushed in two seconds, given its mass (x) and the push strength (y).
func distances(trials: Array[Vector2]) -> Array:
	Build.ground(self)
	var crates: Array[RigidBody3D] = []
	for trial: Vector2 in trials:
		var z := crates.size() * 5.0
		crates.append(crate(self, z, trial.x))
		spawn(Vector3(0, 0, z), {"push_strength": trial.y})
		character.set_input_direction(Vector3.RIGHT)
	await ticks(120)
	return crates.map(func(body: Node3D) -> float: return body.position.x - 1.5)


func test_light_ones_go_further() -> void:
	var moved := await distances([Vector2(1, 300), Vector2(20, 300), Vector2(500, 300)])
	check(moved[0] > moved[1] + 1.0 and moved[1] > 1.0, "distances: %s" % [moved])
	check(moved[0] < 13.0, "a light one is not shot away: %s" % moved[0])
	check_near(moved[2], 0.0, 0.05, "one that is too heavy")


func test_push_strength_matters() -> void:
	var moved := await distances([Vector2(20, 2000), Vector2(20, 300), Vector2(20, 0)])
	check(moved[0] > moved[1] + 1.0 and moved[1] > 1.0, "distances: %s" % [moved])
	check_near(moved[2], 0.0, 0.02, "with no strength")


func test_it_stands_still_on_a_crate() -> void:
	Build.ground(self)
	var body := crate(self, 0.0, 1.0)
	body.lock_rotation = false
	spawn(Vector3(1.6, 1.5, 0.1))
	await ticks(120)
	check_near(feet(), Vector3(1.6, 1, 0.1), 0.03, "the character")
	check_near(body.position, Vector3(1.5, 0.5, 0), 0.03, "the crate")
	check(character.fixed_data.is_grounded, "grounded")


func test_it_rides_a_raft() -> void:
	var raft := crate(self, 0.0, 100.0)
	raft.gravity_scale = 0.0
	raft.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	spawn(Vector3(1.5, 1, 0))
	await ticks(5)
	raft.linear_velocity = Vector3(3, 0, 0)
	await ticks(60)
	check(raft.position.x > 4.0, "the raft sails on")
	check_near(feet(), raft.position + Vector3.UP * 0.5, 0.06, "the rider, at most a tick behind")


func test_resimulation_pushes_nothing() -> void:
	const MASS := 3000.0
	var populate := func(machine: Node) -> void:
		Build.ground(machine)
		var body := crate(machine, 0.0, MASS)
		body.position.y += 0.1
		body.gravity_scale = 0.0
		body.can_sleep = false
		body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		Build.character(machine, Vector3.ZERO, {"name": "Player", "input_authority": 2})
	var network := Network.new(populate)
	add_child(network)
	var client := network.join()
	character = client.get_node("Player")
	await ticks(120)
	character.set_input_direction(Vector3.RIGHT)
	await ticks(30)
	var corrections: Array[Vector3] = []
	character.corrected.connect(corrections.append)
	var body: RigidBody3D = client.get_node("Crate")
	var before := Vector2(body.linear_velocity.x, character.fixed_data.tick)
	for i: int in 60:
		network.server.get_node("Player").add_external_delta(Vector3.BACK * 0.003)
		await ticks(1)
	var gained := Vector2(body.linear_velocity.x, character.fixed_data.tick) - before
	check(corrections.size() > 40, "corrections: %d" % corrections.size())
	var pushes := gained.x * MASS / (character.push_strength / 60.0)
	check_near(pushes, gained.y, 3.0, "pushes, which come one to a new tick")
