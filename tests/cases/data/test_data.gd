extends "res://support/test_case.gd"
## Fixed, render and history data.

const Build := preload("res://support/build.gd")


class Reader:
	extends KinematicCharacterController

	var seen: Dictionary[String, KCCData] = {}
	var in_tick := {}

	func _init() -> void:
		unnetworked_properties = ["seen", "in_tick"]

	func _physics_process(_delta: float) -> void:
		seen["physics"] = data

	func _process(_delta: float) -> void:
		seen["process"] = data

	func _tick(input: KCCInput, delta: float) -> void:
		seen["render hook" if is_in_render_update() else "tick"] = data
		if not is_in_render_update():
			in_tick = {"tick": data.tick, "delta": delta, "direction": input.direction}


func test_a_walking_tick_fills_in_the_fields() -> void:
	var ground := Build.ground(self)
	var character := Build.character(self, Vector3.ZERO, {"ground_acceleration": INF})
	await ticks(2)
	character.set_input_direction(Vector3.RIGHT)
	character.set_look_rotation(0.5, 1.0)
	var frame := Engine.get_process_frames()
	await ticks(1)
	var expected := {
		"frame": frame,
		"alpha": 1.0,
		"delta_time": 1.0 / 60.0,
		"update_delta_time": 1.0 / 60.0,
		"base_position": Vector3.ZERO,
		"desired_position": Vector3(0.1, 0, 0),
		"target_position": Vector3(0.1, 0, 0),
		"look_pitch": 0.5,
		"look_yaw": 1.0,
		"look_direction": Basis.from_euler(Vector3(0.5, 1.0, 0)) * Vector3.FORWARD,
		"input_direction": Vector3.RIGHT,
		"jump_impulse": Vector3.ZERO,
		"gravity": Vector3(0, -20, 0),
		"kinematic_direction": Vector3.RIGHT,
		"kinematic_tangent": Vector3.RIGHT,
		"kinematic_speed": 6.0,
		"kinematic_velocity": Vector3(6, 0, 0),
		"dynamic_velocity": Vector3.ZERO,
		"real_velocity": Vector3(6, 0, 0),
		"ground_normal": Vector3.UP,
		"ground_distance": 0.0,
	}
	var data := character.fixed_data
	for field: String in expected:
		check_near(data.get(field), expected[field], 1e-5, field)
	check(data.look_rotation.is_equal_approx(Quaternion.from_euler(Vector3(0.5, 1, 0))), "look")
	check(data.transform_rotation.is_equal_approx(Quaternion(Vector3.UP, 1.0)), "body")
	check(data.is_grounded and data.was_grounded, "grounded")
	check(not (data.has_jumped or data.has_teleported or data.is_on_edge), "flags")
	check_eq(data.hits, [ground], "hits")
	check_eq(
		data.collisions.size() + data.modifiers.size() + data.ignores.size(), 0, "interactions"
	)


func test_flags_hold_for_the_tick_in_which_something_happens() -> void:
	Build.ground(self)
	var character := Build.character(self)
	await ticks(2)
	var data := character.fixed_data
	character.jump(Vector3.UP * 5.0)
	await ticks(1)
	check(data.has_jumped and data.was_grounded and not data.is_grounded, "the jump's tick")
	check_eq(data.jump_impulse, Vector3.UP * 5.0, "jump impulse")
	check_eq(data.ground_distance, INF, "ground distance")
	character.teleport(Vector3(0, 0.3, 0.2))
	check(not data.has_teleported, "a command waits for the tick")
	await ticks(1)
	check(data.has_teleported and not data.has_jumped and not data.was_grounded, "the next")
	await ticks(1)
	check(not data.has_teleported, "and the one after")


func test_is_on_edge_at_the_rim_of_a_ledge() -> void:
	Build.box(self, Vector3(-5, -1, -5), Vector3(0, 0, 5))
	var character := Build.character(self, Vector3(0.1, 0.05, 0))
	await ticks(20)
	check(character.fixed_data.is_grounded and character.fixed_data.is_on_edge, "on the edge")
	check_near(character.fixed_data.ground_normal, Vector3.UP, 1e-6, "the normal is the top's")


func test_data_resolves_by_itself() -> void:
	var character: Reader = Build.character(self, Vector3.ZERO, {"script": Reader})
	character.set_input_direction(Vector3.BACK)
	await ticks(3)
	check_eq(character.seen["physics"], character.fixed_data, "in _physics_process")
	check_eq(character.seen["tick"], character.fixed_data, "in _tick")
	check_eq(character.seen["process"], character.render_data, "in _process")
	check(character.fixed_data != character.render_data, "they are two objects")
	check_eq(character.in_tick.tick, character.fixed_data.tick, "a hook sees the running tick")
	check_near(character.in_tick.delta, 1.0 / 60.0, 1e-7, "delta")
	check_eq(character.in_tick.direction, Vector3.BACK, "input")


func test_data_is_writable() -> void:
	var character := Build.character(self, Vector3.ZERO, {"gravity": Vector3.ZERO})
	await ticks(1)
	character.data.dynamic_velocity = Vector3(0, 0, 6)
	await ticks(10)
	check_near(character.position, Vector3(0, 0, 1), 1e-4, "position")


func test_history_keeps_a_second_of_ticks_and_is_read_only() -> void:
	var character := Build.character(self)
	var positions := {}
	for tick: int in 100:
		await ticks(1)
		positions[character.fixed_data.tick] = character.fixed_data.target_position
	var now := character.fixed_data.tick
	for tick: int in range(now - 60, now + 1):
		check_eq(character.get_history_data(tick).target_position, positions[tick], "position")
		check_eq(character.get_history_data(tick).tick, tick, "tick")
	for tick: int in [now - 90, now + 1, -1, 1 << 40]:
		check_eq(character.get_history_data(tick), null, "tick %d" % tick)
	character.get_history_data(now).target_position = Vector3.ONE
	expect_error("read-only")
	check_eq(character.get_history_data(now).target_position, positions[now], "it is unchanged")


func test_characters_of_one_api_share_a_tick() -> void:
	var first := Build.character(self)
	await ticks(7)
	var second := Build.character(self, Vector3.RIGHT * 5.0)
	await ticks(3)
	check_eq(second.fixed_data.tick, first.fixed_data.tick, "tick")
