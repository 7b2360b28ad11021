extends "res://support/test_case.gd"
## Files that release 0.1.0 saved. Users keep theirs, so these are never saved again, not even by
## the editor. `make.gd` shows what they hold.

const RampingSpeed := preload("ramping_speed.gd")
const Values := preload("values.gd")
const Walker := preload("walker.gd")

const FOLDER := "res://cases/released/"
## Where the walker began some of the recorded ticks, whether it was on the ground, and why.
const MILESTONES := {
	30: [Vector3(2.90791, 1.2499996, 0), false, "near the top of the jump"],
	80: [Vector3(7.95389, 0.75, 0), true, "at the top of the stairs"],
	120: [Vector3(12.01997, 0, 0), true, "through the ignored wall"],
	150: [Vector3(14.86787, 0, 0), true, "beyond the mud"],
	180: [Vector3(18.386667, 0, 0), true, "sped up by the modifier"],
	200: [Vector3(20.907923, 0, 0), true, "after the dash"],
	220: [Vector3(23.21748, 0, 0.9364919), true, "pushed aside"],
	230: [Vector3(3.243137, 2.9571896, 20), false, "teleported"],
	299: [Vector3(1.2647032, 2.2977731, 19.642466), true, "carried by the platform"],
}

var _level: Node = load(FOLDER + "level.tscn").instantiate()


func _exit_tree() -> void:
	_level.queue_free()


func test_the_character_keeps_every_property() -> void:
	var character: Walker = _level.get_node("Configured")
	_check_values(character, Values.CHARACTER)
	await _enter_tree_as_recorded()
	_check_values(character, Values.CHARACTER)
	check_eq(character.position, Vector3(-8, 1, 4), "position")
	check_eq(character.dash_speed, 9.5, "the script's export")
	check_eq(character.processors.size(), 2, "processors")
	_check_processor(character.processors[0], 0.125, 5)
	_check_processor(character.processors[1], 0.5, 7)
	check_eq(character.processors[0].resource_path, FOLDER + "haste.tres", "the processor's file")


func test_the_saved_numbers_keep_their_meaning() -> void:
	var saved: KinematicCharacterController = _level.get_node("Configured")
	check_eq(saved.shape, saved.SHAPE_NONE, "shape")
	check_eq(saved.features, saved.FEATURE_CCD | saved.FEATURE_PREDICTION_CORRECTION, "features")
	check_eq(saved.ccd_mode, saved.CCD_SPECULATIVE, "ccd_mode")
	check_eq(saved.input_authority_behavior, saved.PREDICT_RENDER, "input_authority_behavior")
	check_eq(saved.state_authority_behavior, saved.PREDICT_RENDER, "state_authority_behavior")
	check_eq(saved.proxy_interpolation_mode, saved.PROXY_TRANSFORM, "proxy_interpolation_mode")
	var built_in := saved.BUILT_IN_ENVIRONMENT | saved.BUILT_IN_STEP_UP | saved.BUILT_IN_PLATFORMS
	check_eq(saved.built_in_processors, built_in, "built_in_processors")


func test_the_zone_keeps_its_processor() -> void:
	var carrier: KCCProcessorCarrier = _level.get_node("Mud/Carrier")
	check_eq(carrier.processor.resource_path, FOLDER + "mud.tres", "the processor's file")
	_check_processor(carrier.processor, -0.0625, -3)


func test_the_platform_keeps_every_property() -> void:
	var platform: KCCPlatform = _level.get_node("Platform")
	_check_values(platform, Values.PLATFORM)
	check_eq(platform.path, _level.get_node("Path"), "path")
	check_eq(platform.animation_player, _level.get_node("Animator"), "animation_player")


func test_the_recording_replays_to_the_same_bits() -> void:
	await _enter_tree_as_recorded()
	var walker: Walker = _level.get_node("Walker")
	var mud: RampingSpeed = load(FOLDER + "mud.tres")
	var haste: RampingSpeed = load(FOLDER + "haste.tres")
	walker.trace.clear()
	mud.calls = 0
	haste.calls = 0
	check_eq(_replay().message, "All 300 ticks match.", "the verdict")
	if not check_eq(walker.trace.size(), 300, "ticks that the script ran"):
		return
	for tick: int in MILESTONES:
		var milestone: Array = MILESTONES[tick]
		check_near(walker.trace[tick].at, milestone[0], 1e-5, milestone[2])
		check_eq(walker.trace[tick].is_grounded, milestone[1], "on the ground, " + milestone[2])
	check_eq(walker.trace[0].variables, [99.5, 0, false], "the first networked properties")
	check_eq(walker.trace[-1].variables, [24.75, 1, true], "the last networked properties")
	check_eq(mud.calls, 20, "ticks in the mud")
	check_eq(haste.calls, 20, "ticks with the modifier")


func test_the_replay_notices_a_zone_that_acts_differently() -> void:
	await _enter_tree_as_recorded()
	var mud: RampingSpeed = load(FOLDER + "mud.tres")
	var saved := mud.change_per_tick
	mud.change_per_tick = saved - 0.001
	var result := _replay()
	mud.change_per_tick = saved
	check_eq(result.matches, false, result.message)
	var last_tick: Dictionary = _level.get_node("Walker").trace[-1]
	check_near(last_tick.at.x, 12.7, 0.15, "the replay stops at the edge of the mud")


# A recording finds bodies by their paths, so the level goes directly under the root.
func _enter_tree_as_recorded() -> void:
	get_tree().root.add_child(_level)
	await ticks(2)


func _replay() -> Dictionary:
	return KCCRecording.open(FOLDER + "walk.kccrec").replay(_level.get_node("Walker"))


func _check_values(object: Object, values: Dictionary) -> void:
	for property: String in values:
		var value: Variant = object.get(property)
		check_eq(Array(value) if value is PackedStringArray else value, values[property], property)


func _check_processor(processor: KCCProcessor, change_per_tick: float, priority: int) -> void:
	var values := {
		"change_per_tick": change_per_tick,
		"priority": priority,
		"networked_properties": ["ticks_active"],
		"unnetworked_properties": ["calls"],
	}
	_check_values(processor, values)
