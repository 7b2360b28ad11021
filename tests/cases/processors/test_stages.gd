extends "res://cases/processors/fixtures/gameplay_case.gd"
## The order of the stages and of the processors in them, and what a processor may switch off.

const STAGES: Array[String] = [
	"begin_move",
	"prepare_gravity",
	"prepare_dynamic_velocity",
	"prepare_kinematic_direction",
	"prepare_kinematic_tangent",
	"prepare_kinematic_speed",
	"prepare_kinematic_velocity",
	"after_move_step",
	"end_move",
]


## Has one stage, and counts the reads of its networked property, of which each call makes one.
class OneStage:
	extends KCCProcessor
	var reads := 0
	var spy := 0:
		get:
			reads += 1
			return 0

	func _end_move(_character: KinematicCharacterController, _data: KCCData) -> void:
		pass


func test_stages_run_in_order_after_the_tick_hook() -> void:
	var probe := Probe.new()
	var puppet := await stand({"processors": [probe]})
	puppet.on_tick = func(_it: Puppet, _input: KCCInput) -> void: probe.calls.append("tick")
	probe.calls.clear()
	await ticks(1)
	check_eq(probe.calls, ["tick"] + STAGES, "calls of one tick")


func test_processors_refuses_what_is_no_processor() -> void:
	var probe := Probe.new()
	var puppet := await stand({"processors": [null, probe]})
	puppet.set("processors", [probe, BoxShape3D.new()])
	expect_error("BoxShape3D")
	check_eq(puppet.processors, [null, probe], "the old list")


func test_after_move_step_runs_for_each_step() -> void:
	var seconds: Array[float] = []
	var note := func(_it: Puppet, data: KCCData) -> void: seconds.append(data.delta_time)
	var puppet := await stand({"processors": [Probe.new({"after_move_step": note})]})
	puppet.add_external_delta(Vector3.RIGHT * 0.9)
	seconds.clear()
	await ticks(1)
	check_eq(seconds.size(), 4, "steps")
	check_near(seconds[0] * 4.0, 1.0 / 60.0, 1e-6, "they share the tick")


func test_higher_priority_runs_first_and_equals_keep_their_order() -> void:
	var probes := [Probe.new({}, -5), Probe.new(), Probe.new({}, 1000), Probe.new()]
	for index: int in probes.size():
		probes[index].calls = probes[0].calls
		probes[index].prefix = str(index)
	await stand({"processors": probes})
	check_eq(
		probes[0].calls.slice(0, 4),
		["2begin_move", "1begin_move", "3begin_move", "0begin_move"],
		"order"
	)


func test_priority_places_a_processor_among_the_built_in_ones() -> void:
	var seen := []
	var note := func(_it: Puppet, data: KCCData) -> void: seen.append(data.dynamic_velocity.y)
	var probes := [299, 301].map(
		func(rank: int) -> Probe: return Probe.new({"prepare_dynamic_velocity": note}, rank)
	)
	add_puppet(self, Vector3.ZERO, {"processors": probes})
	await ticks(1)
	check_eq(seen[0], 0.0, "before gravity")
	check_near(seen[1], -20.0 / 60.0, 1e-6, "after gravity")


func test_suppression_skips_lower_processors_for_one_stage() -> void:
	var suppress := func(it: Puppet, _data: KCCData) -> void: it.suppress_lower_processors()
	var lower := Probe.new()
	var higher := Probe.new({"prepare_kinematic_velocity": suppress}, 500)
	var puppet := await stand({"processors": [lower, higher]})
	puppet.set_input_direction(Vector3.RIGHT)
	await ticks(10)
	check("prepare_kinematic_velocity" not in lower.calls, "the lower one is skipped")
	check("end_move" in lower.calls, "it runs in later stages")
	check_eq(puppet.position.x, 0.0, "the built-in walking is skipped too")


