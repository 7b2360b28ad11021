extends "recipe_case.gd"

const START := Vector3(0, 0, -3)


func test_the_driver_s_car_answers_at_once_and_is_never_corrected() -> void:
	await _start_with_car(0.0)
	var cars := everywhere("Car")
	await tap(&"use")
	Input.action_press(&"move_forward")
	await ticks(4)
	check(cars[1].speed > 0.0 and cars[0].speed == 0.0, "it moves before the server has heard")
	await ticks(60)
	Input.action_press(&"move_right")
	for frame: int in 60:
		await drawn()
		for player: Node3D in everywhere("Player"):
			var seat: Node3D = player.get_node("../Car/Seat")
			check_near(player.global_position, seat.global_position, 0.001, "drawn in the seat")
	check(cars[0].position.x > 2.0 and cars[0].position.z < -10.0, "it has driven and turned right")

	Input.action_release(&"move_forward")
	Input.action_release(&"move_right")
	await ticks(90)
	await tap(&"use")
	Input.action_press(&"move_left")
	await ticks(60)
	check(not values("Car", &"driver").any(is_instance_valid), "the seat is free")
	check(everywhere("Player")[0].position.distance_to(cars[0].position) > 3.0, "walked away")
	for car: Node3D in cars:
		check_near(car.position, cars[0].position, 0.001, "where it is parked")
	check_eq(corrections, [], "corrections")


func test_it_stops_at_a_wall_and_reverses_on_a_lossy_link() -> void:
	await _start_with_car(0.05)
	await tap(&"use")
	Input.action_press(&"move_forward")
	await ticks(300)
	for car: Node3D in everywhere("Car"):
		check_near(car.position, Vector3(0, 0, -38), 0.05, "its nose is at the wall")
	Input.action_release(&"move_forward")
	Input.action_press(&"move_back")
	await ticks(60)
	check(network.server.get_node("Car").position.z > -36.0, "it has backed away")


func test_it_rolls_to_a_stop_when_its_driver_leaves_the_game() -> void:
	await _start_with_car(0.0)
	await tap(&"use")
	Input.action_press(&"move_forward")
	await ticks(40)
	check(network.server.get_node("Car").speed > 3.0, "it is under way")
	for player: Node in everywhere("Player"):
		player.queue_free()
	await ticks(90)
	check_eq(values("Car", &"speed"), [0.0, 0.0, 0.0], "speed")


func _start_with_car(loss: float) -> void:
	var scripts := [recipe("Vehicles"), recipe("Vehicles", 1)]
	var fill := func(machine: Node) -> void:
		Build.box(machine, Vector3(-3, 0, -41), Vector3(3, 3, -40), "Wall")
		machine.add_child(_make_car(scripts[0]))
		machine.add_child(make_player(scripts[1], "Player", Network.FIRST_CLIENT))
		var bystander := {"name": "Bystander", "input_authority": Network.FIRST_CLIENT + 1}
		Build.character(machine, Vector3(-10, 0, -10), bystander)
	await start(fill, loss)


func _make_car(script: GDScript) -> KCCEntity:
	var car: KCCEntity = script.new()
	car.name = "Car"
	car.position = START
	car.add_to_group(&"cars")
	var body := AnimatableBody3D.new()
	body.sync_to_physics = false
	Build.with_box(body, car, Vector3(-1, 0.1, -2), Vector3(1, 0.6, 2), "Body")
	var seat := Marker3D.new()
	seat.name = "Seat"
	seat.position.y = 0.6
	car.add_child(seat)
	return car
