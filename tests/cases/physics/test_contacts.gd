extends "res://cases/network/match_case.gd"
## What every character knows of the things that it touches.


## Kicks off any wall that it meets in the air. It reads the last tick's contacts.
class WallKicker:
	extends KinematicCharacterController

	var kicks := 0
	var landings := 0.0

	func _init() -> void:
		networked_properties = ["kicks", "landings"]

	func _gather_input(input: KCCInput) -> void:
		input.direction = Vector3.RIGHT
		input.set_button(&"jump", fixed_data.tick % 60 == 0)

	func _tick(_input: KCCInput, _delta: float) -> void:
		if data.is_on_wall and not data.is_grounded:
			kicks += 1
			add_external_velocity(data.wall_normal * 8.0)

	func _tick_after_move(_input: KCCInput, _delta: float) -> void:
		if data.is_grounded and not data.was_grounded:
			landings += data.landing_speed


func slope(degrees: float) -> StaticBody3D:
	var body := StaticBody3D.new()
	body.rotation_degrees.z = degrees
	return Build.with_box(body, self, Vector3(-20, -0.1, -20), Vector3(20, 0.1, 20))


func test_a_floor_a_wall_and_a_ceiling_each_give_a_point_a_normal_and_a_collider() -> void:
	var ground := Build.ground(self)
	var wall := Build.box(self, Vector3(1, 0, -9), Vector3(2, 3, 9))
	var ceiling := Build.box(self, Vector3(-9, 2, -9), Vector3(9, 3, 9))
	var character := Build.character(self)
	character.set_input_direction(Vector3.RIGHT)
	await ticks(30)
	var found := {}
	for contact: KCCContact in character.data.contacts:
		found[contact.get_collider()] = [
			contact.get_normal(), snappedf(contact.get_position().x, 0.01)
		]
	check_eq(found, {ground: [Vector3.UP, 0.65], wall: [Vector3.LEFT, 1.0]}, "the contacts")
	check_eq(
		[character.data.ground_collider, character.data.wall_normal], [ground, Vector3.LEFT], ""
	)
	character.jump(Vector3.UP * 30.0)
	await ticks(1)
	check(character.data.is_on_ceiling and not character.data.is_on_steep_ground, "at the ceiling")
	check_eq(character.data.ceiling_normal, Vector3.DOWN, "its normal")
	check_eq(character.data.ground_collider, null, "the ground's body")
	var colliders := character.data.contacts.map(
		func(each: KCCContact) -> Object: return each.get_collider()
	)
	check(ceiling in colliders, "its collider")
	check(not character.networked_contacts, "reading outside a tick sends nothing")


func test_steep_ground_is_a_wall_and_no_ground() -> void:
	var body := slope(60.0)
	var character := Build.character(self, Vector3.UP)
	await ticks(30)
	var data := character.data
	check(data.is_on_steep_ground and data.is_on_wall and not data.is_grounded, "the flags")
	check_near(data.wall_normal, body.basis.y, 1e-3, "the normal")


func test_the_grounds_velocity_and_the_speed_of_a_landing() -> void:
	var belt := Build.ground(self)
	belt.constant_linear_velocity = Vector3(0, 0, 2)
	var character := Build.character(self, Vector3.UP * 2.5)
	await character.landed
	check_near(character.data.landing_speed, 10.0, 0.2, "the speed after a fall of 2.5 m")
	await ticks(30)
	check_eq(character.data.ground_velocity, Vector3(0, 0, 2), "the belt's velocity")
	check_near(character.data.landing_speed, 10.0, 0.2, "the speed stays until the next landing")


func test_a_character_that_stands_still_keeps_its_contacts() -> void:
	var ground := Build.ground(self)
	var character := Build.character(self)
	await ticks(60)
	check_eq(
		[character.data.contacts.size(), character.data.ground_collider], [1, ground], "contacts"
	)


func test_a_tick_that_reads_contacts_is_predicted_and_rolled_back() -> void:
	var add_wall := func(machine: Node) -> void:
		Build.box(machine, Vector3(2, 0, -90), Vector3(3, 9, 90), "Wall")
	await start({"script": WallKicker, "sync_test": true}, add_wall)
	for push: int in 20:
		on_server.add_external_delta(Vector3.BACK * 0.01)
		await ticks(23)
	check_eq(corrections.size(), 20, "one correction for each push")
	check(on_server.kicks > 5 and on_server.landings > 20.0, "it has kicked and landed")
	check(on_onlooker.data.landing_speed > 1.0, "an onlooker knows the speed of a landing")
	check_agreement()


func test_a_locked_axis_holds_against_walls_slopes_and_pushes() -> void:
	Build.ground(self)
	var wall := StaticBody3D.new()
	wall.rotation_degrees.y = 40.0
	Build.with_box(wall, self, Vector3(2, 0, -20), Vector3(3, 3, 20))
	for mode: int in [0, 1]:
		var properties := {"axis_lock_linear_z": true, "collision_layer": 2, "ccd_mode": mode}
		var character := Build.character(self, Vector3.ZERO, properties)
		character.set_input_direction(Vector3(1, 0, 1))
		character.add_external_velocity(Vector3(9, 0, -9))
		await ticks(60)
		check_eq(character.position.z, 0.0, "z")
		check_near(character.position.x, 2.5 - 0.85 / cos(deg_to_rad(40.0)), 0.01, "x at the wall")
		character.axis_lock_linear_z = false
		character.axis_lock_linear_y = true
		character.jump(Vector3.UP * 9.0)
		await ticks(2)
		character.jump(Vector3.UP * 9.0)
		var height := character.position.y
		await ticks(30)
		check(
			character.position.z > 1.0 and character.position.y == height, "with Y locked instead"
		)
		character.free()


func test_a_lock_that_the_server_sets_reaches_the_client() -> void:
	await start()
	on_server.axis_lock_linear_x = true
	await ticks(30)
	corrections.clear()
	on_client.set_input_direction(Vector3(1, 0, 1))
	await ticks(30)
	check(on_client.axis_lock_linear_x and on_client.position.x == 0.0, "the client's node")
	check_eq(corrections.size(), 0, "corrections")


func test_without_environment_a_push_warns_and_may_be_had_alone() -> void:
	var others := 15 - KinematicCharacterController.BUILT_IN_ENVIRONMENT
	var character := Build.character(self, Vector3.ZERO, {"built_in_processors": others})
	for tick: int in 3:
		character.add_external_velocity(Vector3.RIGHT)
		await ticks(1)
	expect_warning("add_external_velocity does nothing, as Environment is off")
	check_eq(character.position, Vector3.ZERO, "as before")
	character.pushes_without_environment = true
	character.set_input_direction(Vector3.BACK)
	character.add_external_velocity(Vector3.RIGHT)
	character.jump(Vector3.UP)
	await ticks(60)
	check_near(character.position, Vector3(1, 1, 0), 1e-4, "pushed, with no gravity or walking")
