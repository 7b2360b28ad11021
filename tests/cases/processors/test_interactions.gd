extends "res://cases/processors/fixtures/gameplay_case.gd"
## Collisions, modifiers, ignores, hits and the collision filter, on one machine.

const Haste := preload("res://cases/processors/fixtures/haste.gd")


class Ghost:
	extends KinematicCharacterController

	func _collides_with(collider: Object) -> bool:
		return not collider.is_in_group(&"curtains")


func test_a_collision_enters_stays_and_exits() -> void:
	var probe := Probe.new()
	var area := zone(self, 1, 2, probe)
	var colliders := {}
	for hook: String in ["enter", "begin_move", "stay", "interpolate", "exit"]:
		probe.actions[hook] = func(_it: Puppet, _data: KCCData) -> void:
			colliders[hook] = probe.get_collider()
	var puppet := await stand()
	puppet.set_input_direction(Vector3.RIGHT)
	await ticks(15)
	check_eq(puppet.data.collisions, [area], "collisions inside")
	await ticks(20)
	check_eq(puppet.data.collisions, [], "collisions beyond")
	check_eq(probe.calls.slice(0, 3), ["can_enter", "enter", "begin_move"], "first calls")
	check_eq(probe.calls.slice(-3), ["end_move", "can_exit", "exit"], "last calls")
	check_eq(probe.calls.count("stay"), probe.calls.count("end_move") - 1, "stays")
	check_eq(colliders.values(), [area, area, area, area, area], "get_collider in each hook")
	check_eq(probe.get_collider(), null, "and outside them")
	probe.actions.clear()


func test_a_solid_body_and_a_csg_shape_carry_processors_too() -> void:
	var wall := Build.box(self, Vector3(2, 0, -2), Vector3(3, 3, 2))
	var slab := CSGBox3D.new()
	slab.use_collision = true
	slab.size = Vector3(10, 0.2, 10)
	add_child(slab)
	var puppet := await stand()
	carry(wall, Probe.new())
	carry(slab, Probe.new())
	puppet.set_input_direction(Vector3.RIGHT)
	await ticks(40)
	check(wall in puppet.data.collisions and slab in puppet.data.collisions, "both are met")


func test_a_zone_that_appears_round_a_resting_character_is_entered() -> void:
	await stand()
	await ticks(20)
	var probe := Probe.new()
	zone(self, -1, 1, probe)
	await ticks(2)
	check_eq(probe.visits(), ["enter"], "visits")


func test_a_fast_character_does_not_skip_a_thin_zone() -> void:
	var probe := Probe.new()
	zone(self, 3, 3.01, probe)
	var puppet := await stand()
	puppet.add_external_delta(Vector3.RIGHT * 6.0)
	await ticks(3)
	check_eq(probe.visits(), ["enter", "exit"], "visits")


func test_entering_and_exiting_can_be_put_off_by_a_networked_timer() -> void:
	var probe := Probe.new()
	var wait := func(_it: Puppet, _data: KCCData) -> bool:
		probe.count += 1
		return probe.count % 10 == 0
	probe.actions = {"can_enter": wait, "can_exit": wait}
	zone(self, 4, 6, probe)
	var puppet := await stand({"sync_test": true})
	for visit: int in 2:
		probe.calls.clear()
		puppet.teleport(Vector3.RIGHT * 5.0)
		await ticks(9)
		check("begin_move" not in probe.calls and probe.visits().is_empty(), "not yet entered")
		await ticks(1)
		check_eq(probe.visits(), ["enter"], "entered at the tenth asking")
		puppet.teleport(Vector3.ZERO)
		await ticks(12)
		check_eq(probe.calls.count("begin_move"), 10, "the stages go on until it exits")
		check_eq(probe.visits(), ["enter", "exit"], "exited")
		check_eq(probe.get_networked_property(puppet, "count"), 0, "the state starts afresh")
	probe.actions.clear()


func test_a_collider_that_goes_in_mid_interaction_exits_cleanly() -> void:
	var puppet := await stand()
	var left := []
	puppet.collision_exited.connect(left.append)
	for way: String in ["free", "queue_free", "remove"]:
		var probe := Probe.new(
			{"can_exit": func(_it: Puppet, _data: KCCData) -> bool: return false}
		)
		var area := zone(self, -1, 1, probe)
		await ticks(3)
		if way == "remove":
			remove_child(area)
		else:
			area.call(way)
		await ticks(3)
		check_eq(probe.visits(), ["enter", "exit"], way)
		check_eq(puppet.data.collisions, [], way + ": collisions")
		if way == "remove":
			check_eq(left, [null, null, area], "collision_exited")
			area.free()


func test_a_carrier_that_loses_or_swaps_its_processor_exits_the_old_one() -> void:
	await stand()
	var probes := [Probe.new(), Probe.new()]
	var carrier: KCCProcessorCarrier = zone(self, -1, 1, probes[0]).get_child(-1)
	await ticks(3)
	carrier.processor = probes[1]
	await ticks(3)
	check_eq(probes[0].visits(), ["enter", "exit"], "the old processor")
	check_eq(probes[1].visits(), ["enter"], "the new one")
	carrier.free()
	await ticks(3)
	check_eq(probes[1].visits(), ["enter", "exit"], "after its carrier has gone")


