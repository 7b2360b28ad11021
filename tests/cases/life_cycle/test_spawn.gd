extends "res://support/test_case.gd"
## Spawning, despawning, pooling and changing parents.

const Build := preload("res://support/build.gd")


class Busy:
	extends KinematicCharacterController

	func _enter_tree() -> void:
		pass

	func _ready() -> void:
		position = Vector3(3, 0, 0)
		set_process(false)
		set_physics_process(false)
		set_input_direction(Vector3.RIGHT)


func test_invoke_on_spawn_waits_for_the_tree_or_runs_at_once() -> void:
	var character := KinematicCharacterController.new()
	var calls := []
	character.invoke_on_spawn(func(node: Node) -> void: calls.append(node.is_spawned()))
	check_eq(calls, [], "before the tree")
	add_child(character)
	check_eq(calls, [true], "on entering it")
	character.invoke_on_spawn(func() -> void: calls.append("late"))
	check_eq(calls, [true, "late"], "once spawned")
	remove_child(character)
	add_child(character)
	check_eq(calls.size(), 2, "a callback runs once")


func test_a_pooled_node_comes_back_clean() -> void:
	Build.ground(self)
	var character := Build.character(self, Vector3.ZERO, {"radius": 0.4, "teleport_threshold": 2.0})
	character.invoke_on_spawn(func() -> void: character.ccd_radius_multiplier = 0.5)
	character.radius = 0.6
	character.teleport_threshold = 5.0
	character.collision_mask = 7
	character.set_input_direction(Vector3.RIGHT)
	character.jump(Vector3.UP * 5.0)
	await ticks(5)
	var tick := character.fixed_data.tick
	character.add_external_impulse(Vector3.BACK * 9.0)
	remove_child(character)
	check(not character.is_spawned(), "it has despawned")
	check_near(character.radius, 0.4, 1e-6, "a networked setting")
	check_eq(character.teleport_threshold, 2.0, "a local setting")
	check_eq(character.ccd_radius_multiplier, 0.75, "one set on spawn")
	check_eq(character.collision_mask, 1, "an inherited one")
	character.position = Vector3(9, 0, 9)
	add_child(character)
	await ticks(10)
	check_eq(character.position, Vector3(9, 0, 9), "no input, velocity or command is left")
	check_eq(character.get_history_data(tick), null, "nor history")


func test_removing_and_adding_in_one_breath_is_a_respawn() -> void:
	var character := Build.character(self)
	character.radius = 0.6
	await ticks(2)
	remove_child(character)
	add_child(character)
	check_near(character.radius, 0.35, 1e-6, "radius")


func test_reparent_is_neither_spawn_nor_despawn() -> void:
	Build.ground(self)
	var holder := Node3D.new()
	holder.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(5, 2, 1))
	add_child(holder)
	var character := Build.character(self)
	var teleports := []
	character.teleported.connect(teleports.append.bind(true))
	character.kinematic_speed = 3.0
	character.collision_mask = 5
	character.set_input_direction(Vector3.RIGHT)
	await ticks(10)
	var before := character.global_position
	character.reparent(holder)
	await ticks(10)
	check_eq(character.kinematic_speed, 3.0, "settings stay")
	check_eq(character.collision_mask, 5, "the mask too")
	check_near(character.global_position, before + Vector3(0.5, 0, 0), 1e-4, "it walks on")
	check(character.get_history_data(character.fixed_data.tick - 15) != null, "history stays")
	check_eq(teleports, [], "teleports")


func test_a_script_with_its_own_callbacks_switches_nothing_off() -> void:
	Build.ground(self)
	var character := Build.character(self, Vector3.ZERO, {"script": Busy})
	await ticks(30)
	check_near(character.position.x, 5.85, 0.05, "it walks on from where _ready put it")


func test_a_paused_character_stands_still_and_resumes() -> void:
	Build.ground(self)
	var character := Build.character(self)
	character.set_input_direction(Vector3.RIGHT)
	await ticks(10)
	get_tree().paused = true
	var before := character.position
	await ticks(10)
	await frames(1)
	check_eq(character.position, before, "paused")
	get_tree().paused = false
	await ticks(11)
	check_near(character.position.x, before.x + 1.0, 1e-4, "resumed")


func test_a_pause_leaves_a_rider_on_its_platform() -> void:
	var platform := KCCPlatform.new()
	platform.spin = Vector3(0, 2, 0)
	Build.with_box(platform, self, Vector3(-4, -1, -0.5), Vector3(4, 0, 0.5))
	await ticks(2)
	var character := Build.character(self, platform.to_global(Vector3(3, 0.5, 0)))
	await ticks(10)
	var spot := platform.to_local(character.position)
	get_tree().paused = true
	await ticks(40)
	get_tree().paused = false
	await ticks(5)
	check_near(platform.to_local(character.position), spot, 0.001, "its spot")


func test_a_character_that_blocks_its_signals_still_comes_and_goes() -> void:
	var character := KinematicCharacterController.new()
	character.set_block_signals(true)
	add_child(character)
	await ticks(5)
	check(character.position.y < 0.0, "it falls")
	character.free()
	await ticks(2)
