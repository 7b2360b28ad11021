extends "res://support/test_case.gd"
## A move that joins the batch after its script's `_tick` ends as one that runs at once does.

const Build := preload("res://support/build.gd")
const COUNT := 200


class Dasher:
	extends KinematicCharacterController

	var cooldown := 0.0
	var boosts := 0

	func _init() -> void:
		networked_properties = ["cooldown", "boosts"]

	func _tick(_input: KCCInput, delta: float) -> void:
		cooldown -= delta
		kinematic_speed = 3.0 + cooldown
		set_input_direction(Vector3.RIGHT)
		if cooldown < 0.0:
			cooldown = 0.4
			add_external_impulse(Vector3(4, 2, 0))


class Booster:
	extends KCCProcessor

	func _enter(character: KinematicCharacterController, _data: KCCData) -> void:
		character.boosts += 1
		character.add_external_velocity(Vector3.UP * 5.0)


class Bully:
	extends KinematicCharacterController

	var victim: KinematicCharacterController

	func _tick(_input: KCCInput, _delta: float) -> void:
		if is_instance_valid(victim):
			victim.free()


class Watcher:
	extends KinematicCharacterController

	var other: KinematicCharacterController
	var seen: Array[int] = [0, 0]

	func _init() -> void:
		unnetworked_properties = ["seen"]

	func _tick(_input: KCCInput, _delta: float) -> void:
		seen[0] += int(other.data.has_jumped)
		seen[1] += other.data.hits.size()


class Listener:
	extends Dasher

	var heard := 0

	func _ready() -> void:
		unnetworked_properties = ["heard"]
		set_notify_local_transform(true)

	func _notification(what: int) -> void:
		if what == NOTIFICATION_LOCAL_TRANSFORM_CHANGED:
			heard += int(fixed_data.tick > 0)


class Onlooker:
	extends KinematicCharacterController

	var crowd := []
	var moved := 0

	func _init() -> void:
		unnetworked_properties = ["moved"]

	func _tick(_input: KCCInput, _delta: float) -> void:
		for other: KinematicCharacterController in crowd:
			moved += int(other.position != other.get_history_data(data.tick - 1).target_position)


class Surveyor:
	extends KCCProcessor

	var crowd := []
	var counts := {"looks": 0, "moved": 0}

	func _init() -> void:
		unnetworked_properties = ["counts"]

	func _enter(_character: KinematicCharacterController, data: KCCData) -> void:
		counts.looks += 1
		for other: KinematicCharacterController in crowd:
			var start := other.get_history_data(data.tick - 1).target_position
			counts.moved += int(other.position != start)


func test_a_processor_finds_the_nodes_of_a_crowd_where_they_began_the_tick() -> void:
	Build.ground(self)
	var zone := Area3D.new()
	var carrier := KCCProcessorCarrier.new()
	var surveyor := Surveyor.new()
	carrier.processor = surveyor
	zone.add_child(carrier)
	Build.with_box(zone, self, Vector3(1, 0, 9), Vector3(1.1, 9, 11), "Zone")
	for i: int in 10:
		Build.character(self, Vector3(-0.2 * i, 0, 10), {"script": Dasher, "collision_layer": 2})
	for i: int in COUNT * 2:
		var walker := Build.character(self, Vector3.ZERO, {"collision_layer": 2})
		walker.set_input_direction(Vector3.LEFT)
		surveyor.crowd.append(walker)
	await ticks(60)
	check_eq(surveyor.counts, {"looks": 10, "moved": 0}, "what the processor has seen")


func test_so_does_a_script_in_another_world() -> void:
	var fall := func(_index: int) -> Node:
		return Build.character(self, Vector3.ZERO, {"collision_layer": 2})
	var crowd := range(COUNT * 2).map(fall)
	var elsewhere := SubViewport.new()
	elsewhere.own_world_3d = true
	add_child(elsewhere)
	await ticks(2)
	var onlooker := Build.character(elsewhere, Vector3.ZERO, {"script": Onlooker, "crowd": crowd})
	await ticks(20)
	check(crowd[0].position.y < 0.0 and onlooker.position.y < 0.0, "all have run")
	check_eq(onlooker.moved, 0, "nodes that it has found moved")


func test_a_script_that_hears_of_its_moves_may_read_its_data() -> void:
	Build.ground(self)
	var properties := {"script": Listener, "collision_layer": 2}
	var crowd := range(COUNT).map(
		func(_index: int) -> Node: return Build.character(self, Vector3.ZERO, properties)
	)
	await ticks(10)
	check(
		crowd.all(func(each: Listener) -> bool: return each.heard >= 9),
		"each has heard of every move"
	)


func test_a_script_sees_the_last_results_of_a_character_whose_move_is_waiting() -> void:
	Build.ground(self)
	var jumper := Build.character(self, Vector3.ZERO, {"script": Dasher})
	var watcher := Build.character(self, Vector3.BACK * 5.0, {"script": Watcher, "other": jumper})
	await ticks(30)
	jumper.jump(Vector3.UP)
	await ticks(5)
	check_eq(watcher.seen[0], 1, "jumps seen")
	check(watcher.seen[1] > 0, "it has seen the other touch the ground")


func test_batched_and_serial_moves_give_the_same_bits() -> void:
	Build.ground(self)
	var zone := Area3D.new()
	var carrier := KCCProcessorCarrier.new()
	carrier.processor = Booster.new()
	zone.add_child(carrier)
	Build.with_box(zone, self, Vector3(3, 0, -9), Vector3(4, 9, 9), "Zone")
	var properties := {"script": Dasher, "collision_layer": 2}
	var serial := Build.character(
		self, Vector3.ZERO, properties.merged({"processors": [KCCProcessor.new()]})
	)
	var batched := range(COUNT).map(
		func(_index: int) -> Node: return Build.character(self, Vector3.ZERO, properties)
	)
	await ticks(120)
	check_eq(serial.boosts, 1, "it has crossed the zone")
	for dasher: Dasher in batched:
		check_eq([dasher.position, dasher.boosts], [serial.position, 1], "position and boosts")


func test_a_script_may_free_a_character_whose_move_is_waiting() -> void:
	var victim := Build.character(self, Vector3.ZERO, {"script": Dasher})
	var bully := Build.character(self, Vector3.ONE * 5.0, {"script": Bully})
	bully.unnetworked_properties = ["victim"]
	await ticks(2)
	bully.victim = victim
	await ticks(2)
	check(not is_instance_valid(victim), "it is gone")
	check(bully.position.y < 5.0, "and the other goes on")
