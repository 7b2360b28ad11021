extends "res://support/test_case.gd"
## Handlers may call back into the node, or get rid of it or of others.

const Build := preload("res://support/build.gd")


func falling(at := Vector3(0, 0.05, 0)) -> KinematicCharacterController:
	if not has_node("Ground"):
		Build.ground(self)
	return Build.character(self, at)


func test_a_handler_may_use_the_whole_api() -> void:
	var character := falling()
	var seen := []
	var handler := func() -> void:
		character.radius = 0.4
		character.is_trigger = true
		character.jump(Vector3.UP * 3.0)
		character.position += Vector3.RIGHT
		character.invoke_on_spawn(func() -> void: seen.append(character.data.is_grounded))
		seen.append(character.height_fits(2.0))
		seen.append(character.snapshot.size() > 0)
	character.landed.connect(handler, CONNECT_ONE_SHOT)
	await ticks(10)
	check_eq(seen, [true, true, true], "what the handler saw")
	check(character.position.x == 1.0 and character.position.y > 0.1, "what it did")


func test_a_handler_may_free_other_characters() -> void:
	var characters: Array[Node] = []
	for i: int in 6:
		characters.append(falling(Vector3(i * 2.0, 0.05, 0)))
	var landings := []
	var handler := func(index: int) -> void:
		landings.append(index)
		characters[index ^ 1].free()
	for i: int in 6:
		characters[i].landed.connect(handler.bind(i))
	await ticks(10)
	check_eq(landings.size(), 3, "one of each pair is heard from")


func test_a_handler_may_remove_or_free_its_own_character() -> void:
	var removed := falling()
	var freed := falling(Vector3(3, 0.05, 0))
	var replaced := falling(Vector3(6, 0.05, 0))
	var data := freed.fixed_data
	removed.landed.connect(remove_child.bind(removed))
	freed.landed.connect(freed.queue_free)
	replaced.landed.connect(func() -> void: falling(Vector3(9, 1, 0)).name = "Heir")
	await ticks(40)
	check(not removed.is_spawned() and not is_instance_valid(freed), "both are gone")
	check(get_node("Heir").fixed_data.is_grounded, "one spawned by a handler runs")
	check_eq(data.hits.size(), 0, "data outlives its node")
	data.gravity = Vector3.INF
	expect_error("gravity")
	removed.free()


func test_a_spawn_callback_may_change_the_node() -> void:
	var character := KinematicCharacterController.new()
	var callback := func(node: KinematicCharacterController) -> void:
		node.is_trigger = true
		node.position = Vector3(1, 2, 3)
		node.gravity = Vector3.ZERO
		node.add_child(Node3D.new())
	character.invoke_on_spawn(callback)
	add_child(character)
	await ticks(2)
	check_eq(character.fixed_data.target_position, Vector3(1, 2, 3), "position")