func test_suppression_spares_processors_of_the_same_priority() -> void:
	var suppress := func(it: Puppet, _data: KCCData) -> void: it.suppress_lower_processors()
	var equal := Probe.new()
	await stand({"processors": [Probe.new({"begin_move": suppress}), equal]})
	check("begin_move" in equal.calls, "an equal is not lower")


func test_a_feature_is_suppressed_or_enforced_for_one_update() -> void:
	var probe := Probe.new()
	var puppet := await stand({"processors": [probe]})
	Build.box(self, Vector3(1, 0, -2), Vector3(1.05, 3, 2))
	var usual := puppet.features
	probe.actions.begin_move = in_tick(
		puppet.data.tick + 1, func(it: Puppet) -> void: it.data.features &= ~Puppet.FEATURE_CCD
	)
	puppet.add_external_delta(Vector3.RIGHT * 3.0)
	await ticks(1)
	check_near(puppet.position.x, 3.0, 0.01, "through the wall without CCD")
	puppet.add_external_delta(Vector3.LEFT * 3.0)
	await ticks(1)
	check_near(puppet.position.x, 1.4, 0.01, "stopped by it in the next update")
	check_eq(puppet.features, usual, "the setting")

	puppet.teleport(Vector3(3, 0, 0))
	puppet.features = 0
	probe.actions.begin_move = func(_it: Puppet, data: KCCData) -> void: data.features = usual
	puppet.add_external_delta(Vector3.LEFT * 3.0)
	await ticks(1)
	check_near(puppet.position.x, 1.4, 0.01, "stopped when CCD is enforced")


func test_the_environment_can_be_replaced() -> void:
	var drift := func(_it: Puppet, data: KCCData) -> void: data.kinematic_velocity = Vector3.BACK
	var puppet := _without(Puppet.BUILT_IN_ENVIRONMENT, Vector3.ZERO, {"begin_move": drift})
	await ticks(60)
	check_near(puppet.position, Vector3.BACK, 0.001, "no gravity and no walking, but the drift")


func test_step_up_can_be_replaced() -> void:
	Build.ground(self)
	Build.box(self, Vector3(1, 0, -9), Vector3(20, 0.3, 9))
	var hop := func(it: Puppet, data: KCCData) -> void:
		if data.desired_position.x - data.target_position.x > 0.01:
			it.teleport(data.target_position + Vector3(0.4, 0.3, 0))
	var usual := _without(0, Vector3.ZERO)
	var bare := _without(Puppet.BUILT_IN_STEP_UP, Vector3(0, 0, 2))
	var replaced := _without(Puppet.BUILT_IN_STEP_UP, Vector3(0, 0, 4), {"after_move_step": hop})
	await ticks(40)
	check_near(usual.position.y, 0.3, 0.01, "the built-in one climbs")
	check(bare.position.x < 1.0, "without it the step is a wall")
	check(replaced.position.x > 2.0 and &"teleported" in replaced.heard, "the script climbs")


func test_ground_snap_can_be_replaced() -> void:
	Build.ground(self)
	Build.box(self, Vector3(-2, 0, -9), Vector3(1, 0.25, 9))
	var press := func(it: Puppet, data: KCCData) -> void:
		if data.was_grounded and not data.is_grounded:
			it.add_external_delta(Vector3.DOWN * 0.3)
	var walkers := [
		_without(0, Vector3(0, 0.25, 0)),
		_without(Puppet.BUILT_IN_GROUND_SNAP, Vector3(0, 0.25, 2)),
		_without(Puppet.BUILT_IN_GROUND_SNAP, Vector3(0, 0.25, 4), {"end_move": press}),
	]
	await ticks(3)
	var airborne := [false, false, false]
	for i: int in 30:
		await ticks(1)
		for index: int in walkers.size():
			airborne[index] = airborne[index] or not walkers[index].data.is_grounded
	check_eq(airborne, [false, true, false], "left the ground: built-in, none, script")


