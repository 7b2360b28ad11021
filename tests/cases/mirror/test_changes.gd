extends "mirror_case.gd"
## The mirror follows the running game, in a small level and in a large and crowded one.

## Each change to a wall at x = 2, and where the wall is after it.
const CHANGES: Dictionary[String, float] = {
	"freed": INF,
	"removed": INF,
	"moved": 1.0,
	"parent_moved": 1.0,
	"scaled": 1.75,
	"relayered": INF,
	"disabled": INF,
	"enabled": 2.0,
	"shape_moved": 1.0,
	"shape_resized": 1.5,
	"shape_swapped": 1.75,
	"shape_added": 1.0,
	"shape_freed": INF,
	"excepted": INF,
	"stopped": INF,
	"brought_here": 2.0,
}


func apply(change: String, wall: StaticBody3D) -> void:
	var holder: CollisionShape3D = wall.get_child(0)
	match change:
		"freed":
			wall.free()
		"removed":
			wall.get_parent().remove_child(wall)
			wall.queue_free()
		"moved":
			wall.position.x -= 1.0
		"parent_moved":
			wall.get_parent_node_3d().position.x -= 1.0
		"scaled":
			wall.scale.x = 2.0
		"relayered":
			wall.collision_layer = 4
		"disabled", "enabled":
			holder.disabled = not holder.disabled
		"shape_moved":
			holder.position.x -= 1.0
		"shape_resized":
			(holder.shape as BoxShape3D).size.x = 1.5
		"shape_swapped":
			holder.shape = shape_of(&"BoxShape3D", {"size": Vector3(1, 3, 1)})
		"shape_added":
			var copy: Node3D = holder.duplicate()
			copy.position.x -= 1.0
			wall.add_child(copy)
		"shape_freed":
			holder.free()
		"excepted":
			character.add_collision_exception_with(wall)
		"stopped":
			wall.process_mode = Node.PROCESS_MODE_DISABLED
		"brought_here":
			wall.position.z += 500.0


## Makes each change to a wall that has never changed, and checks that it is seen in time. One that
## is brought from afar is not among the bodies near the character, and has its own limit.
func check_changes(most_ticks: int, from_afar: int) -> void:
	await until_built()
	for change: String in CHANGES:
		var room := Node3D.new()
		add_child(room)
		var wall := Build.box(room, Vector3(2, 0, -2), Vector3(2.5, 3, 2))
		wall.get_child(0).disabled = change == "enabled"
		wall.position.z = -500.0 if change == "brought_here" else 0.0
		await ticks(1)
		var expected := INF if change in ["enabled", "brought_here"] else 2.0
		check(wall_is_at(expected), "before it is " + change)
		apply(change, wall)
		var waited := 0
		while waited < 1000 and not wall_is_at(CHANGES[change]):
			await ticks(1)
			waited += 1
		var limit := from_afar if change == "brought_here" else most_ticks
		check(waited <= limit, "%s: seen after %d ticks" % [change, waited])
		room.free()


## The wall is felt for with overlaps, as a ray would have the mirror read the wall.
func wall_is_at(x: float) -> bool:
	var is_touched := func(at: float) -> bool:
		return not character.overlap_capsule(Vector3(at - RADIUS, 0.1, 0)).is_empty()
	if is_inf(x):
		return not is_touched.call(2.25)
	return is_touched.call(x + 0.01) and not is_touched.call(x - 0.01)


func build_large_level() -> void:
	time_limit = 120.0
	var tile := shape_of(&"BoxShape3D", {"size": Vector3(4, 1, 4)})
	for i: int in 10_000:
		solid(tile, Vector3(i % 100 * 4 - 200, -0.5, floori(i / 100.0) * 4 - 200))


func add_bots(count: int) -> void:
	for i: int in count:
		Build.character(self, Vector3(i % 10 * 15 - 70, 0, 10 + floori(i / 10.0) * 15))


func test_every_change_is_seen_in_the_next_tick() -> void:
	Build.ground(self)
	spawn()
	await check_changes(1, 1)


func test_changes_near_a_character_among_10000_bodies() -> void:
	build_large_level()
	spawn()
	await check_changes(2, 10)


func test_changes_near_a_player_among_10000_bodies_and_100_bots() -> void:
	build_large_level()
	add_bots(100)
	spawn(Vector3.ZERO, {"input_authority": 1})
	await check_changes(3, 10)


func test_changes_near_one_of_100_bots_among_10000_bodies() -> void:
	build_large_level()
	add_bots(99)
	spawn()
	await check_changes(60, 160)


func test_door_that_has_changed_before_is_followed_at_once_in_a_crowd() -> void:
	build_large_level()
	add_bots(99)
	spawn()
	await until_built()
	var holder: CollisionShape3D = wall_at(2.0).get_child(0)
	holder.disabled = true
	await ticks(10)
	for i: int in 6:
		holder.disabled = not holder.disabled
		await ticks(1)
		check_eq(wall_is_at(INF), holder.disabled, "toggle %d" % i)


func test_change_far_away_is_seen_on_arrival() -> void:
	build_large_level()
	var hatch := Build.box(self, Vector3(149, 5, 149), Vector3(151, 6, 151))
	spawn()
	await until_built()
	hatch.get_child(0).position.y = 1.0
	character.teleport(Vector3(150, 7, 150))
	await ticks(1)
	check_stands_at(7.0, "the raised hatch")


func test_rays_follow_changes_far_from_every_character() -> void:
	build_large_level()
	var holder: CollisionShape3D = (
		Build.box(self, Vector3(99, 0, 99), Vector3(101, 3, 101)).get_child(0)
	)
	var mover := Build.box(self, Vector3(-99, 0, 99), Vector3(-97, 5, 101))
	spawn()
	await until_built()
	holder.disabled = true
	mover.position.x = 150.0
	for i: int in 2:
		await ticks(1)
		height_at(100, 100)
		height_at(150, 100)
	await ticks(1)
	check_near(height_at(100, 100), 0.0, EXACT, "a box that is no longer solid")
	check_near(height_at(150, 100), 5.0, EXACT, "a box that has been moved there")
