extends "res://cases/character_body/port_case.gd"
## `move_and_slide` and what a script reads after it.


## Runs `step` as its tick.
class Puppet:
	extends KCCCharacterBody

	var step := Callable()

	func _tick(_input: KCCInput, delta: float) -> void:
		if step.is_valid():
			step.call(self, delta)


class Unported:
	extends KCCCharacterBody

	func _physics_process(_delta: float) -> void:
		move_and_slide()


class Counter:
	extends KCCProcessor

	var calls: Array[String] = []

	func _init() -> void:
		unnetworked_properties = ["calls"]

	func _begin_move(_character: KinematicCharacterController, _data: KCCData) -> void:
		calls.append("begin")

	func _after_move_step(_character: KinematicCharacterController, _data: KCCData) -> void:
		calls.append("step")

	func _end_move(_character: KinematicCharacterController, _data: KCCData) -> void:
		calls.append("end")

	func _enter(character: KinematicCharacterController, _data: KCCData) -> void:
		calls.append("enter")
		character.velocity.z = 2.0

	func _exit(_character: KinematicCharacterController, _data: KCCData) -> void:
		calls.append("exit")


## A puppet that walks at this level velocity, under gravity.
func walker(walk: Vector3, properties := {}, feet := Vector3.ZERO) -> Puppet:
	var step := func(body: Puppet, delta: float) -> void:
		body.velocity = walk + Vector3.UP * (body.velocity.y - 20.0 * delta)
		body.move_and_slide()
	return add_player(self, Puppet, feet, properties.merged({"step": step}))


func test_it_has_moved_when_each_call_returns_and_stays_put_with_none() -> void:
	var seen: Array[float] = []
	var body: Puppet = add_player(self, Puppet, Vector3.ZERO, {"velocity": Vector3(6, 0, 0)})
	await ticks(5)
	check_eq(body.position, Vector3(0, 1.01, 0), "with no call")
	body.step = func(own: Puppet, _delta: float) -> void:
		for call: int in 2:
			own.move_and_slide()
			seen.append(snappedf(own.global_position.x, 0.001))
	await ticks(1)
	check_eq(seen, [0.1, 0.2], "x after each call")
	check_near(body.get_real_velocity(), Vector3(6, 0, 0), 1e-4, "the real velocity")


func test_collisions_name_their_place_and_their_body() -> void:
	var ground := Build.ground(self)
	var wall := Build.box(self, Vector3(1, 0, -9), Vector3(2, 3, 9))
	var body := walker(Vector3(3, 0, 3))
	await ticks(30)
	check(body.is_on_floor() and body.is_on_wall(), "on the floor and the wall")
	check(not body.is_on_floor_only() and not body.is_on_ceiling(), "and on nothing else")
	check_eq(
		[body.get_floor_normal(), body.get_wall_normal()], [Vector3.UP, Vector3.LEFT], "normals"
	)
	check_eq(body.get_slide_collision_count(), 2, "collisions")
	for index: int in 2:
		var hit := body.get_slide_collision(index)
		check_eq(hit.get_collider(), wall if hit.is_wall() else ground, "the collider")
		check_near(hit.get_position().x, 1.0 if hit.is_wall() else 0.5, 0.01, "the place")
		check_near(hit.get_angle(), PI / 2.0 if hit.is_wall() else 0.0, 1e-4, "the angle")
	check_near(body.velocity, Vector3(0, 0, 3), 1e-5, "the velocity")


func test_it_climbs_and_descends_stairs_at_full_speed_on_the_floor() -> void:
	Build.ground(self)
	for stair: int in 6:
		var inset := 1.0 + stair * 0.3
		Build.box(self, Vector3(inset, 0, -2), Vector3(9.0 - inset, 0.2 * (stair + 1), 2))
	var body := walker(Vector3(4, 0, 0))
	var top := 0.0
	await ticks(5)
	for tick: int in 145:
		await ticks(1)
		top = maxf(top, body.position.y)
		if not check(body.is_on_floor() and body.velocity.x == 4.0, "at %s" % body.position):
			return
	check_near(top, 2.2, 0.01, "the top")
	check_near(body.position.x, 10.0, 0.4, "the distance")


func test_apply_floor_snap_reaches_as_far_as_floor_snap_length() -> void:
	Build.ground(self)
	var step := func(own: Puppet, _delta: float) -> void: own.apply_floor_snap()
	for reach: float in [0.1, 0.5]:
		var properties := {"step": step, "floor_snap_length": reach, "velocity": Vector3.UP}
		var body: Puppet = add_player(self, Puppet, Vector3.UP * 0.3, properties)
		await ticks(2)
		check_eq(body.is_on_floor(), reach > 0.31, "on the floor")
		check_near(body.position.y, 1.0 if reach > 0.31 else 1.31, 1e-3, "the height")


