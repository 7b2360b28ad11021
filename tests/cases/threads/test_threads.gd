extends "res://support/test_case.gd"
## A call from another thread works, or is refused with an error.

const Build := preload("res://support/build.gd")


class Bot:
	extends KinematicCharacterController

	var hits := 0

	func _physics_process(_delta: float) -> void:
		set_input_direction(Vector3.RIGHT)
		hits += int(not cast_ray(position + Vector3.UP, position + Vector3.DOWN).is_empty())


class Waiter:
	extends KinematicCharacterController

	func _tick(_input: KCCInput, _delta: float) -> void:
		var thread := Thread.new()
		thread.start(set_input_direction.bind(Vector3.RIGHT))
		thread.wait_to_finish()


## The least distance walked, and the fewest ray hits.
func walk(group: ProcessThreadGroup) -> Vector2:
	var bots: Array[Bot] = []
	for lane: int in 16:
		var squad := Node3D.new()
		squad.process_thread_group = group
		add_child(squad)
		bots.append(Build.character(squad, Vector3(0, 0, lane * 2.0), {"script": Bot}))
	await ticks(120)
	var least := Vector2.INF
	for bot: Bot in bots:
		least = least.min(Vector2(bot.fixed_data.target_position.x, bot.hits))
		bot.get_parent().free()
	return least


func on_thread(work: Callable) -> Variant:
	var thread := Thread.new()
	thread.start(work)
	while thread.is_alive():
		await ticks(1)
	return thread.wait_to_finish()


func test_bots_in_sub_thread_groups_walk_and_see_as_on_the_main_thread() -> void:
	Build.ground(self)
	var main := await walk(PROCESS_THREAD_GROUP_MAIN_THREAD)
	check(main.x > 5.0 and main.y == 120, "on the main thread: %s" % main)
	check_eq(await walk(PROCESS_THREAD_GROUP_SUB_THREAD), main, "on sub-threads")


func test_a_thread_commands_reads_and_queries_while_the_game_ticks() -> void:
	Build.ground(self)
	var character := Build.character(self)
	await ticks(2)
	var work := func() -> int:
		var answers := 0
		while character.fixed_data.target_position.x < 10.0:
			character.kinematic_speed = 9.0
			character.set_input_direction(Vector3.RIGHT)
			var ray := character.cast_ray_as_seen(Vector3(0, 1, 5), Vector3(0, -1, 5))
			var is_right := ray.has("collider") and character.get_network_stats().has("round_trip")
			answers += 1 if is_right else -1_000_000
			OS.delay_usec(20)
		return answers
	check(await on_thread(work) > 0, "every answer was right")
	check_near(character.fixed_data.real_velocity.x, 9.0, 0.01, "the speed")


func test_what_runs_scripts_is_refused() -> void:
	var character := Build.character(self, Vector3.ZERO, {"name": "Hero", "manual_update": true})
	var thread := Thread.new()
	thread.start(character.manual_fixed_update)
	thread.wait_to_finish()
	expect_error("Hero: manual_fixed_update can only be used on the main thread")


func test_a_hook_that_waits_for_a_thread_gets_one_error_and_no_freeze() -> void:
	var character := Build.character(self, Vector3.ZERO, {"name": "Hero", "script": Waiter})
	await ticks(200)
	expect_error("Hero: a call from another thread was refused")
	check(character.position.y < -50.0, "it goes on ticking")


func test_a_thread_makes_a_character_while_a_hook_waits_for_it() -> void:
	var character := Build.character(self)
	var made: Array[KinematicCharacterController] = []
	var make := func() -> void:
		made.append(KinematicCharacterController.new())
		made[0].radius = 0.5
	var wait_for_it := func() -> void:
		var thread := Thread.new()
		thread.start(make)
		thread.wait_to_finish()
	character.teleported.connect(wait_for_it)
	character.teleport(Vector3.ONE)
	await ticks(2)
	check_eq(made[0].radius, 0.5, "the radius")
	made[0].free()
