extends "recipe_case.gd"
## Each animation holds a node of the model at a place of its own, which shows what is playing.

const POSES: Dictionary[StringName, Vector3] = {
	&"idle": Vector3(0, 0, 1),
	&"run": Vector3(1, 0, 0),
	&"fall": Vector3(0, 1, 0),
	&"attack": Vector3(0, 0, -1),
}


class Ported:
	extends KCCCharacterBody

	func _tick(input: KCCInput, delta: float) -> void:
		velocity.x = -6.0 if input.is_action_pressed(&"use") else 0.0
		velocity.y -= 20.0 * delta
		move_and_slide()


func test_every_peer_shows_it_idle_run_and_fall_and_facing_where_it_goes() -> void:
	await _start_with(_blend_tree)
	_check_pose(&"idle")
	Input.action_press(&"move_left")
	await ticks(60)
	_check_pose(&"run")
	for model: Node3D in everywhere("Player/Model"):
		check_near(-model.global_basis.z, Vector3.LEFT, 0.01, "where it faces")
	Input.action_release(&"move_left")
	network.server.get_node("Player").teleport(Vector3.UP * 15.0)
	await ticks(60)
	_check_pose(&"fall")
	await ticks(90)
	_check_pose(&"idle")


func test_an_attack_starts_at_once_and_plays_once_on_every_peer_despite_a_replay() -> void:
	await _start_with(_blend_tree)
	var starts: Array[int] = [0, 0, 0]
	for machine: int in starts.size():
		everywhere("Player")[machine].attacked.connect(func() -> void: starts[machine] += 1)
	network.server.get_node("Player").add_external_velocity(Vector3.RIGHT * 5.0)
	await tap(&"fire")
	check_eq(
		values("Player/Model/AnimationTree", &"parameters/Attack/active"),
		[false, true, false],
		"only the owner has begun"
	)
	await ticks(30)
	_check_pose(&"attack")
	await ticks(120)
	_check_pose(&"idle")
	check(not corrections.is_empty(), "the push made the owner replay the attack's tick")
	check_eq(starts, [1, 1, 1] as Array[int], "attacks")


func test_a_state_machine_can_ask_the_model() -> void:
	await _start_with(_state_machine)
	_check_pose(&"idle")
	network.server.get_node("Player").teleport(Vector3.UP * 15.0)
	await ticks(60)
	_check_pose(&"fall")


func test_the_same_model_works_under_a_ported_character_body() -> void:
	var fill := func(machine: Node) -> void:
		Build.box(machine, Vector3(-11, 0, -5), Vector3(-10, 3, 5), "Wall")
		var player := Ported.new()
		player.input_authority = Network.FIRST_CLIENT
		_add_model(player, _blend_tree)
		Build.with_shape(player, machine, CapsuleShape3D.new(), Vector3.UP, "Player")
	await start(fill)
	_check_pose(&"idle")
	Input.action_press(&"use")
	await ticks(60)
	_check_pose(&"run")
	await ticks(100)
	_check_pose(&"idle")


func _check_pose(animation: StringName) -> void:
	for pose: Node3D in everywhere("Player/Model/Figure/Pose"):
		check_near(pose.position, POSES[animation], 0.05, "%s on %s" % [animation, pose.get_path()])


func _start_with(set_up_tree: Callable) -> void:
	var script := recipe("Animation")
	var fill := func(machine: Node) -> void:
		var player := make_player(script, "Player", Network.FIRST_CLIENT)
		_add_model(player, set_up_tree)
		machine.add_child(player)
	await start(fill)


func _add_model(player: Node, set_up_tree: Callable) -> void:
	var model := _add(player, KCCModel.new(), "Model")
	_add_figure(model)
	var tree := _add(model, AnimationTree.new(), "AnimationTree")
	tree.anim_player = ^"../Figure/AnimationPlayer"
	set_up_tree.call(tree, model)


## What an imported model has.
func _add_figure(model: KCCModel) -> void:
	var figure := _add(model, Node3D.new(), "Figure")
	_add(figure, Node3D.new(), "Pose")
	var library := AnimationLibrary.new()
	for title: StringName in POSES:
		var animation := Animation.new()
		animation.loop_mode = Animation.LOOP_NONE if title == &"attack" else Animation.LOOP_LINEAR
		animation.track_set_path(animation.add_track(Animation.TYPE_POSITION_3D), ^"Pose")
		animation.position_track_insert_key(0, 0.0, POSES[title])
		library.add_animation(title, animation)
	_add(figure, AnimationPlayer.new(), "AnimationPlayer").add_animation_library(&"", library)


## The recipe's steps in the editor.
func _blend_tree(tree: AnimationTree, model: KCCModel) -> void:
	var walk := AnimationNodeBlendSpace1D.new()
	walk.max_space = 6.0
	walk.add_blend_point(_clip(&"idle"), 0.0)
	walk.add_blend_point(_clip(&"run"), 6.0)
	var root := AnimationNodeBlendTree.new()
	root.add_node(&"Walk", walk)
	root.add_node(&"Air", AnimationNodeBlend2.new())
	root.add_node(&"Attack", AnimationNodeOneShot.new())
	for title: StringName in [&"fall", &"attack"]:
		root.add_node(title, _clip(title))
	root.connect_node(&"Air", 0, &"Walk")
	root.connect_node(&"Air", 1, &"fall")
	root.connect_node(&"Attack", 0, &"Air")
	root.connect_node(&"Attack", 1, &"attack")
	root.connect_node(&"output", 0, &"Attack")
	tree.tree_root = root
	model.tree_parameters = {
		&"parameters/Walk/blend_position": &"walk_speed",
		&"parameters/Air/blend_amount": &"air_blend",
	}
	model.facing = KCCModel.Facing.MOVEMENT


func _state_machine(tree: AnimationTree, _model: KCCModel) -> void:
	var root := AnimationNodeStateMachine.new()
	for title: StringName in [&"idle", &"fall"]:
		root.add_node(title, _clip(title))
	for step: Array in [
		["Start", "idle", ""], ["idle", "fall", "not is_grounded"], ["fall", "idle", "is_grounded"]
	]:
		var transition := AnimationNodeStateMachineTransition.new()
		transition.advance_mode = AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO
		transition.advance_expression = step[2]
		root.add_transition(step[0], step[1], transition)
	tree.tree_root = root
	tree.advance_expression_base_node = ^".."


func _clip(title: StringName) -> AnimationNodeAnimation:
	var clip := AnimationNodeAnimation.new()
	clip.animation = title
	return clip


func _add(parent: Node, child: Node, title: String) -> Node:
	child.name = title
	parent.add_child(child)
	return child
