extends "res://support/test_case.gd"
## The ready-made players, driven by input events.

const Build := preload("res://support/build.gd")
const Network := preload("res://support/network.gd")
const FIRST_PERSON := preload("res://addons/kcc/player/first_person.tscn")
const THIRD_PERSON := preload("res://addons/kcc/player/third_person.tscn")


func _exit_tree() -> void:
	InputMap.load_from_project_settings()


func spawn(scene: PackedScene, properties := {}) -> KCCPlayer:
	Build.ground(self)
	var player: KCCPlayer = scene.instantiate()
	for property: String in properties:
		player.set(property, properties[property])
	add_child(player)
	await ticks(3)
	return player


func test_a_script_that_turns_off_mouse_look_is_told_so() -> void:
	var process := "func _process(delta: float) -> void:\n\tset_meta(&'delta', delta)\n\n"
	var input := "func _unhandled_input(_event: InputEvent) -> void:\n\tpass\n"
	for trial: Array in [
		[process + "# More.\n\tsuper(delta)\n", true, ""],
		[process + "func _gather_input(it: KCCInput) -> void:\n\tsuper(it)\n", true, "_process"],
		[process + "\tsuper(delta)\n" + input, true, "_unhandled_input"],
		[process + input, false, ""],
	]:
		var script := GDScript.new()
		script.source_code = "extends KCCPlayer\n" + trial[0]
		script.reload()
		var player := await spawn(THIRD_PERSON, {"script": script, "mouse_controls_look": trial[1]})
		if trial[2]:
			expect_warning("the script's %s turns off mouse look" % trial[2])
		player.free()


func hold_key(key: Key, count: int) -> void:
	for is_down: bool in [true, false]:
		var event := InputEventKey.new()
		event.physical_keycode = key
		event.pressed = is_down
		send(event)
		await ticks(count if is_down else 5)


func tilt(axis: JoyAxis, count: int) -> void:
	for value: float in [1.0, 0.0]:
		var event := InputEventJoypadMotion.new()
		event.device = 2
		event.axis = axis
		event.axis_value = value
		send(event)
		await ticks(count if value else 5)


func send(event: InputEvent) -> void:
	Input.parse_input_event(event)
	Input.flush_buffered_events()


func move_mouse(pixels: Vector2, buttons: int) -> void:
	var event := InputEventMouseMotion.new()
	event.screen_relative = pixels
	event.button_mask = buttons
	get_viewport().push_input(event)


func test_default_keys_walk_where_it_looks_and_jump() -> void:
	var player := await spawn(FIRST_PERSON)
	player.set_look_rotation(0.5, PI / 2.0)
	await hold_key(KEY_W, 30)
	check_near(player.position, Vector3(-3, 0, 0), 0.15, "after half a second of W")
	await hold_key(KEY_SPACE, 10)
	check(player.position.y > 0.8, "it is in the air")


func test_a_gamepad_walks_and_looks() -> void:
	var player := await spawn(THIRD_PERSON)
	await tilt(JOY_AXIS_LEFT_X, 30)
	check_near(player.position, Vector3(3, 0, 0), 0.15, "after half a second to the right")
	await tilt(JOY_AXIS_RIGHT_X, 30)
	check_near(player.fixed_data.look_yaw, -PI / 2.0, 0.06, "a quarter turn to the right")


func test_an_action_of_the_project_replaces_the_default() -> void:
	var key := InputEventKey.new()
	key.physical_keycode = KEY_I
	InputMap.add_action(&"ahead")
	InputMap.action_add_event(&"ahead", key)
	var player := await spawn(FIRST_PERSON, {"forward_action": &"ahead"})
	await hold_key(KEY_W, 10)
	check_eq(player.position.z, 0.0, "W is not bound")
	await hold_key(KEY_I, 10)
	check(player.position.z < -0.5, "the project's key walks")


func test_a_button_with_no_action_is_reported_once() -> void:
	var buttons: Array[StringName] = [&"jump", &"wave"]
	await spawn(FIRST_PERSON, {"buttons": buttons})
	expect_error('"wave", which is not in the Input Map')


func test_typing_does_not_walk() -> void:
	var player := await spawn(FIRST_PERSON)
	var field := LineEdit.new()
	add_child(field)
	field.grab_focus()
	await hold_key(KEY_W, 10)
	check_eq(player.position.z, 0.0, "it stands still")


func test_the_mouse_turns_the_camera_within_a_frame() -> void:
	var player := await spawn(FIRST_PERSON, {"mouse_sensitivity": 0.01})
	move_mouse(Vector2(70, 70), 0)
	move_mouse(Vector2(50, 20), MOUSE_BUTTON_MASK_RIGHT)
	await ticks(1)
	var look := get_viewport().get_camera_3d().global_basis.get_euler()
	check_near(look.x, -0.2, 0.001, "the drawn pitch")
	check_near(look.y, -0.5, 0.001, "the yaw, which a free mouse leaves alone")
	check_near(player.fixed_data.look_yaw, -0.5, 0.001, "the simulated yaw")


func test_the_camera_keeps_out_of_a_wall_but_not_of_a_player() -> void:
	await spawn(THIRD_PERSON)
	var camera := get_viewport().get_camera_3d()
	Build.character(self, Vector3(0, 0, 1), {"height": 3.0})
	await ticks(3)
	check_near(camera.global_position.z, 4.0, 0.001, "behind the other character")
	var wall := Build.box(self, Vector3(-5, 0, 2), Vector3(5, 5, 3))
	await ticks(3)
	check_near(camera.global_position.z, 1.7, 0.15, "in front of the wall")
	wall.queue_free()
	await ticks(90)
	check_near(camera.global_position.z, 4.0, 0.01, "back out")


func test_the_mesh_and_the_camera_follow_the_height() -> void:
	var player := await spawn(FIRST_PERSON)
	player.height = 1.0
	await ticks(30)
	var body: MeshInstance3D = player.get_node("Body")
	var bounds := body.global_transform * body.get_aabb()
	check_near(bounds.position.y, 0.0, 0.01, "the bottom of the mesh")
	check_near(bounds.end.y, 1.0, 0.01, "the top of the mesh")
	check_near(get_viewport().get_camera_3d().global_position.y, 0.8, 0.01, "the eyes")
	check_eq(body.cast_shadow, body.SHADOW_CASTING_SETTING_SHADOWS_ONLY, "it is out of the way")


func test_the_camera_and_the_keys_go_with_the_input_authority() -> void:
	var populate := func(machine: Node) -> void:
		Build.ground(machine)
		var player: KCCPlayer = FIRST_PERSON.instantiate()
		player.input_authority = 1
		machine.add_child(player)
	var network := Network.new(populate)
	add_child(network)
	var host: Viewport = network.server
	var client: Viewport = network.join()
	await ticks(60)
	check(host.get_camera_3d() != null and client.get_camera_3d() == null, "the host looks")
	host.get_node("Player").input_authority = Network.FIRST_CLIENT
	await ticks(90)
	check(host.get_camera_3d() == null and client.get_camera_3d() != null, "the client looks")
	await hold_key(KEY_S, 30)
	await ticks(30)
	check_near(host.get_node("Player").position.z, 3.0, 0.15, "the client walks it")
	host.get_node("Player").set_visibility_for(Network.FIRST_CLIENT, false)
	host.get_node("Player").input_authority = 1
	await ticks(90)
	check(not client.get_node("Player").visible, "it is not drawn where it is not sent")
