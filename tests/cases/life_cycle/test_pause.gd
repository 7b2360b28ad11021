extends "res://cases/network/match_case.gd"
## Nothing piles up during a pause.


func top_speed(mode: Node.ProcessMode, push: StringName) -> float:
	var character := Build.character(self)
	var top := 0.0
	for tick: int in 340:
		character.process_mode = mode if tick >= 10 and tick < 310 else PROCESS_MODE_INHERIT
		character.call(push, Vector3(0.2, 0, 0))
		await ticks(1)
		top = maxf(top, character.fixed_data.real_velocity.length())
	character.free()
	return top


func test_a_steady_push_does_not_throw_a_character_that_resumes() -> void:
	Build.ground(self)
	for kind: String in ["acceleration", "force", "velocity", "impulse", "delta"]:
		var running := await top_speed(PROCESS_MODE_INHERIT, "add_external_" + kind)
		var resumed := await top_speed(PROCESS_MODE_DISABLED, "add_external_" + kind)
		check(resumed <= running + 0.01, "%s: %f m/s, and %f unpaused" % [kind, resumed, running])


func test_a_paused_tree_keeps_one_impulse_and_no_wind() -> void:
	Build.ground(self)
	var character := Build.character(self)
	await ticks(2)
	get_tree().paused = true
	character.add_external_impulse(Vector3.BACK)
	for tick: int in 100:
		character.add_external_acceleration(Vector3.RIGHT)
		await ticks(1)
	get_tree().paused = false
	await ticks(1)
	check_eq(character.fixed_data.external_impulse, Vector3.BACK, "the impulse")
	check_eq(character.fixed_data.external_acceleration, Vector3.ZERO, "the wind")


func test_too_many_waiting_commands_are_one_error() -> void:
	var character := Build.character(self)
	for index: int in 5000:
		character.emit_event(&"bang")
	expect_error("commands that wait for a tick must be from 0 to 1024")


func test_a_paused_server_holds_no_packets_back_and_accuses_nobody() -> void:
	await start()
	on_client.get_parent().process_mode = PROCESS_MODE_ALWAYS
	var tick := on_server.fixed_data.tick
	get_tree().paused = true
	await ticks(90 * 60)
	var before: int = on_server.get_network_stats().bytes_received
	check_eq(on_server.fixed_data.tick, tick, "the server's tick")
	get_tree().paused = false
	await ticks(2)
	check(on_server.get_network_stats().bytes_received - before < 200, "bytes held back")
	await ticks(180)
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(60)
	check(on_server.fixed_data.target_position.x > 4.0, "the player walks again")
	check_agreement()
