extends "res://cases/processors/fixtures/gameplay_case.gd"
## Coyote time, the jump buffer, and how long each kind of external push lasts.

const TICK := 1.0 / 60.0


# Presses the jump button for the next tick.
func _press(puppet: Puppet) -> void:
	puppet.on_gather = func(_it: Puppet, input: KCCInput) -> void: input.set_button(&"jump", true)
	await ticks(1)
	puppet.on_gather = Callable()


func _jumps_after_the_ledge(wait: int, properties := {}) -> Array[StringName]:
	var puppet: Puppet = add_puppet(self, Vector3.ZERO, properties)
	puppet.set_input_direction(Vector3.RIGHT)
	await ticks(3)
	while puppet.data.is_grounded:
		await ticks(1)
	await ticks(wait)
	await _press(puppet)
	var heard := puppet.heard.slice(1)
	puppet.free()
	return heard


func _jumps_before_landing(height: float, properties := {}) -> int:
	var puppet: Puppet = add_puppet(self, Vector3.UP * 3.0, properties)
	while puppet.position.y > height:
		await ticks(1)
	await _press(puppet)
	await ticks(90)
	var jumps := puppet.heard.count(&"jumped")
	puppet.free()
	return jumps


func test_coyote_time() -> void:
	Build.box(self, Vector3(-1, -1, -1), Vector3(1, 0, 1))
	check_eq(await _jumps_after_the_ledge(4), [&"jumped"], "within it")
	check_eq(await _jumps_after_the_ledge(7), [], "after it")
	check_eq(await _jumps_after_the_ledge(0, {"coyote_time": 0.0}), [], "switched off")
	var double := {"processors": [KCCDoubleJump.new()]}
	check_eq(await _jumps_after_the_ledge(4, double), [&"jumped"], "it spares the double jump")


func test_a_jump_gives_no_coyote_time() -> void:
	var puppet := await stand()
	for i: int in 2:
		await _press(puppet)
		await ticks(1)
	check_eq(puppet.heard, [&"jumped"], "jumps")


func test_jump_buffer() -> void:
	Build.ground(self)
	check_eq(await _jumps_before_landing(0.8), 1, "just before the landing")
	check_eq(await _jumps_before_landing(2.0), 0, "too early")
	check_eq(await _jumps_before_landing(0.8, {"jump_buffer_time": 0.0}), 0, "switched off")


func test_each_push_lasts_one_update_and_leaves_what_the_manual_says() -> void:
	# The velocity that a push of 6 leaves on a mass of 2, and the distance in its own tick.
	var effects := {
		"velocity": [6.0, 6.0 * TICK],
		"impulse": [3.0, 3.0 * TICK],
		"acceleration": [6.0 * TICK, 6.0 * TICK * TICK],
		"force": [3.0 * TICK, 3.0 * TICK * TICK],
		"delta": [0.0, 6.0],
	}
	for kind: String in effects:
		var weightless := {"gravity": Vector3.ZERO, "mass": 2.0, "collision_mask": 0}
		var push := func(it: Puppet) -> void: it.call("add_external_" + kind, Vector3.RIGHT * 6.0)
		var outside: Puppet = add_puppet(self, Vector3.ZERO, weightless)
		var inside: Puppet = add_puppet(self, Vector3.ZERO, weightless)
		var probe := Probe.new()
		var late: Puppet = add_puppet(
			self, Vector3.ZERO, weightless.merged({"processors": [probe]})
		)
		await ticks(2)
		push.call(outside)
		inside.on_tick = in_tick(inside.data.tick + 1, push)
		probe.actions.end_move = inside.on_tick
		await ticks(1)
		for puppet: Puppet in [outside, inside]:
			check_near(puppet.position.x, effects[kind][1], 1e-5, kind + ": the first move")
		await ticks(5)
		for puppet: Puppet in [outside, inside, late]:
			check_near(puppet.data.dynamic_velocity.x, effects[kind][0], 1e-5, kind + ": velocity")
			check_eq(puppet.data.get("external_" + kind), Vector3.ZERO, kind + ": it is over")
		check_near(
			late.position.x, inside.position.x - effects[kind][0] * TICK, 1e-5, kind + ": late"
		)


func test_friction_ends_a_push_after_its_speed_over_the_friction() -> void:
	var puppet := await stand()
	puppet.add_external_velocity(Vector3.RIGHT * 12.0)
	await ticks(90)
	check_near(puppet.position.x, 12.0 / puppet.ground_friction, 0.21, "distance")
	check_eq(puppet.data.dynamic_velocity, Vector3.ZERO, "at rest")
