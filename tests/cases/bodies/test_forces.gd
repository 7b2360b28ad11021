extends "res://cases/mirror/mirror_case.gd"
## Where a push acts, what a character weighs, and what a moving body does to it.


func box(low: Vector3, high: Vector3, mass: float) -> RigidBody3D:
	var body := RigidBody3D.new()
	body.mass = mass
	return Build.with_box(body, self, low, high)


func test_a_beam_that_is_pushed_at_its_end_turns_and_at_its_middle_does_not() -> void:
	Build.ground(self)
	var beams: Array[RigidBody3D] = []
	for along: float in [0.0, 1.7]:
		var z := beams.size() * 20.0
		beams.append(box(Vector3(1, 0, z - 2), Vector3(2, 1, z + 2), 10.0))
		spawn(Vector3(0, 0, z + along), {"kinematic_speed": 2.0})
		character.set_input_direction(Vector3.RIGHT)
	await ticks(60)
	check_near(beams[0].rotation_degrees.y, 0.0, 1.0, "pushed at its middle")
	check(beams[1].rotation_degrees.y > 10.0, "pushed at its end: %s" % beams[1].rotation_degrees)


func test_a_crate_slides_and_does_not_tumble() -> void:
	Build.ground(self)
	var crate := box(Vector3(1, 0, -0.4), Vector3(2, 1, 0.6), 12.0)
	spawn(Vector3.ZERO)
	character.set_input_direction(Vector3.RIGHT)
	var tilt := 0.0
	for tick: int in 120:
		await ticks(1)
		tilt = maxf(tilt, crate.basis.y.angle_to(Vector3.UP))
	check(crate.position.x > 8.0 and tilt < 0.1, "at %s, tilted by %f" % [crate.position, tilt])


func test_a_jump_lifts_a_lid() -> void:
	Build.ground(self)
	var lid := box(Vector3(-0.5, 2.1, -0.5), Vector3(0.5, 2.2, 0.5), 1.0)
	lid.gravity_scale = 0.0
	spawn(Vector3.ZERO)
	await ticks(1)
	character.jump(Vector3.UP * 7.0)
	await ticks(30)
	check(lid.position.y > 3.0, "the lid is at %s" % lid.position)


func test_a_seesaw_goes_down_on_the_heavier_side() -> void:
	Build.ground(self)
	var planks: Array[RigidBody3D] = []
	for mass: float in [25.0, 60.0]:
		var z := planks.size() * 5.0
		var plank := box(Vector3(-3, 0.4, z - 0.6), Vector3(3, 0.5, z + 0.6), 15.0)
		var hinge := HingeJoint3D.new()
		hinge.position = plank.position
		add_child(hinge)
		hinge.node_a = plank.get_path()
		box(Vector3(-2.8, 0.5, z - 0.3), Vector3(-2.2, 1.1, z + 0.3), 40.0)
		spawn(Vector3(2.5, 0.5, z), {"mass": mass})
		planks.append(plank)
	await ticks(180)
	check(planks[0].rotation_degrees.z > 6.0, "25 kg against 40: %s" % planks[0].rotation_degrees)
	check(planks[1].rotation_degrees.z < -6.0, "60 kg against 40: %s" % planks[1].rotation_degrees)


func test_a_heavy_character_stands_still_on_a_light_crate() -> void:
	Build.ground(self)
	var crate := box(Vector3(-0.5, 0, -0.5), Vector3(0.5, 1, 0.5), 2.0)
	spawn(Vector3(0.3, 2, 0.2), {"mass": 80.0})
	await ticks(240)
	check_near(crate.position, Vector3(0, 0.5, 0), 0.03, "the crate")
	check_near(feet(), Vector3(0.3, 1, 0.2), 0.04, "the character")


func test_a_moving_body_shares_its_speed_by_the_masses() -> void:
	Build.ground(self)
	var pairs := []
	for mass: float in [2.0, 70.0, 700.0]:
		var z := pairs.size() * 5.0
		var ram := box(Vector3(-3, 0.4, z - 0.5), Vector3(-2, 1.4, z + 0.5), mass)
		ram.gravity_scale = 0.0
		ram.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		ram.linear_velocity = Vector3.RIGHT * 5.0
		spawn(Vector3(0, 0, z), {"mass": 70.0, "ground_friction": 0.0})
		pairs.append([ram, character])
	await ticks(60)
	for pair: Array in pairs:
		var shared: float = 5.0 * pair[0].mass / (pair[0].mass + 70.0)
		var title := "%d kg" % pair[0].mass
		check_near(pair[1].fixed_data.real_velocity.x, shared, 0.3, title + ": the character")
		check_near(pair[0].linear_velocity.x, shared, 0.3, title + ": the body")


func test_a_character_on_its_feet_holds_off_a_light_ball() -> void:
	Build.ground(self)
	spawn(Vector3.ZERO)
	var ball := box(Vector3(-2.1, 0.9, -0.1), Vector3(-1.9, 1.1, 0.1), 2.0)
	ball.gravity_scale = 0.0
	ball.linear_velocity = Vector3.RIGHT * 2.0
	await ticks(70)
	check(ball.position.x > -0.5, "it has arrived: %s" % ball.position)
	check(character.position.x < 0.06, "the character is moved to %s" % character.position)


func test_a_thrown_body_still_reports_that_it_has_hit_a_character() -> void:
	Build.ground(self)
	spawn(Vector3.ZERO, {"mass": 70.0})
	var met: Array[Node] = []
	for throw: int in 8:
		var stone := box(Vector3(-2.1, 0.9, -0.1), Vector3(-1.9, 1.1, 0.1), 0.5)
		stone.position.x -= throw * 0.02
		stone.gravity_scale = 0.0
		stone.contact_monitor = true
		stone.max_contacts_reported = 1
		stone.body_entered.connect(met.append, CONNECT_ONE_SHOT)
		stone.linear_velocity = Vector3.RIGHT * 9.0
		await ticks(30)
		stone.free()
	check_eq(met.count(character), 8, "hits")