func test_a_misplaced_or_second_carrier_is_an_error() -> void:
	carry(self, Probe.new())
	expect_error("child of an area")
	var probe := Probe.new()
	carry(zone(self, -1, 1, probe), Probe.new()).free()
	expect_error("one processor")
	await stand()
	check_eq(probe.visits(), ["enter"], "the first still works")


func test_a_modifier_enters_before_its_first_stage_and_exits_after_its_last() -> void:
	var puppet := await stand()
	var probe := Probe.new()
	puppet.add_modifier(probe)
	puppet.add_modifier(probe)
	await ticks(3)
	check(puppet.has_modifier(probe) and puppet.data.modifiers == [probe], "it is listed once")
	puppet.remove_modifier(probe)
	await ticks(3)
	check_eq(probe.calls.slice(0, 2), ["enter", "begin_move"], "first calls")
	check_eq(probe.calls.slice(-3), ["end_move", "stay", "exit"], "last calls")
	check_eq(puppet.data.modifiers, [], "modifiers")


func test_a_pick_up_gives_a_modifier_that_removes_itself() -> void:
	var give := func(it: Puppet, _data: KCCData) -> void: it.add_modifier(Haste.new())
	zone(self, 1, 2, Probe.new({"enter": give}))
	var puppet := await stand({"sync_test": true})
	puppet.set_input_direction(Vector3.RIGHT)
	await ticks(100)
	check_near(puppet.data.real_velocity.x, 12.0, 0.01, "with the modifier")
	await ticks(50)
	check_near(puppet.data.real_velocity.x, 6.0, 0.01, "after it")
	check_eq(puppet.data.modifiers, [], "modifiers")


func test_a_modifier_that_is_removed_from_stay_exits() -> void:
	var probe := Probe.new()
	probe.actions.stay = func(it: Puppet, _data: KCCData) -> void: it.remove_modifier(probe)
	var puppet := await stand()
	puppet.add_modifier(probe)
	await ticks(5)
	check_eq(probe.visits(), ["enter", "exit"], "visits")
	probe.actions.clear()


func test_an_ignored_collider_is_passed_through_and_starts_nothing() -> void:
	var probe := Probe.new()
	var wall := Build.box(self, Vector3(1, 0, -2), Vector3(2, 3, 2))
	carry(wall, probe)
	var puppet := await stand()
	puppet.set_ignore_collider(wall)
	puppet.set_input_direction(Vector3.RIGHT)
	await ticks(40)
	check(puppet.position.x > 3.0 and probe.calls.is_empty(), "through the wall")
	check_eq(puppet.data.ignores, [wall], "ignores")
	puppet.set_ignore_collider(wall, false)
	puppet.set_input_direction(Vector3.LEFT)
	await ticks(40)
	check_near(puppet.position.x, 2.35, 0.01, "stopped by it again")


func test_hits_are_all_that_is_within_the_extent() -> void:
	var near := Build.box(self, Vector3(0.38, 0, -1), Vector3(1, 2, 1))
	var far := Build.box(self, Vector3(-1, 0, -1), Vector3(-0.4, 2, 1))
	var area := Build.with_box(Area3D.new(), self, Vector3(-1, 1, -1), Vector3(1, 2, 1))
	var puppet := await stand()
	var entered := []
	puppet.collision_entered.connect(entered.append)
	check_eq(puppet.data.hits.size(), 3, "hits")
	for collider: Node in [near, area, $Ground]:
		check(collider in puppet.data.hits, "%s is a hit" % collider)
	puppet.extent = 0.06
	await ticks(3)
	check_eq(entered, [far], "collision_entered with a greater extent")


func test_a_script_filters_collisions() -> void:
	Build.ground(self)
	Build.box(self, Vector3(1, 0, -2), Vector3(2, 3, 2)).add_to_group(&"curtains")
	Build.box(self, Vector3(3, 0, -2), Vector3(4, 3, 2))
	var ghost := add_puppet(self, Vector3.ZERO, {"script": Ghost})
	ghost.set_input_direction(Vector3.RIGHT)
	await ticks(60)
	check_near(ghost.position, Vector3(2.65, 0, 0), 0.01, "through the curtain, up to the wall")


func test_too_many_interactions_warn_once_and_still_work() -> void:
	var puppet := await stand({"networked_interactions": 1})
	var probes := [Probe.new(), Probe.new(), Probe.new()]
	for index: int in probes.size():
		zone(self, -1, 1, probes[index], "Zone%d" % index)
		await ticks(3)
		check_eq(probes[index].visits(), ["enter"], "visits")
	expect_warning("Zone1 is left out")
	check_eq(puppet.data.collisions.size(), 3, "collisions")
