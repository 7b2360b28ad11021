extends "mirror_case.gd"
## What a character passes through.


func test_layers_and_mask() -> void:
	Build.ground(self)
	wall_at(2.0).collision_layer = 2
	wall_at(4.0).collision_layer = 1 << 31
	spawn()
	character.collision_mask = 1 | 1 << 31
	await check_stopped_at(4.0, "the wall that is in its mask")


func test_one_disabled_shape_of_two() -> void:
	Build.ground(self)
	var body := wall_at(2.0)
	var second: CollisionShape3D = body.get_child(0).duplicate()
	second.position.x = 2.0
	body.add_child(second)
	body.get_child(0).disabled = true
	spawn()
	await check_stopped_at(4.0, "the enabled one")


func test_exceptions_from_either_side() -> void:
	Build.ground(self)
	spawn()
	var first: PhysicsBody3D = wall_at(1.0)
	var second: PhysicsBody3D = wall_at(2.5)
	wall_at(4.0)
	character.add_collision_exception_with(first)
	second.add_collision_exception_with(character)
	await check_stopped_at(4.0, "the wall with no exception")
	character.teleport(Vector3.ZERO)
	first.free()
	second.remove_collision_exception_with(character)
	await check_stopped_at(2.5, "once an exception is removed")


func test_own_child_colliders_are_ignored_by_their_character_alone() -> void:
	Build.ground(self)
	spawn()
	var hand := Node3D.new()
	character.add_child(hand)
	var shield := Build.box(hand, Vector3(0.2, 0, -1), Vector3(0.8, 2, 1))
	Build.with_box(Area3D.new(), character, -Vector3.ONE, Vector3.ONE)
	await check_passes(4.0, "it carries its shield along")
	check_eq(character.fixed_data.hits.size(), 1, "hits beside the ground")
	var other := Build.character(self, Vector3(20, 0, 0))
	check_eq(
		other.cast_ray(Vector3(19, 1, 0), Vector3.UP).get("collider"), shield, "another sees it"
	)
	shield.reparent(self)
	shield.position = Vector3(9.3, 1, 0)
	await check_stopped_at(9.0, "once it has put it down")


func test_disabled_process_mode_follows_the_disable_mode() -> void:
	Build.ground(self)
	var removed := wall_at(2.0)
	var kept := wall_at(4.0)
	kept.disable_mode = CollisionObject3D.DISABLE_MODE_KEEP_ACTIVE
	spawn()
	await ticks(2)
	removed.process_mode = Node.PROCESS_MODE_DISABLED
	kept.process_mode = Node.PROCESS_MODE_DISABLED
	await check_stopped_at(4.0, "the wall that stays active")
	character.teleport(Vector3.ZERO)
	removed.process_mode = Node.PROCESS_MODE_INHERIT
	await check_stopped_at(2.0, "enabled again")


func test_disabled_character_is_in_no_ones_way() -> void:
	Build.ground(self)
	var pooled := Build.character(self, Vector3(2, 0, 0))
	pooled.process_mode = Node.PROCESS_MODE_DISABLED
	spawn()
	await check_passes(3.0, "the pooled character")
	character.teleport(Vector3.ZERO)
	pooled.process_mode = Node.PROCESS_MODE_INHERIT
	await check_stopped_at(2.0 - RADIUS, "once it is back")