func test_platforms_can_be_replaced() -> void:
	var belt := Build.ground(self)
	belt.constant_linear_velocity = Vector3.BACK
	var ride := func(it: Puppet, data: KCCData) -> void:
		it.add_external_delta(belt.constant_linear_velocity * 2.0 * data.delta_time)
	var usual := _without(0, Vector3.ZERO)
	var bare := _without(Puppet.BUILT_IN_PLATFORMS, Vector3(2, 0, 0))
	var replaced := _without(Puppet.BUILT_IN_PLATFORMS, Vector3(4, 0, 0), {"begin_move": ride})
	await ticks(60)
	check_near(usual.position.z, 1.0, 0.05, "the built-in one rides")
	check_near(bare.position.z, 0.0, 0.001, "without it the belt is a floor")
	check_near(replaced.position.z, 2.0, 0.05, "the script rides")


func test_a_stage_that_is_not_overridden_costs_no_call() -> void:
	var processor := OneStage.new()
	processor.networked_properties = ["spy"]
	processor.unnetworked_properties = ["reads"]
	await stand({"processors": [processor]})
	processor.reads = 0
	await ticks(10)
	check_eq(processor.reads, 10, "calls in ten ticks and ten frames")


func test_a_shared_resource_keeps_its_state_for_each_character() -> void:
	var probe := Probe.new()
	probe.actions.begin_move = func(_it: Puppet, _data: KCCData) -> void: probe.count += 1
	var first := await stand({"processors": [probe]})
	var second := add_puppet(self, Vector3.RIGHT * 5.0, {"processors": [probe]})
	await ticks(5)
	check_eq(probe.get_networked_property(first, "count"), 8, "the first character's")
	check_eq(probe.get_networked_property(second, "count"), 5, "the second character's")
	remove_child(first)
	add_child(first)
	await ticks(2)
	check_eq(probe.get_networked_property(first, "count"), 2, "after a respawn")
	check_eq(probe.get_networked_property(first, "calls"), null, "one that is not networked")
	expect_error('"calls"')
	probe.actions.clear()


func test_a_processor_sees_and_may_write_the_transform_of_its_update() -> void:
	var gaps: Array[float] = []
	var compare := func(it: Puppet, data: KCCData) -> void:
		gaps.append(it.global_position.distance_to(data.target_position))
		if it.position.x > 1.0:
			it.position.x = -5.0
	var puppet := await stand({"processors": [Probe.new({"end_move": compare})], "sync_test": true})
	puppet.set_input_direction(Vector3.RIGHT)
	await ticks(20)
	check_eq(gaps.max(), 0.0, "the node is where the data is")
	check(puppet.position.x < -4.0, "the write has moved it")
	check_eq(puppet.heard.count(&"teleported"), 1, "teleports")


func test_interpolate_runs_where_nothing_is_simulated_between_ticks() -> void:
	var frames_by_character := {}
	var note := func(it: Puppet, _data: KCCData) -> void:
		frames_by_character[it] = frames_by_character.get(it, 0) + 1
	await play_online(
		{
			"processors": [Probe.new({"interpolate": note})],
			"input_authority_behavior": Puppet.PREDICT_RENDER
		}
	)
	frames_by_character.clear()
	await ticks(10)
	check_eq(frames_by_character, {on_server: 10, on_proxy: 10}, "calls")


# A puppet that walks along X without one of the built-in processors, and with a probe instead.
func _without(built_in: int, at: Vector3, actions: Dictionary[String, Callable] = {}) -> Puppet:
	var properties := {"processors": [Probe.new(actions)]}
	var puppet: Puppet = add_puppet(self, at, properties)
	puppet.built_in_processors &= ~built_in
	puppet.set_input_direction(Vector3.RIGHT)
	return puppet


func test_a_shorter_delta_time_shortens_the_move() -> void:
	var puppet := await stand({"ground_acceleration": INF})
	puppet.on_tick = func(it: Puppet, _input: KCCInput) -> void:
		it.data.input_direction = Vector3.RIGHT
		it.data.delta_time *= 0.25
	await ticks(2)
	check_near(puppet.fixed_data.real_velocity.x, 1.5, 0.001, "a quarter of the speed")
