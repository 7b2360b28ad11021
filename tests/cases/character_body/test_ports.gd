extends "res://cases/character_body/port_case.gd"
## A ported script stays with its original, and is predicted.

## Metres: about one tick of travel.
const MAX_GAP := 0.1
const PLAYERS: Array[String] = ["plain", "air_strafe", "wall_jump", "first_person", "tank", "drone"]
## Where the feet start, and the keys.
const RUNS := [
	[Vector3(-20, 0, 0), {&"forward": [0, 90], &"left": [40, 120], &"jump": [20, 24, 75, 79]}],
	[Vector3(3, 0, 10), {&"right": [0, 140], &"forward": [20, 140], &"jump": [45, 49, 62, 66]}],
	[Vector3(-40, 0, 0), {&"back": [0, 20], &"jump": [25, 29, 90, 94]}],
	[Vector3(-60, 3, 0), {&"left": [10, 60], &"jump": [100, 104]}],
	[
		Vector3(-20, 0, 30),
		{&"forward": [0, 140], &"sprint": [10, 100], &"crouch": [80, 120], &"mouse": [30, 70]}
	],
]
const ACROSS := {&"right": [0, 70], &"left": [80, 140]}


func yard(parent: Node) -> void:
	Build.ground(parent)
	Build.box(parent, Vector3(6, 0, -90), Vector3(7, 12, 90), "Wall")
	Build.box(parent, Vector3(-45, 2.3, -10), Vector3(-35, 3, 10), "Ceiling")


## A floor, and a plane through a point, turned by these angles in degrees. They are not boxes, as
## on Godot Physics the original sinks into a large box and catches on it.
func slab(parent: Node, point: Vector3, angles: Vector3) -> void:
	Build.with_shape(StaticBody3D.new(), parent, WorldBoundaryShape3D.new(), Vector3.ZERO)
	var body := StaticBody3D.new()
	body.rotation_degrees = angles
	Build.with_shape(body, parent, WorldBoundaryShape3D.new(), point)


func moving_floor(parent: Node) -> void:
	Build.box(parent, Vector3(-100, -3, -100), Vector3(100, -2, 100))
	var body := Build.with_box(
		AnimatableBody3D.new(), parent, Vector3(-3, -1, -3), Vector3(3, 0, 3)
	)
	var tween := body.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_property(body, "position:x", 6.0, 3.0).set_delay(0.3)


func compare(
	title: String, build: Callable, feet: Vector3, keys: Dictionary, properties := {}
) -> void:
	var gap := await widest_gap(title, build, feet, keys, properties)
	var what := [title, build.get_bound_arguments(), feet, properties, gap]
	check(gap <= MAX_GAP, "%s %s from %s %s: %.3f m apart" % what)


func test_on_level_ground_at_walls_and_under_ceilings() -> void:
	for title: String in PLAYERS:
		for run: Array in RUNS:
			await compare(title, yard, run[0], run[1])


func test_up_and_down_slopes() -> void:
	for title: String in ["plain", "air_strafe", "wall_jump", "first_person"]:
		for degrees: float in [10.0, 30.0]:
			for has_constant_speed: bool in [false, true]:
				var build := slab.bind(Vector3(0, 9, 0), Vector3(0, 0, degrees))
				var properties := {"floor_constant_speed": has_constant_speed}
				await compare(title, build, Vector3(0, 9.1, 0), ACROSS, properties)


func test_sliding_down_a_slope_that_is_too_steep_or_does_not_stop() -> void:
	var steep := slab.bind(Vector3(0, 9, 0), Vector3(0, 0, 60))
	var gentle := slab.bind(Vector3(0, 9, 0), Vector3(0, 0, 25))
	await compare("plain", steep, Vector3(0, 9.6, 0), {})
	await compare("wall_jump", gentle, Vector3(0, 9.1, 0), {}, {"floor_stop_on_slope": false})


func test_at_slanted_walls() -> void:
	for title: String in ["plain", "air_strafe", "first_person", "drone"]:
		for degrees: float in [8.0, 40.0]:
			var build := slab.bind(Vector3(2, 0, 0), Vector3(0, degrees, 90))
			await compare(title, build, Vector3.ZERO, ACROSS)


func test_under_a_sloping_ceiling() -> void:
	for slides: bool in [true, false]:
		var build := slab.bind(Vector3(0, 2.5, 0), Vector3(0, 0, 160))
		await compare(
			"wall_jump", build, Vector3.ZERO, {&"jump": [9, 12]}, {"slide_on_ceiling": slides}
		)


func test_off_a_ledge() -> void:
	var ledge := func(parent: Node) -> void:
		Build.ground(parent)
		Build.box(parent, Vector3(-3, 0, -3), Vector3(2, 1.5, 3))
	for title: String in ["plain", "air_strafe", "wall_jump", "first_person"]:
		await compare(title, ledge, Vector3.UP * 1.5, {&"right": [0, 90]})


func test_on_and_off_a_moving_floor() -> void:
	for on_leave: int in [0, 2]:
		var properties := {"platform_on_leave": on_leave}
		await compare("air_strafe", moving_floor, Vector3.ZERO, {&"jump": [60, 64]}, properties)
	await compare(
		"plain", moving_floor, Vector3.ZERO, {&"left": [5, 10]}, {"platform_floor_layers": 4}
	)


func test_no_port_is_corrected_at_150_ms_with_loss() -> void:
	time_limit = 60.0
	for title: String in PLAYERS:
		var populate := func(machine: Node) -> void:
			yard(machine)
			var properties := {"name": "Player", "input_authority": Network.FIRST_CLIENT}
			add_player(machine, port(title), RUNS[1][0], properties)
		var network := Network.new(populate, 9, 0.02)
		add_child(network)
		var own: KCCCharacterBody = network.join().get_node("Player")
		var seen: KCCCharacterBody = network.join().get_node("Player")
		var real: KCCCharacterBody = network.server.get_node("Player")
		await ticks(180)
		var corrections: Array[Vector3] = []
		own.corrected.connect(corrections.append)
		var path := 0.0
		for run: Array in RUNS:
			for tick: int in RUN_TICKS:
				await play(run[1], tick)
				path += real.get_position_delta().length()
		await ticks(180)
		check_eq(corrections, [] as Array[Vector3], title + "'s corrections")
		check(path > 10.0, "%s has moved %.1f m" % [title, path])
		check_near(seen.position, real.position, 0.01, title + " for an onlooker")
		check_near(seen.basis.z, real.basis.z, 0.01, title + "'s heading for an onlooker")
		network.free()
