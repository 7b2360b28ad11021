extends "res://cases/network/match_case.gd"
## A client predicts its own character, and the server corrects it.


func test_input_acts_at_once_and_is_never_corrected() -> void:
	await start()
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(2)
	check(on_client.position.x > 0.0, "the client has set off")
	check_eq(on_server.position.x, 0.0, "the server has not heard yet")
	var jumps := {}
	for character: KinematicCharacterController in [on_server, on_client, on_onlooker]:
		jumps[character] = []
		character.jumped.connect(jumps[character].append.bind(true))
	for i: int in 4:
		on_client.jump(Vector3.UP)
		on_client.add_look_rotation(0.1, 0.7)
		await ticks(50)
	check(on_server.position.x > 15.0, "the server follows")
	check_near(on_server.fixed_data.look_yaw, 2.8, 0.001, "the server has the look")
	check_eq(jumps.values().map(func(list: Array) -> int: return list.size()), [4, 4, 4], "jumps")
	check_agreement()
	check_eq(corrections, [], "corrections")


func test_roles() -> void:
	await start()
	var roles := func(node: KinematicCharacterController) -> Array:
		return [node.has_state_authority(), node.has_input_authority(), node.is_proxy()]
	check_eq(roles.call(on_server), [true, false, false], "on the server")
	check_eq(roles.call(on_client), [false, true, false], "on the client")
	check_eq(roles.call(on_onlooker), [false, false, true], "on the onlooker")
	check(on_client.fixed_data.tick > on_server.fixed_data.tick, "the client is ahead")
	check(on_onlooker.fixed_data.tick < on_server.fixed_data.tick, "the proxy is behind")


func test_a_clients_look_shows_at_once() -> void:
	await start()
	await frames(1)
	on_client.add_look_rotation(0.25, 0.5)
	for frame: int in 4:
		await drawn()
		check_near(on_client.rotation.y, 0.5, 0.001, "the drawn yaw")
		check_near(on_client.render_data.look_pitch, 0.25, 0.001, "the drawn pitch")


func test_the_server_can_turn_a_client() -> void:
	await start()
	on_server.set_look_rotation(0.0, 2.0)
	await ticks(30)
	on_client.add_look_rotation(0.0, 0.25)
	await ticks(30)
	check_near(on_server.fixed_data.look_yaw, 2.25, 0.001, "both turns count")
	check_agreement()


## Shifts the character on the server alone, and returns how far the client draws it from its
## fixed position in the frame of the correction and five frames later.
func drawn_errors(properties: Dictionary, shift := 0.5) -> Vector2:
	await start(properties)
	on_server.add_external_delta(Vector3.RIGHT * shift)
	await on_client.corrected
	var errors := []
	for frame: int in 6:
		await drawn()
		errors.append(shift - on_client.position.x)
	check_near(corrections[-1], Vector3.LEFT * shift, 1e-5, "the signal's error")
	await ticks(20)
	check_agreement()
	network.free()
	return Vector2(errors[0], errors[5])


func test_prediction_correction_fades_an_error_at_its_speed() -> void:
	for speed: float in [15.0, 3.0]:
		var errors := await drawn_errors({"prediction_correction_speed": speed})
		var expected := Vector2(exp(-speed / 60.0), exp(-speed / 10.0)) * 0.5
		check_near(errors, expected, 0.001, "the drawn error at %s" % speed)


func test_without_the_feature_or_past_the_threshold_an_error_shows_at_once() -> void:
	var features := KinematicCharacterController.FEATURE_CCD
	check_near(await drawn_errors({"features": features}), Vector2.ZERO, 1e-5, "feature off")
	check_near(await drawn_errors({"teleport_threshold": 0.4}), Vector2.ZERO, 1e-5, "threshold")


func test_a_clients_teleport_is_a_request() -> void:
	await start()
	on_client.teleport(Vector3(5, 0, 0))
	await ticks(30)
	check_eq([on_server.position, on_client.position], [Vector3.ZERO, Vector3.ZERO], "refused")
	on_server.allow_client_teleports = true
	await ticks(30)
	on_client.teleport(Vector3(5, 0, 0))
	await ticks(30)
	check_eq(on_server.position, Vector3(5, 0, 0), "honoured")
	on_client.position = Vector3(0, 0, 7)
	await ticks(30)
	check_eq(on_server.position, Vector3(0, 0, 7), "a write to the position is one too")
	check_agreement()


func test_other_commands_of_a_client_warn_and_do_nothing() -> void:
	await start()
	for i: int in 2:
		on_client.add_external_impulse(Vector3.RIGHT * 50.0)
	expect_warning("add_external_impulse does nothing")
	on_onlooker.set_input_direction(Vector3.RIGHT)
	expect_warning("set_input_direction does nothing")
	on_client.fixed_data.target_position = Vector3(3, 0, 0)
	await ticks(30)
	for character: KinematicCharacterController in [on_server, on_client, on_onlooker]:
		check_eq(character.position, Vector3.ZERO, "position")


func test_input_authority_can_change_hands() -> void:
	await start()
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(30)
	on_server.input_authority = Network.FIRST_CLIENT + 1
	await ticks(60)
	check(on_client.is_proxy() and on_onlooker.has_input_authority(), "the roles are swapped")
	var x := on_server.position.x
	on_onlooker.set_input_direction(Vector3.BACK)
	await ticks(60)
	check_eq(on_server.position.x, x, "the old owner has no say")
	check(on_server.position.z > 4.0 and on_client.position.z > 3.0, "the new one has")


func test_a_manual_character_is_predicted_and_resimulated() -> void:
	await start({"script": Manual})
	on_client.set_input_direction(Vector3.RIGHT)
	on_server.add_external_delta(Vector3.BACK * 0.5)
	await ticks(60)
	check(on_server.position.x > 4.0, "it walks")
	check_eq(corrections.size(), 1, "corrections")
	check_agreement()


class Manual:
	extends KinematicCharacterController

	func _init() -> void:
		manual_update = true

	func _physics_process(_delta: float) -> void:
		manual_fixed_update()

	func _process(_delta: float) -> void:
		manual_render_update()
