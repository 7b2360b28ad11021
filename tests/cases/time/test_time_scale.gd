extends "time_case.gd"
## Engine.time_scale slows platforms and characters alike.


func test_a_platform_keeps_pace_with_a_walker() -> void:
	var deck := add_deck(self, 6.0)
	Build.box(self, Vector3(-5, 2, -5), Vector3(90, 3, 5))
	var walker := Build.character(self, Vector3.UP * 3.0, {"kinematic_speed": 6.0})
	walker.set_input_direction(Vector3.RIGHT)
	await ticks(20)
	for scale: float in [0.25, 0.0, 3.0, 1.0]:
		Engine.time_scale = scale
		await ticks(2)
		var starts := Vector2(walker.position.x, deck.position.x)
		await ticks(30)
		check_near(walker.position.x - starts.x, 3.0 * scale, 0.001, "the walker at %s" % scale)
		check_near(deck.position.x - starts.y, 3.0 * scale, 0.001, "the platform at %s" % scale)


func test_a_platform_goes_on_from_where_it_was_when_the_scale_changes() -> void:
	var deck := add_deck(self, 6.0)
	await ticks(60)
	for scale: float in [0.1, 2.0, 0.0, 1.0]:
		Engine.time_scale = scale
		for tick: int in 4:
			var before := deck.position.x
			await ticks(1)
			check_near(deck.position.x - before, 0.1, 0.101, "a tick's travel at %s" % scale)


func test_a_rider_keeps_its_place_and_is_predicted_exactly() -> void:
	await start_at(60, 0.15, add_deck)
	for scale: float in [0.25, 0.0, 2.0]:
		Engine.time_scale = scale
		check_near(await worst_slide(40), 0.0, 0.01, "the slide on changing to %s" % scale)
		corrections.clear()
		on_client.set_input_direction(Vector3.BACK * 0.5)
		await ticks(15)
		on_client.set_input_direction(Vector3.ZERO)
		await ticks(45)
		check_eq(corrections, [], "corrections at %s" % scale)
		check_agreement()
	check(on_server.position.z > 1.0, "it has walked")


func test_a_proxy_has_the_speed_that_the_server_has() -> void:
	await start_at(60, 0.1, Build.ground)
	on_client.set_input_direction(Vector3.RIGHT)
	for scale: float in [0.25, 2.0]:
		Engine.time_scale = scale
		await ticks(40)
		for copy: KinematicCharacterController in copies():
			var velocity := copy.fixed_data.real_velocity
			check_near(velocity, Vector3.RIGHT * 6.0, 0.05, "%s at %s" % [copy.get_path(), scale])
