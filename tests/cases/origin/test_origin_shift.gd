extends "res://support/test_case.gd"
## Shifting the whole level changes nothing in it. Each test plays one scene in two worlds, shifts
## one of them, and compares the characters in every tick and drawn frame.

const Build := preload("res://support/build.gd")
const Scene := preload("res://cases/origin/scene.gd")

const SHIFT := Vector3(-1000.0, 0.0, 0.0)
const OFFSETS: Array[Vector3] = [
	SHIFT, Vector3(0.0, 300.3, 0.0), Vector3(2.0, -1.0, 0.5), Vector3(700.7, -41.1, -512.9)
]
const TOLERANCE := 0.005


func test_a_walker_and_a_passenger_go_on_as_before() -> void:
	for offset: Vector3 in OFFSETS + [Vector3(0.1, -0.2, 0.0)]:
		await _compare({"offset": offset})


func test_a_shift_may_come_in_a_drawn_frame() -> void:
	for offset: Vector3 in OFFSETS:
		await _compare({"offset": offset, "when": Scene.When.PROCESS})


func test_a_shift_may_come_between_frames() -> void:
	await _compare({"when": Scene.When.DEFERRED})


func test_a_common_parent_may_be_moved() -> void:
	for when: Scene.When in [Scene.When.PHYSICS, Scene.When.PROCESS]:
		for offset: Vector3 in OFFSETS:
			await _compare({"offset": offset, "when": when, "how": Scene.How.PARENT})


func test_every_node_may_be_moved_by_itself() -> void:
	for when: Scene.When in [Scene.When.PHYSICS, Scene.When.PROCESS]:
		for offset: Vector3 in OFFSETS:
			await _compare({"offset": offset, "when": when, "how": Scene.How.EACH})


func test_characters_may_be_moved_by_teleport() -> void:
	for when: Scene.When in [Scene.When.PHYSICS, Scene.When.PROCESS]:
		await _compare({"when": when, "how": Scene.How.TELEPORT})


func test_the_level_may_be_one_tile_or_thousands() -> void:
	for side: int in [1, 50]:
		await _compare({"tiles_a_side": side})


func test_shifts_may_be_repeated() -> void:
	await _compare({"offset": Vector3(64.1, 0.0, -32.0), "shift_ticks": range(20, 70, 5)})
	await _compare({"offset": Vector3(-0.06, 0.0, 0.0), "shift_ticks": range(20, 70)})


func test_a_jump_goes_on() -> void:
	for offset: Vector3 in OFFSETS:
		await _compare({"offset": offset, "jump_tick": 30})


func test_a_turn_in_the_same_frame_is_kept() -> void:
	for how: Scene.How in [Scene.How.LEVEL, Scene.How.PARENT]:
		await _compare({"how": how, "turns": true})


func test_a_teleport_in_the_same_frame_reaches_its_place() -> void:
	for how: Scene.How in [Scene.How.LEVEL, Scene.How.PARENT]:
		for order: Scene.Teleport in [Scene.Teleport.BEFORE, Scene.Teleport.AFTER]:
			await _compare({"how": how, "teleport": order})


func test_a_ship_may_be_synced_to_physics() -> void:
	await _compare({"how": Scene.How.EACH, "syncs_ship": true, "compares_drawn": false})


func test_a_level_may_have_nothing_but_movers() -> void:
	await _compare({"tiles_a_side": 0})


func test_a_terrain_may_be_made_on_the_physics_server() -> void:
	for when: Scene.When in [Scene.When.PHYSICS, Scene.When.PROCESS]:
		await _compare({"tiles_a_side": 0, "has_terrain": true, "when": when})


func test_a_character_body_may_shift_the_level_in_its_own_tick() -> void:
	for how: Scene.How in [Scene.How.LEVEL, Scene.How.PARENT, Scene.How.EACH]:
		await _compare({"how": how, "when": Scene.When.TICK})


func test_a_character_that_is_left_behind_stays_where_it_is() -> void:
	var ground := Build.ground(self)
	var character := Build.character(self)
	await ticks(10)
	ground.position += SHIFT
	await ticks(10)
	check_near(character.position.x, 0.0, 1e-6, "it has not gone along")
	check(character.position.y < -0.1, "it falls")


func test_a_platform_that_is_left_behind_keeps_its_rider() -> void:
	var wall := Build.box(self, Vector3(10, 0, 0), Vector3(11, 1, 1))
	var raft := AnimatableBody3D.new()
	raft.sync_to_physics = false
	Build.with_box(raft, self, Vector3(-2, -1, -2), Vector3(2, 0, 2))
	var rider := Build.character(self)
	await ticks(10)
	for tick: int in 20:
		raft.position.z += 0.1
		wall.position.x += 2.0 if tick == 10 else 0.0
		await ticks(1)
	check_near(rider.position, Vector3(0, 0, 2), TOLERANCE, "the rider's place")


func test_a_level_that_slides_is_a_platform() -> void:
	var ground := Build.ground(self)
	var rider := Build.character(ground, Vector3(0, 0.5, 0))
	await ticks(10)
	for tick: int in 20:
		ground.position.x += 0.1
		await ticks(1)
	check_near(rider.fixed_data.real_velocity, Vector3(6, 0, 0), 0.01, "it is carried")


func test_a_recording_replays_across_a_shift() -> void:
	var scene := Scene.new({"offset": SHIFT})
	add_child(scene)
	await ticks(10)
	var recording := KCCRecording.start(scene.characters[1])
	await ticks(60)
	recording.stop()
	check_eq(scene.origin, SHIFT, "the shift")
	var result := recording.replay(scene.characters[1])
	check(result.matches, result.message)


func _compare(options: Dictionary) -> void:
	time_limit = 120.0
	var shifted := Scene.new({"offset": SHIFT}.merged(options, true))
	var twin := Scene.new(options.merged({"offset": Vector3.ZERO}, true))
	add_child(shifted)
	add_child(twin)
	await ticks(90)
	check(shifted.origin != Vector3.ZERO, "the level was shifted with %s" % options)
	for note: String in shifted.signals + twin.signals:
		var counts := [shifted.signals.count(note), twin.signals.count(note)]
		if not check_eq(counts[0], counts[1], 'the count of "%s" with %s' % [note, options]):
			break
	for title: String in twin.samples:
		var worst := 0.0
		for index: int in twin.samples[title].size():
			var sample: Vector4 = twin.samples[title][index]
			worst = maxf(worst, sample.distance_to(shifted.samples[title][index]))
		if options.get("compares_drawn", true) or not title.begins_with("drawn"):
			check_near(worst, 0.0, TOLERANCE, "the error of %s with %s" % [title, options])
	shifted.free()
	twin.free()
