extends "res://cases/character_body/port_case.gd"
## A body takes its capsule from its child shape, and keeps the scene's origin.


class Faller:
	extends KCCCharacterBody

	func _tick(input: KCCInput, delta: float) -> void:
		velocity.y -= 20.0 * delta
		if has_node(^"Low") and input.is_action_just_pressed(&"crouch"):
			$Shape.disabled = $Low.disabled
			$Low.disabled = not $Shape.disabled
		move_and_slide()


class Meddler:
	extends Faller

	var other: Meddler
	var seen_height := 0.0

	func _init() -> void:
		unnetworked_properties = ["seen_height"]

	func _tick(input: KCCInput, delta: float) -> void:
		seen_height = height
		if other:
			other.get_node(^"Shape").shape.height += 0.1
		super(input, delta)


class Wrecker:
	extends Faller

	func _collides_with(_collider: Object) -> bool:
		get_parent().free()
		return true


func with_shape(shape: Shape3D, center: Vector3) -> Faller:
	var body := Faller.new()
	body.position = Vector3(0, 3, 0)
	body.collision_layer = 2
	add_shape(body, shape, center, "Shape")
	add_child(body)
	return body


func add_shape(body: Node, shape: Shape3D, center: Vector3, title: String) -> CollisionShape3D:
	var holder := CollisionShape3D.new()
	holder.name = title
	holder.shape = shape
	holder.position = center
	body.add_child(holder)
	return holder


func start_match(script: GDScript, extra := Callable()) -> Array[KCCCharacterBody]:
	var populate := func(machine: Node) -> void:
		Build.ground(machine)
		var properties := {"name": "Player", "input_authority": Network.FIRST_CLIENT}
		var player := add_player(machine, script, Vector3.ZERO, properties)
		if extra.is_valid():
			extra.call(player)
	var network := Network.new(populate)
	add_child(network)
	var copies: Array[KCCCharacterBody] = []
	for machine: Node in [network.server, network.join(), network.join()]:
		copies.append(machine.get_node("Player"))
	await ticks(120)
	return copies


func test_the_origin_stays_where_the_scene_has_it() -> void:
	Build.ground(self)
	for center: Vector3 in [Vector3.ZERO, Vector3.UP, Vector3(0.3, -0.7, 0)]:
		var body := with_shape(CapsuleShape3D.new(), center)
		check_eq(body.position, Vector3(0, 3, 0), "as it spawns")
		await ticks(60)
		check_near(body.position, Vector3(0, 1.0 - center.y, 0), 1e-3, "at rest")
		check_near(body.data.target_position, Vector3(center.x, 0, 0), 1e-3, "the feet")
		body.position = Vector3(5, 9, 0)
		await ticks(1)
		check_near(body.position, Vector3(5, 9, 0), 0.01, "after a write")
		check_eq(body._get_kcc_warnings().size(), 0, "warnings")


func test_another_shape_gets_a_fitted_capsule_and_a_warning() -> void:
	Build.ground(self)
	var box := BoxShape3D.new()
	box.size = Vector3(0.6, 1.4, 0.4)
	var body := with_shape(box, Vector3.UP * 0.2)
	await ticks(60)
	check_near(Vector2(body.radius, body.height), Vector2(0.3, 1.4), 1e-5, "radius and height")
	check_near(body.position.y, 0.5, 1e-3, "the box stands on the floor")
	check("fitted" in body._get_kcc_warnings()[0], "the warning")


func test_the_engine_sees_the_child_shape_alone() -> void:
	var body := with_shape(CapsuleShape3D.new(), Vector3.ZERO)
	await ticks(1)
	var enabled := Array(body.get_shape_owners()).filter(
		func(id: int) -> bool: return not body.is_shape_owner_disabled(id)
	)
	check_eq(enabled.map(body.shape_owner_get_owner), [body.get_node("Shape")], "the owners")


func test_two_instances_crouch_apart() -> void:
	var shared := CapsuleShape3D.new()
	var bodies := [with_shape(shared, Vector3.ZERO), with_shape(shared, Vector3.ZERO)]
	bodies[0].get_node("Shape").shape.height = 1.2
	await ticks(1)
	check_near(Vector2(bodies[0].height, bodies[1].height), Vector2(1.2, 2.0), 1e-6, "the heights")


func test_a_crouch_is_rolled_back_and_reaches_an_onlooker() -> void:
	var copies := await start_match(port("first_person"))
	var corrections: Array[Vector3] = []
	copies[1].corrected.connect(corrections.append)
	for tick: int in 200:
		if tick % 20 == 0:
			copies[0].add_external_delta(Vector3.RIGHT * 0.01)
		await play({&"crouch": [8, 36, 62, 101, 140]}, tick)
	await ticks(30)
	check_eq(corrections.size(), 10, "one correction for each push")
	for copy: KCCCharacterBody in copies:
		check_near(copy.get_node("Shape").shape.height, 1.2, 1e-5, "the shape's height")
		check_near(copy.get_node("Shape").global_position, Vector3(0.1, 0.6, 0), 1e-3, "its place")


func test_a_switch_between_two_shapes_is_rolled_back_too() -> void:
	var add_low := func(player: Node) -> void:
		add_shape(player, SphereShape3D.new(), Vector3.DOWN * 0.5, "Low").disabled = true
	var copies := await start_match(Faller, add_low)
	var corrections: Array[Vector3] = []
	copies[1].corrected.connect(corrections.append)
	for tick: int in 100:
		if tick % 20 == 0:
			copies[0].add_external_delta(Vector3.RIGHT * 0.01)
		await play({&"crouch": [0, 2, 20, 22, 40, 42]}, tick)
	check_eq(corrections.size(), 5, "one correction for each push")
	for copy: KCCCharacterBody in copies:
		check(
			copy.get_node("Shape").disabled and not copy.get_node("Low").disabled, "the low shape"
		)
		check_near(copy.height, 1.0, 0.01, "the height")


func test_reading_a_shape_neither_keeps_it_alive_nor_frees_it() -> void:
	Build.ground(self)
	for shape: Shape3D in [CapsuleShape3D.new(), BoxShape3D.new()]:
		var holder: CollisionShape3D = with_shape(shape, Vector3.ZERO).get_node("Shape")
		var resources: Array[WeakRef] = [
			weakref(holder.shape), weakref(holder.shape.get_debug_mesh())
		]
		await ticks(5)
		var counts := resources.map(count_of)
		await ticks(20)
		check_eq(resources.map(count_of), counts, "references")
		holder.free()
		await ticks(5)
		check(
			resources.all(func(each: WeakRef) -> bool: return not each.get_ref()),
			"both went with the node"
		)


func test_a_tick_begins_with_the_shape_that_an_earlier_script_has_left() -> void:
	var pair: Array[Meddler] = [Meddler.new(), Meddler.new()]
	for body: Meddler in pair:
		add_shape(body, CapsuleShape3D.new(), Vector3.ZERO, "Shape")
		body.collision_layer = 2
		add_child(body)
	pair[0].other = pair[1]
	await ticks(5)
	check(pair[1].height > 2.2, "it has grown")
	check_eq(pair[1].seen_height, pair[1].height, "the height as its tick began")


func test_a_hook_may_free_the_body_in_the_middle_of_its_move() -> void:
	Build.ground(self)
	var holder := Node3D.new()
	var body := Wrecker.new()
	holder.add_child(body)
	add_child(holder)
	await ticks(10)
	check(not is_instance_valid(body), "it is gone")


func count_of(resource: WeakRef) -> int:
	return resource.get_ref().get_reference_count()
