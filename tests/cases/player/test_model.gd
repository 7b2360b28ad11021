extends "res://support/test_case.gd"
## What a KCCModel gives an AnimationTree, on the server, for the player and on a proxy.

const Build := preload("res://support/build.gd")
const Network := preload("res://support/network.gd")

var _network: Network


func _exit_tree() -> void:
	InputMap.load_from_project_settings()


func add_model(character: Node, properties: Dictionary = {}) -> KCCModel:
	var model := KCCModel.new()
	model.name = "Model"
	for property: String in properties:
		model.set(property, properties[property])
	character.add_child(model)
	return model


## The models of one character that the first of two clients plays.
func start_match(properties: Dictionary, furnish: Callable = Build.ground) -> Array[Node]:
	_network = Network.new(
		func(machine: Node) -> void:
			furnish.call(machine)
			var settings := {"name": "Player", "input_authority": Network.FIRST_CLIENT}
			add_model(Build.character(machine, Vector3.ZERO, settings), properties)
	)
	add_child(_network)
	var models: Array[Node] = []
	for machine: Node in [_network.join(), _network.join(), _network.server]:
		models.append(machine.get_node("Player/Model"))
	await ticks(60)
	return models


func check_all(models: Array[Node], variable: String, value: Variant, tolerance := 0.05) -> void:
	for model: Node in models:
		check_near(model.get(variable), value, tolerance, "%s on %s" % [variable, model.get_path()])


func test_every_peer_has_the_velocity_turn_and_pose() -> void:
	var models := await start_match({})
	var player: KinematicCharacterController = models[0].get_parent()
	player.set_look_rotation(0.4, PI / 2.0)
	player.set_input_direction(Vector3.FORWARD)
	await ticks(60)
	check_all(models, "walk_velocity", Vector2(6, 0))
	check_all(models, "aim_pitch", 0.4)
	for i: int in 60:
		player.add_look_rotation(0.0, 0.03)
		await ticks(1)
	check_all(models, "turn_rate", 1.8, 0.2)
	models[2].get_parent().height = 1.1
	models[2].get_parent().jump(Vector3.UP * 20.0)
	await ticks(50)
	check_all(models, "air_blend", 1.0)
	check_all(models, "crouch_blend", 1.0)
	check(models.all(func(model: KCCModel) -> bool: return model.vertical_speed > 2.0), "it rises")


func test_it_faces_where_it_walks_and_keeps_that_while_the_look_turns() -> void:
	var models := await start_match({"facing": KCCModel.Facing.MOVEMENT})
	var player: KinematicCharacterController = models[0].get_parent()
	player.set_input_direction(Vector3.LEFT)
	await ticks(60)
	check_all(models, "walk_velocity", Vector2(0, 6))
	player.set_input_direction(Vector3.ZERO)
	await ticks(30)
	player.set_look_rotation(0.0, -1.0)
	await ticks(60)
	check_all(models, "global_rotation", Vector3(0, PI / 2.0, 0))
	check_all(models, "aim_yaw", -1.0 - PI / 2.0)


func test_a_push_does_not_turn_it() -> void:
	var models := await start_match({"facing": KCCModel.Facing.MOVEMENT})
	models[2].get_parent().add_external_velocity(Vector3(8, 8, 0))
	await ticks(35)
	check(models.all(func(model: KCCModel) -> bool: return model.global_position.x > 1.0), "flies")
	check_all(models, "global_rotation", Vector3.ZERO)


func test_a_ride_is_neither_a_walk_nor_a_turn() -> void:
	var furnish := func(machine: Node) -> void:
		var platform := KCCPlatform.new()
		platform.spin = Vector3.UP
		Build.with_box(platform, machine, Vector3(-14, -1, -10), Vector3(6, 0, 10), "Turntable")
	var models := await start_match({"facing": KCCModel.Facing.MOVEMENT}, furnish)
	await ticks(60)
	check_all(models, "walk_speed", 0.0)
	check_all(models, "turn_rate", 0.0, 0.1)
	check_all(models, "air_blend", 0.0)
	check_all(models, "aim_yaw", 0.0, 0.2)


