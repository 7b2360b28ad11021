extends "res://support/test_case.gd"

const Build := preload("res://support/build.gd")
const Network := preload("res://support/network.gd")
const Course := preload("course.gd")
const Dasher := preload("dasher.gd")
const Updraft := preload("updraft.gd")


func test_replays_to_the_same_bits_with_the_level_gone() -> void:
	var level := Node3D.new()
	add_child(level)
	var recording := await Course.record(level)
	level.free()
	var path := OS.get_temp_dir().path_join("kcc_course_%d.kccrec" % OS.get_process_id())
	check_eq(recording.save(path), OK, "saving")
	var opened := KCCRecording.open(path)
	DirAccess.remove_absolute(path)
	check_eq(opened.get_tick_count(), Course.TICKS, "ticks in the file")
	_check_matches(opened, Build.character(self, Vector3(5, 5, 5), {radius = 1.0}))


func test_runs_the_scripts_and_their_queries_in_the_recorded_world() -> void:
	var ground := Build.ground(self)
	var character := Build.character(self, Vector3.ZERO, {script = Dasher})
	var recording := await _record(character, 120)
	ground.free()
	await ticks(2)
	_check_matches(recording, character)


func test_names_the_first_tick_and_variable_that_differ() -> void:
	Build.ground(self)
	var character: Dasher = Build.character(self, Vector3.ZERO, {script = Dasher})
	await ticks(5)
	var dashes: Array[int] = []
	character.event_emitted.connect(
		func(_name: StringName) -> void: dashes.append(character.data.tick)
	)
	var recording := await _record(character, 120)
	character.cooldown_seconds = 0.6
	var result := recording.replay(character)
	check_eq(result.matches, false, "matches")
	check_eq(result.tick, dashes[0], "the tick of the first dash")
	check_eq(result.field, "cooldown", "field")


func test_runs_the_processors_of_the_level() -> void:
	Build.ground(self)
	var area := Build.with_box(Area3D.new(), self, Vector3(2, 0, -1), Vector3(4, 2, 1), "Updraft")
	var carrier := KCCProcessorCarrier.new()
	carrier.processor = Updraft.new()
	area.add_child(carrier)
	var character := Build.character(self)
	character.set_input_direction(Vector3.RIGHT)
	var recording := await _record(character, 90)
	_check_matches(recording, character)
	area.free()
	await ticks(2)
	var result := recording.replay(Build.character(self))
	check(str(result.get("field")).begins_with("state."), "without it: " + result.message)


func test_a_replay_leaves_the_character_as_it_was() -> void:
	Build.ground(self)
	var character: Dasher = Build.character(self, Vector3.ZERO, {script = Dasher})
	var recording := await _record(character, 50)
	await ticks(20)
	character.collision_mask = 3
	var look := func() -> Array:
		var data := character.fixed_data
		return [character.transform, character.cooldown, character.collision_mask, data.tick]
	var before: Array = look.call()
	var later := KCCRecording.start(character)
	_check_matches(recording, character)
	check_eq(look.call(), before, "after the replay")
	await ticks(60)
	check(character.position.y > -0.01, "it still has the live floor")
	check_eq(later.get_tick_count(), 60, "replayed ticks are not recorded")


func test_a_corrected_client_replays_offline() -> void:
	var network := Network.new(
		func(machine: Node) -> void:
			Build.ground(machine)
			Build.character(
				machine, Vector3.ZERO, {script = Dasher, name = "Player", input_authority = 2}
			),
		9,
		0.05
	)
	add_child(network)
	var player: KinematicCharacterController = network.join().get_node("Player")
	await ticks(60)
	var corrections: Array[Vector3] = []
	player.corrected.connect(corrections.append)
	var recording := KCCRecording.start(player)
	await ticks(30)
	network.server.get_node("Player").add_external_impulse(Vector3(5, 5, 0))
	await ticks(60)
	check(not corrections.is_empty(), "the push was a correction")
	check(recording.get_tick_count() > 80, "ticks were recorded")
	_check_matches(recording, Build.character(self, Vector3.ZERO, {script = Dasher}))

	var proxy: KinematicCharacterController = network.join().get_node("Player")
	await ticks(30)
	check_eq(KCCRecording.start(proxy), null, "a proxy's recording")
	expect_error("a proxy runs no ticks")


func test_outlives_its_character() -> void:
	var character := Build.character(self)
	var recording := KCCRecording.start(character)
	await ticks(10)
	character.free()
	await ticks(10)
	check_eq(recording.get_tick_count(), 10, "ticks")
	_check_matches(recording, Build.character(self))


func test_refuses_a_character_that_cannot_replay() -> void:
	check_eq(KCCRecording.start(null), null, "recording nothing")
	expect_error("must be a character")
	var recording := await _record(Build.character(self), 2)
	var outside := KinematicCharacterController.new()
	check_eq(recording.replay(outside).matches, false, "outside the tree")
	expect_error("in the tree")
	outside.free()


func _record(character: KinematicCharacterController, count: int) -> KCCRecording:
	var recording := KCCRecording.start(character)
	await ticks(count)
	recording.stop()
	return recording


func _check_matches(recording: KCCRecording, character: KinematicCharacterController) -> void:
	var result := recording.replay(character)
	check(result.matches, result.message)
