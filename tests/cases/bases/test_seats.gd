extends "res://cases/network/match_case.gd"
## Characters that are attached to a node.

const Ship := preload("ship.gd")
const SADDLE := Vector3(0.5, 1, -2)


## Gets in or out when its player presses a button.
class Driver:
	extends KinematicCharacterController

	var presses := false

	func _gather_input(input: KCCInput) -> void:
		input.set_button(&"use", presses)
		presses = false

	func _tick(input: KCCInput, _delta: float) -> void:
		if not input.is_just_pressed(&"use"):
			return
		if is_attached_to_base():
			detach_from_base()
		else:
			attach_to_base(get_node("../Car"), SADDLE)


class Carousel:
	extends KCCPlatform

	func _get_pose(time: float, pose: Transform3D) -> Transform3D:
		return pose.rotated(Vector3.UP, time)


func add_car(machine: Node) -> Ship:
	var car := Ship.new()
	car.name = "Car"
	machine.add_child(car)
	return car


## Each machine drives its own car, so no two are in step.
func add_driving_car(machine: Node) -> void:
	var car := add_car(machine)
	car.velocity = Vector3(3, 0, 1) * (1 + machine.get_index())
	car.turn = 0.6


func add_carousel(machine: Node) -> void:
	Build.with_box(Carousel.new(), machine, Vector3(4, 0, -1), Vector3(6, 0.5, 1), "Car")


## How far from the saddle any copy of the player is drawn, at worst, over two seconds.
func worst_gap() -> float:
	var worst := 0.0
	for frame: int in 120:
		await drawn()
		for copy: Node3D in [on_server, on_client, on_onlooker]:
			var spot: Vector3 = copy.get_node("../Car").to_local(copy.global_position)
			worst = maxf(worst, spot.distance_to(SADDLE))
	return worst


func test_it_is_carried_exactly_turns_with_the_seat_and_leaves_with_its_speed() -> void:
	var car := add_car(self)
	var rider := Build.character(self, Vector3(9, 0, 0))
	rider.set_look_rotation(0.3, 0.5)
	await ticks(2)
	rider.attach_to_base(car, SADDLE)
	await ticks(2)
	check_near(rider.fixed_data.look_yaw, 0.5, 0.001, "the yaw on getting in")
	car.velocity = Vector3(30, 2, 0)
	car.turn = 0.5
	rider.set_input_direction(Vector3.RIGHT)
	await ticks(120)
	check(rider.is_attached_to_base(), "it is attached")
	check_eq(rider.get_movement_base(), car, "its base")
	check_near(car.spot_of(rider), SADDLE, 0.001, "its place")
	check_near(rider.fixed_data.look_yaw, 0.5, 0.001, "the yaw in the seat")
	check_near(rider.rotation.y, 0.5 + car.rotation.y, 0.01, "the yaw in the world")
	check_near(rider.fixed_data.look_pitch, 0.3, 0.001, "the pitch")
	rider.set_input_direction(Vector3.ZERO)
	rider.detach_from_base()
	await ticks(2)
	check(not rider.is_attached_to_base(), "it is released")
	check_near(rider.fixed_data.real_velocity, car.velocity, 1.5, "its velocity")


func test_it_rides_a_rigid_body_and_does_not_push_it() -> void:
	var cart: RigidBody3D = Build.with_box(RigidBody3D.new(), self, -Vector3.ONE, Vector3.ONE)
	cart.gravity_scale = 0.0
	cart.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	var rider := Build.character(self, Vector3(9, 0, 0))
	rider.attach_to_base(cart, Vector3.DOWN * 0.5)
	cart.linear_velocity = Vector3(12, 0, 0)
	await ticks(60)
	await drawn()
	check_near(cart.linear_velocity, Vector3(12, 0, 0), 0.001, "the cart's velocity")
	check_near(cart.to_local(rider.position), Vector3.DOWN * 0.5, 0.001, "the place drawn")


func test_a_freed_seat_or_a_teleport_releases_it() -> void:
	Build.ground(self)
	var rider := Build.character(self)
	var car := add_car(self)
	rider.attach_to_base(car, SADDLE)
	await ticks(5)
	rider.teleport(Vector3(4, 0, 0))
	await ticks(5)
	check(not rider.is_attached_to_base(), "after a teleport")
	rider.attach_to_base(car, SADDLE)
	await ticks(5)
	car.free()
	await ticks(60)
	check(not rider.is_attached_to_base(), "once the seat is gone")
	check_near(rider.position, SADDLE.slide(Vector3.UP), 0.001, "it has dropped to the ground")


func test_a_bad_seat_is_refused() -> void:
	var rider := Build.character(self)
	var hat := Node3D.new()
	rider.attach_to_base(hat)
	expect_error("needs a Node3D that is in the tree")
	rider.add_child(hat)
	rider.attach_to_base(hat)
	expect_error("its own children")
	rider.attach_to_base(add_car(self), Vector3(NAN, 0, 0))
	expect_error("must be finite")
	await ticks(2)
	check(not rider.is_attached_to_base(), "nothing was done")


func test_getting_in_and_out_in_a_tick_is_predicted() -> void:
	await start({"script": Driver}, add_carousel)
	on_client.presses = true
	await ticks(40)
	check_near(await worst_gap(), 0.0, 0.005, "the gap to the saddle")
	on_client.presses = true
	await ticks(90)
	check(not on_onlooker.is_attached_to_base(), "the onlooker sees it out")
	check_eq(corrections, [], "corrections")
	check_agreement()


func test_the_server_seats_a_player_in_a_car_that_is_out_of_step() -> void:
	await start({}, add_driving_car)
	on_server.attach_to_base(network.server.get_node("Car"), SADDLE)
	await ticks(60)
	corrections.clear()
	on_client.add_look_rotation(0.0, 0.8)
	check_near(await worst_gap(), 0.0, 0.005, "the gap to the saddle")
	check_eq(corrections, [], "corrections")
	var yaws := [on_server, on_client, on_onlooker].map(
		func(copy: Node3D) -> float:
			return wrapf(copy.rotation.y - copy.get_node("../Car").rotation.y, -PI, PI)
	)
	check_near(yaws[1], yaws[0], 0.02, "the owner's yaw in the car")
	check_near(yaws[2], yaws[0], 0.02, "the onlooker's")
