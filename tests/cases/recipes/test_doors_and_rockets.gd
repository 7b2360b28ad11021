extends "recipe_case.gd"
## The three scripts of docs/doors-and-rockets.md, tried as its last section says.

const PAGE := "doors-and-rockets.md"

var _rocket: PackedScene


func test_the_door_moves_at_once_and_lets_the_player_through() -> void:
	await _start_with_door()
	Input.action_press(&"move_forward")
	await ticks(60)
	check_near(everywhere("Player")[1].position.z, -3.5, 0.05, "the closed door stops the player")
	await tap(&"use")
	check_eq(values("Door", &"is_open"), [false, true, false], "only the owner knows yet")
	check(everywhere("Door")[1].position.y > 0.0, "it moves before the server has heard")
	await ticks(50)
	Input.action_release(&"move_forward")
	await ticks(40)
	for player: Node3D in everywhere("Player"):
		check(player.position.z < -5.0, "the player has walked under it")
	_check_door(2.8)
	await tap(&"use")
	await ticks(60)
	_check_door(0.0)
	check_eq(corrections, [], "corrections")


func test_a_rocket_is_there_at_once_and_flies_on_every_peer_until_it_is_far_away() -> void:
	await _start_with_door()
	everywhere("Player")[1].set_look_rotation(0.0, PI)
	await tap(&"fire")
	check_eq(count(&"rockets"), [0, 1, 0], "only the shooter has it yet")
	await ticks(30)
	check_eq(count(&"rockets"), [1, 1, 1], "rockets in flight")
	await ticks(620)
	check_eq(count(&"rockets"), [0, 0, 0], "leftovers")


func test_a_rocket_at_the_feet_throws_the_player_up_without_waiting_for_the_server() -> void:
	await _start_with_door()
	var players := everywhere("Player")
	players[1].set_look_rotation(-1.5, 0.0)
	await tap(&"fire")
	await ticks(6)
	check(players[1].position.y > 0.1 and players[0].position.y < 0.01, "the owner rises first")
	await ticks(30)
	for player: Node3D in players:
		check(player.position.y > 1.5, "it is in the air on %s" % player.get_parent().name)
	await ticks(90)
	check_eq(count(&"rockets"), [0, 0, 0], "leftovers")
	check_eq(corrections, [], "corrections")


func _check_door(height: float) -> void:
	for door: Node3D in everywhere("Door"):
		check_near(door.position.y, height, 0.001, "the door on %s" % door.get_parent().name)


func _start_with_door() -> void:
	var rocket: KCCEntity = Manual.whole_script(PAGE, "The rocket").new()
	rocket.name = "Rocket"
	rocket.add_to_group(&"rockets", true)
	# The player's script preloads it, and finds it in the cache.
	_rocket = Manual.scene(rocket, "res://rocket.tscn")
	var door := Manual.whole_script(PAGE, "The door")
	# A game has one machine in its tree, but here the group holds the doors of all three.
	var all_doors := 'get_tree().get_nodes_in_group(&"doors")'
	var own_doors := all_doors + ".filter(get_parent().is_ancestor_of)"
	var shooter := Manual.compile(Manual.code(PAGE, "The player").replace(all_doors, own_doors))
	var fill := func(machine: Node) -> void:
		machine.add_child(_make_door(door))
		machine.add_child(make_player(shooter, "Player", Network.FIRST_CLIENT))
	await start(fill)


func _make_door(script: GDScript) -> KCCEntity:
	var door: KCCEntity = script.new()
	door.name = "Door"
	door.position.z = -4.0
	door.networked_properties = ["is_open"]
	door.add_to_group(&"doors")
	var leaf := CSGBox3D.new()
	leaf.size = Vector3(4, 3, 0.3)
	leaf.position.y = 1.5
	leaf.use_collision = true
	door.add_child(leaf, true)
	return door
