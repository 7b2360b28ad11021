extends "res://cases/mirror/mirror_case.gd"
## What touches a character without moving it.


func test_trigger_is_passable() -> void:
	Build.ground(self)
	var ghost := Build.character(self, Vector3(2, 0, 0), {"is_trigger": true})
	spawn()
	var entered: Array[Object] = []
	character.collision_entered.connect(entered.append)
	await check_passes(3.0, "the trigger")
	check(ghost in entered, "the walker noticed it")
	check_near(ghost.position, Vector3(2, 0, 0), EXACT, "it still stands on the floor, unmoved")
	ghost.is_trigger = false
	character.teleport(Vector3.ZERO)
	await check_stopped_at(2.0 - RADIUS, "solid again")


func test_rigid_body_lands_on_it_and_does_not_move_it() -> void:
	Build.ground(self)
	spawn()
	var crate := Build.with_box(
		RigidBody3D.new(), self, Vector3(-0.5, 3, -0.5), Vector3(0.5, 4, 0.5)
	)
	crate.lock_rotation = true
	await ticks(90)
	check_near(crate.position.y, 2.3, 0.05, "the crate rests on its head")
	check_near(feet(), Vector3.ZERO, TOUCHING, "the character")
	check(not character.fixed_data.is_crushed, "a crate is no crusher")
