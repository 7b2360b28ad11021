extends "res://support/test_case.gd"
## Each movement setting changes how a character moves.

const Build := preload("res://support/build.gd")


func walker(properties := {}, at := Vector3.ZERO) -> KinematicCharacterController:
	if not has_node("Ground"):
		Build.ground(self)
	var character := Build.character(self, at, properties.merged({"collision_layer": 2}))
	await ticks(2)
	return character


func test_kinematic_speed() -> void:
	var character := await walker()
	character.set_input_direction(Vector3(30, 0, 40))
	for speed: float in [6.0, 2.5]:
		character.kinematic_speed = speed
		await ticks(10)
		check_near(character.fixed_data.real_velocity, Vector3(0.6, 0, 0.8) * speed, 0.001, "full")
	character.set_input_direction(Vector3.RIGHT * 0.5)
	await ticks(10)
	check_near(character.fixed_data.real_velocity.x, 1.25, 0.001, "at half input")


func test_jump_speed_and_gravity_decide_the_apex() -> void:
	for pair: Vector2 in [Vector2(7, 20), Vector2(10, 20), Vector2(7, 10)]:
		var properties := {"script": Jumper, "jump_speed": pair.x, "gravity": Vector3.DOWN * pair.y}
		var character: Jumper = await walker(properties)
		character.wants_jump = true
		var apex := 0.0
		for tick: int in 90:
			await ticks(1)
			apex = maxf(apex, character.position.y)
		# A tick's integration adds half of the first tick's rise.
		check_near(apex, pair.x * pair.x / (2.0 * pair.y) + pair.x / 120.0, 0.01, "apex %s" % pair)
		check(character.fixed_data.is_grounded, "holding the button does not jump again")


func test_up_direction_makes_a_wall_the_floor() -> void:
	Build.box(self, Vector3(2, -50, -50), Vector3(3, 50, 50))
	var character := await walker({}, Vector3(0, 5, 0))
	character.up_direction = Vector3(-3, 0, 0)
	character.gravity = Vector3.RIGHT * 20.0
	character.set_dynamic_velocity(Vector3.ZERO)
	await ticks(60)
	check_eq(character.up_direction, Vector3.LEFT, "it is stored with length one")
	check_near(character.position.x, 2.0, 0.001, "the feet are on the wall")
	check_near(character.basis.y, Vector3.LEFT, 0.001, "the node's up")
	check_near(character.fixed_data.ground_normal, Vector3.LEFT, 0.001, "ground normal")


func test_accelerations() -> void:
	var on_ground := await walker({"ground_acceleration": 12.0, "air_acceleration": 0.0})
	var in_air := await walker(
		{"ground_acceleration": 0.0, "air_acceleration": 6.0}, Vector3.UP * 20
	)
	var instant := await walker({"ground_acceleration": INF})
	for character: KinematicCharacterController in [on_ground, in_air, instant]:
		character.set_input_direction(Vector3.RIGHT)
	await ticks(1)
	check_near(instant.fixed_data.kinematic_velocity.x, 6.0, 0.001, "INF, after a tick")
	await ticks(14)
	check_near(on_ground.fixed_data.kinematic_velocity.x, 3.0, 0.001, "on the ground")
	check_near(in_air.fixed_data.kinematic_velocity.x, 1.5, 0.001, "in the air")


func test_ground_friction_and_mass_decide_how_far_a_push_carries() -> void:
	for pair: Vector2 in [Vector2(6, 1), Vector2(12, 1), Vector2(6, 4)]:
		var character := await walker({"ground_friction": pair.x, "mass": pair.y})
		character.add_external_impulse(Vector3.RIGHT * 12.0)
		await ticks(120)
		var speed := 12.0 / pair.y
		check_near(character.position.x, speed / pair.x + speed / 60.0, 0.01, "distance %s" % pair)
		check_eq(character.fixed_data.dynamic_velocity, Vector3.ZERO, "it has stopped")


func test_air_friction_limits_a_fall() -> void:
	var character := await walker({"air_friction": 5.0}, Vector3.UP * 50)
	await ticks(120)
	check_near(character.fixed_data.dynamic_velocity.y, -20.0 / 5.0 - 20.0 / 60.0, 0.01, "speed")


func test_max_ground_angle() -> void:
	var slope := Build.box(self, Vector3(-20, 9, -5), Vector3(20, 10, 5))
	slope.rotation.z = deg_to_rad(40.0)
	var character := await walker({}, Vector3(0, 11, 0))
	await ticks(40)
	var rest := character.position
	await ticks(30)
	check(character.fixed_data.is_grounded, "40 degrees is ground")
	check_eq(character.position, rest, "it does not creep")
	character.max_ground_angle = deg_to_rad(30.0)
	await ticks(30)
	check(not character.fixed_data.is_grounded, "now it is not")
	check(character.position.y < rest.y - 0.5, "it slides down")


func test_step_height() -> void:
	Build.box(self, Vector3(1, 0, -5), Vector3(9, 0.3, 5))
	var character := await walker({"step_height": 0.2})
	character.set_input_direction(Vector3.RIGHT)
	await ticks(30)
	check(character.position.x < 1.0, "30 cm is too high")
	character.step_height = 0.3
	await ticks(20)
	check_near(character.position.y, 0.3, 0.001, "and now is not")


func test_snap_distance() -> void:
	Build.box(self, Vector3(-5, 0, -5), Vector3(1, 0.25, 5))
	for distance: float in [0.3, 0.0]:
		var character := await walker({"snap_distance": distance}, Vector3(0, 0.25, 0))
		character.set_input_direction(Vector3.RIGHT)
		var left_the_ground := false
		for tick: int in 40:
			await ticks(1)
			left_the_ground = left_the_ground or not character.fixed_data.is_grounded
		check_eq(left_the_ground, distance == 0.0, "airborne with %s" % distance)


class Jumper:
	extends KinematicCharacterController

	var wants_jump := false

	func _gather_input(input: KCCInput) -> void:
		input.set_button(&"jump", wants_jump)
