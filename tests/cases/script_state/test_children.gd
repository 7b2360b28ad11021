extends "fixtures/state_case.gd"
## Children's variables: networking them, and the warning about those that are forgotten.


class Faller:
	extends KCCCharacterBody
	var falls := 0

	func _tick(_input: KCCInput, _delta: float) -> void:
		falls += 1
		velocity.y -= 1.0
		max_slides += 1
		move_and_slide()


func _slide(it: Packer, input: KCCInput) -> void:
	var slide := it.state()
	slide.timer = 0.8 if input.is_just_pressed(&"use") else maxf(slide.timer - 1.0 / 60.0, 0.0)
	slide.rotation.x = slide.timer
	it.kinematic_speed = 4.0 + 8.0 * slide.timer


func _touch(it: Packer, _input: KCCInput) -> void:
	for state: Packer.StateNode in it.get_node("States").get_children():
		state.timer += 1.0
		state.position.x += 1.0


func test_a_timer_in_a_state_node_costs_one_correction_for_each_push() -> void:
	await play(["States/Slide:timer", "States/Slide:rotation:x"], _slide)
	on_owner.set_input_direction(Vector3.FORWARD)
	for slide: int in 5:
		await press(15)
		on_server.add_external_velocity(Vector3.RIGHT)
		await ticks(15)
		check(on_proxy.state().timer > 0.3, "the proxy's timer runs")
		check_near(on_proxy.state().rotation.x, on_proxy.state().timer, 0.001, "and its rotation")
		await ticks(60)
	check_eq(corrections.size(), 5, "corrections")


func test_a_child_may_come_later_and_be_freed() -> void:
	await play(["States/Late:timer", "States/Late:marks"])
	on_server.add_state("Late").timer = 2.0
	on_server.state("Late").marks.append(4)
	await ticks(30)
	on_owner.add_state("Late")
	on_proxy.add_state("Late")
	await ticks(2)
	for copy: Packer in copies():
		check_eq([copy.state("Late").timer, copy.state("Late").marks], [2.0, [4]], "its state")
		copy.state("Late").free()
	await ticks(5)
	for copy: Packer in copies():
		copy.add_state("Late")
	on_server.state("Late").timer = 3.0
	await ticks(30)
	check_eq([on_proxy.state("Late").timer, on_proxy.state("Late").marks], [3.0, []], "a new one")


func test_a_wrong_entry_is_one_error_that_names_it() -> void:
	var mistakes := {
		"States/Slide:tmier": "that node has no such property",
		"States/Slide:rotation:q": "that node has no such property",
		"States/Slide:multiplayer": "its type is Object",
		"../Ground:position": "its path must lead to a node below",
		".:position": "its path must lead to a node below",
		"count @secret": "@secret is no mark",
	}
	for mistake: String in mistakes:
		add_puppet(self, Vector3.ZERO, {"script": Packer, "networked_properties": [mistake]})
		await ticks(3)
		expect_error('"%s", but %s' % [mistake, mistakes[mistake]])


func test_a_crowd_is_warned_once_of_a_forgotten_variable() -> void:
	for index: int in 5:
		add_puppet(self, Vector3.RIGHT * index * 2, {"script": Packer, "on_tick": _touch})
	await ticks(5)
	expect_warning('_tick changed "States/Slide:timer"')


func test_a_child_that_comes_later_is_watched() -> void:
	var names := ["States/Slide:timer"]
	var packer: Packer = await stand(
		{"script": Packer, "on_tick": _touch, "networked_properties": names}
	)
	packer.add_state("Late")
	await ticks(40)
	expect_warning('_tick changed "States/Late:timer"')


func test_a_whole_branch_may_be_exempt_and_the_addon_s_scripts_are() -> void:
	var animate := func(it: Packer, input: KCCInput) -> void:
		_touch(it, input)
		it.get_node("Lobby").port += 1
	var packer := Packer.new()
	var lobby: Node = preload("res://addons/kcc/lobby/lobby.gd").new()
	lobby.name = "Lobby"
	packer.add_child(lobby)
	packer.unnetworked_properties = ["States"]
	packer.on_tick = animate
	add_child(packer)
	await ticks(5)
	check_eq(packer.state().timer, 5.0, "it ran without a warning")


func test_a_change_deep_in_a_collection_is_noticed() -> void:
	var change := func(it: Packer, _input: KCCInput) -> void: it.anything[90].hits[0] += 1
	var rows := range(90) + [{"hits": [0]}] + range(5000)
	await stand({"script": Packer, "anything": rows, "on_tick": change})
	expect_warning('_tick changed "anything"')


func test_the_variables_of_a_character_body_are_neither_listed_nor_watched() -> void:
	var body := Faller.new()
	body.networked_properties = ["velocity", "floor_snap_length @owner_only", "falls"]
	add_child(body)
	await ticks(5)
	var values := ["velocity", "floor_snap_length", "falls"].map(body.data.get_networked_property)
	check_eq(values, [null, null, 5], "what the state keeps for the script")
	check(not "Networked Properties" in str(body._get_kcc_warnings()), "configuration warnings")