func test_stages_run_once_round_two_moves_and_a_zone_keeps_a_body_that_stays_put() -> void:
	var local := Counter.new()
	var twice := func(own: Puppet, _delta: float) -> void:
		own.move_and_slide()
		own.move_and_slide()
	add_player(self, Puppet, Vector3.UP * 50.0, {"step": twice, "processors": [local]})
	var carrier := KCCProcessorCarrier.new()
	carrier.processor = Counter.new()
	var zone := Area3D.new()
	zone.collision_mask = 2
	zone.add_child(carrier)
	Build.with_box(zone, self, -Vector3.ONE, Vector3.ONE, "Zone")
	var resting: Puppet = add_player(self, Puppet, Vector3.ZERO)
	await ticks(1)
	check_eq(local.calls, ["begin", "step", "step", "end"], "the stages")
	await ticks(2)
	check_eq(carrier.processor.calls, ["enter", "end", "end"], "the zone")
	check_eq(resting.velocity.z, 2.0, "the processor's write to the velocity")


func test_pushes_and_writes_from_outside_the_tick_reach_the_velocity() -> void:
	var step := func(own: Puppet, _delta: float) -> void: own.move_and_slide()
	var body: Puppet = add_player(self, Puppet, Vector3.ZERO, {"step": step, "mass": 2.0})
	await ticks(1)
	body.add_external_impulse(Vector3(4, 0, 0))
	body.velocity.y += 1.0
	await ticks(10)
	check_eq(body.velocity, Vector3(2, 1, 0), "with no gravity or friction")
	body.velocity = Vector3(NAN, 0, 0)
	await ticks(1)
	expect_error("velocity must be finite")
	check_eq(body.velocity, Vector3(2, 1, 0), "after a NaN")


func test_a_platform_gives_its_velocity_and_a_wall_on_its_layers_carries() -> void:
	var belt := Build.ground(self)
	belt.constant_linear_velocity = Vector3(0, 0, 2)
	var rider := walker(Vector3.ZERO)
	var wall := Build.box(self, Vector3(20.5, 0, -9), Vector3(21, 30, 9))
	wall.constant_linear_velocity = Vector3.UP
	var cling := func(own: Puppet, _delta: float) -> void:
		own.velocity = Vector3.RIGHT
		own.move_and_slide()
	var climbers := [0, 1].map(
		func(layers: int) -> Node:
			var properties := {"step": cling, "platform_wall_layers": layers}
			return add_player(self, Puppet, Vector3(20, 5, 0), properties)
	)
	await ticks(60)
	check_eq(rider.get_platform_velocity(), Vector3(0, 0, 2), "the platform's velocity")
	check_near(rider.position.z, 2.0, 0.15, "the rider")
	check_near(climbers[0].position.y, 6.01, 1e-3, "the climber with no wall layers")
	check_near(climbers[1].position.y, 7.01, 0.05, "the other")


func test_a_move_outside_the_tick_says_what_to_do() -> void:
	add_player(self, Unported, Vector3.ZERO)
	await ticks(5)
	expect_error("Rename _physics_process(delta) to _tick(input, delta)")


func test_a_meaningless_setting_is_refused() -> void:
	var body := walker(Vector3.ZERO)
	body.wall_min_slide_angle = -1.0
	expect_error("wall_min_slide_angle must be")
	check_near(body.wall_min_slide_angle, deg_to_rad(15.0), 1e-6, "the old value")


func test_the_manual_lists_every_member_of_character_body() -> void:
	var page := FileAccess.get_file_as_string(
		ProjectSettings.globalize_path("res://../docs/character-body.md")
	)
	var body := walker(Vector3.ZERO)
	var properties := ClassDB.class_get_property_list("CharacterBody3D", true)
	var accessors: Array[StringName] = []
	for property: Dictionary in properties:
		if property.type != TYPE_NIL:
			check("`%s`" % property.name in page and property.name in body, property.name)
			accessors.append(ClassDB.class_get_property_getter("CharacterBody3D", property.name))
			accessors.append(ClassDB.class_get_property_setter("CharacterBody3D", property.name))
	for method: Dictionary in ClassDB.class_get_method_list("CharacterBody3D", true):
		if method.name not in accessors:
			check("`%s" % method.name in page and body.has_method(method.name), method.name)