func test_a_wall_stops_the_walk() -> void:
	Build.ground(self)
	Build.box(self, Vector3(-5, 0, -2), Vector3(5, 3, -1))
	var model := add_model(Build.character(self))
	model.get_parent().set_input_direction(Vector3.FORWARD)
	await ticks(60)
	check_near(model.walk_speed, 0.0, 0.05, "speed")


func test_it_sets_the_trees_parameters_and_names_a_wrong_one() -> void:
	Build.ground(self)
	var character := Build.character(self)
	var tree := AnimationTree.new()
	tree.tree_root = AnimationNodeBlendSpace1D.new()
	tree.active = false
	character.add_child(tree)
	var parameters: Dictionary[StringName, StringName] = {
		&"parameters/blend_position": &"walk_speed"
	}
	add_model(character, {"animation_tree": tree, "tree_parameters": parameters})
	character.set_input_direction(Vector3.LEFT)
	await ticks(60)
	check_near(tree["parameters/blend_position"], 6.0, 0.05, "the parameter")
	for wrong: Array in [
		[&"parameters/blend_position", &"sped", '"sped" is none of'],
		[&"parameters/blend_position", &"walk_velocity", "It takes a float"],
		[&"parameters/run", &"walk_speed", "no such parameter"],
	]:
		parameters = {wrong[0]: wrong[1]}
		add_model(character, {"animation_tree": tree, "tree_parameters": parameters})
		expect_error(wrong[2])
	add_model(self)
	expect_error("child of a character")


func test_it_replaces_the_capsule_and_is_hidden_only_in_first_person() -> void:
	Build.ground(self)
	for view: String in ["first", "third"]:
		var player: Node = load("res://addons/kcc/player/%s_person.tscn" % view).instantiate()
		var mesh := MeshInstance3D.new()
		add_model(player).add_child(mesh)
		add_child(player)
		await frames(5)
		check(not player.get_node("Body").visible, "the capsule is hidden")
		var is_hidden := mesh.cast_shadow == mesh.SHADOW_CASTING_SETTING_SHADOWS_ONLY
		check_eq(is_hidden, view == "first", "hidden in %s person" % view)
		player.free()


func test_its_settings_change_the_turn_the_smoothing_and_the_hiding() -> void:
	Build.ground(self)
	var player: KCCPlayer = load("res://addons/kcc/player/first_person.tscn").instantiate()
	var usual := add_model(player, {"facing": KCCModel.Facing.MOVEMENT})
	var settings := {"turn_speed": 1.0, "smoothing_time": 0.0, "hide_from_own_camera": false}
	var changed := add_model(player, settings.merged({"facing": KCCModel.Facing.MOVEMENT}))
	var mesh := MeshInstance3D.new()
	changed.add_child(mesh)
	add_child(player)
	await ticks(30)
	check_eq(mesh.cast_shadow, mesh.SHADOW_CASTING_SETTING_ON, "the mesh is drawn")
	player.height = 1.0
	await frames(3)
	check(usual.crouch_blend < 0.7 and changed.crouch_blend == 1.0, "only one blend is smoothed")
	Input.action_press(&"move_left")
	await ticks(30)
	Input.action_release(&"move_left")
	check_near(usual.rotation.y, PI / 2.0, 0.01, "the usual turn")
	check_near(changed.rotation.y, 0.5, 0.1, "half a second at a radian a second")


func test_the_ghost_trails_the_predicted_player_and_is_drawn_for_nobody_else() -> void:
	var models := await start_match({})
	var ghosts: Array[KCCServerGhost] = []
	for model: Node in models:
		ghosts.append(KCCServerGhost.new())
		model.add_sibling(ghosts[-1])
	var player: KinematicCharacterController = models[0].get_parent()
	ghosts[0].color = Color.RED
	player.set_input_direction(Vector3.LEFT)
	await ticks(60)
	check_eq(ghosts[0].material_override.get_shader_parameter(&"color"), Color.RED, "its colour")
	check_near(ghosts[0].position.x - player.position.x, 1.2, 0.3, "a round trip at 6 m/s")
	check(ghosts[0].mesh != null and ghosts[1].mesh == null and ghosts[2].mesh == null, "drawn")
	player.set_input_direction(Vector3.ZERO)
	await ticks(60)
	check_near(ghosts[0].position, player.position + Vector3.UP * 0.9, 0.01, "at rest")
