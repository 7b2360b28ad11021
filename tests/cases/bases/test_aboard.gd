extends "res://support/test_case.gd"
## Characters aboard something that moves do as they do on land.

const Build := preload("res://support/build.gd")
const Ladder := preload("res://addons/kcc/abilities/ladder.gd")
const Ship := preload("ship.gd")

var ship := Ship.new()
var deck := ship.add_deck()


func _ready() -> void:
	add_child(ship)


func get_under_way(velocity: Vector3, turn := 0.0) -> void:
	await ticks(30)
	ship.velocity = velocity
	ship.turn = turn
	await ticks(70)


func test_neighbours_keep_their_spots_on_a_fast_train() -> void:
	var spots := [Vector3.ZERO, Vector3(0.8, 0, 0), Vector3(1.6, 0, 0)]
	var riders := spots.map(func(spot: Vector3) -> Node: return Build.character(self, spot))
	await get_under_way(Vector3(25, 0, 0))
	for i: int in 3:
		check_near(ship.spot_of(riders[i]), spots[i], 0.005, "rider %d" % i)
		check_eq(riders[i].get_movement_base(), deck, "its base")


func test_a_stack_rides_a_lift_up_and_down() -> void:
	var lower := Build.character(self)
	var upper := Build.character(self, Vector3(0.04, 1.85, 0))
	await ticks(30)
	var perch := ship.spot_of(upper)
	for speed: float in [2.0, -2.0]:
		await get_under_way(Vector3.UP * speed)
		check_near(ship.spot_of(lower), Vector3.ZERO, 0.005, "the lower one")
		check_near(ship.spot_of(upper), perch, 0.005, "the upper one")
	check_eq(upper.get_movement_base(), lower, "the upper one's base")


func test_one_on_the_head_of_another_does_not_pin_it() -> void:
	for way: Vector3 in [Vector3.RIGHT, Vector3.LEFT, Vector3.BACK]:
		var lower := Build.character(self, Vector3.ZERO, {"kinematic_speed": 5.0})
		var upper := Build.character(self, Vector3(0.12, 1.85, 0))
		await ticks(30)
		lower.set_input_direction(way)
		await ticks(90)
		check(lower.position.dot(way) > 6.5, "it walked to %s" % lower.position)
		lower.free()
		upper.free()


func test_a_ladder_is_climbed_under_way() -> void:
	ship.add_part(Vector3(-4, 0, -25), Vector3(4, 4, -2))
	var rungs := Build.with_box(Area3D.new(), ship, Vector3(-0.5, 0, -2), Vector3(0.5, 4, -1.6))
	var carrier := KCCProcessorCarrier.new()
	carrier.processor = Ladder.new()
	rungs.add_child(carrier)
	var sailor := Build.character(self)
	await get_under_way(Vector3(7, 0, 3))
	sailor.set_input_direction(Vector3.FORWARD)
	await ticks(45)
	sailor.set_input_direction(Vector3.ZERO)
	await ticks(5)
	var rung := ship.spot_of(sailor)
	check(rung.y > 0.5 and rung.y < 3.5, "it is on the ladder, at %s" % rung)
	await ticks(60)
	check_near(ship.spot_of(sailor), rung, 0.005, "its place after resting")
	check_eq(sailor.get_movement_base(), rungs, "its base")
	sailor.set_input_direction(Vector3.FORWARD)
	await ticks(110)
	check_near(ship.spot_of(sailor).slide(Vector3.BACK), Vector3.UP * 4.0, 0.02, "on the roof")


func test_a_jumper_on_a_turning_deck_keeps_its_spot_only_if_carried() -> void:
	var spots := [Vector3(6, 0, 0), Vector3(-6, 0, 0)]
	var carried := Build.character(self, spots[0], {"carried_while_airborne": true})
	var free := Build.character(self, spots[1])
	await get_under_way(Vector3.ZERO, 0.8)
	carried.jump(Vector3.UP * 7.0)
	free.jump(Vector3.UP * 7.0)
	await ticks(15)
	check(not carried.fixed_data.is_grounded, "it has jumped")
	check_eq(free.get_movement_base(), deck, "the base lasts through the jump")
	await ticks(60)
	check_near(ship.spot_of(carried), spots[0], 0.01, "the carried one")
	check(ship.spot_of(free).length() > 6.5, "the other flew straight on")
