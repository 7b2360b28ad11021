extends "time_case.gd"
## Other tick rates than 60.


## The height of a jump at the default speed and gravity.
func jump_height(rate: int) -> float:
	Engine.physics_ticks_per_second = rate
	var jumper := Build.character(self)
	await ticks(5)
	jumper.jump(Vector3.UP * jumper.jump_speed)
	var peak := 0.0
	for tick: int in rate / 2:
		await ticks(1)
		peak = maxf(peak, jumper.fixed_data.target_position.y)
	jumper.free()
	return peak


func test_a_jump_is_as_high_as_the_manual_says() -> void:
	Build.ground(self)
	var heights: Dictionary[int, float] = {30: 1.34, 60: 1.28, 120: 1.25, 240: 1.24}
	for rate: int in heights:
		check_near(await jump_height(rate), heights[rate], 0.005, "at %d ticks a second" % rate)


func test_a_push_on_a_platform_is_one_correction_on_a_long_link() -> void:
	for rate: int in [60, 240]:
		await start_at(rate, 0.9, add_deck)
		on_server.add_external_delta(Vector3.BACK * 0.1)
		await seconds(1.5)
		if check_eq(corrections.size(), 1, "corrections at %d ticks a second" % rate):
			check_near(corrections[0].length(), 0.1, 0.001, "the error, which is the push alone")
		check_near(on_client.position.z, 0.1, 0.005, "where the client has it")
		network.free()


func test_the_history_lasts_a_second() -> void:
	for rate: int in [30, 240]:
		Engine.physics_ticks_per_second = rate
		var faller := Build.character(self)
		await ticks(5)
		var then := faller.fixed_data
		var place := then.target_position
		var tick := then.tick
		await seconds(1.0)
		var kept := faller.get_history_data(tick)
		if check(kept != null, "a second ago is kept at %d ticks a second" % rate):
			check_eq(kept.target_position, place, "the position then")
		faller.free()
