extends "res://support/test_case.gd"
## A client does not draw a character before a snapshot has said where it is.

const Build := preload("res://support/build.gd")
const Network := preload("res://support/network.gd")
const PLACE := Vector3(30, 0, 10)

var _scene := PackedScene.new()
var _network: Network


class Shy:
	extends KinematicCharacterController

	func _ready() -> void:
		hide()


func populate(machine: Node) -> void:
	Build.ground(machine)
	var spawner := MultiplayerSpawner.new()
	spawner.name = "Spawner"
	spawner.spawn_path = ^".."
	spawner.add_spawnable_scene(_scene.resource_path)
	machine.add_child(spawner)


func start() -> Node:
	var model := KinematicCharacterController.new()
	_scene.pack(model)
	model.free()
	_scene.take_over_path("res://spawned_character.tscn")
	_network = Network.new(populate, 6)
	add_child(_network)
	var client := _network.join()
	await ticks(60)
	return client


func spawn(title: String, authority: int) -> void:
	var bot: KinematicCharacterController = _scene.instantiate()
	bot.name = title
	bot.position = PLACE + Vector3.UP * 0.01
	bot.collision_layer = 2
	bot.input_authority = authority
	_network.server.add_child(bot)


func check_only_drawn_in_place(client: Node, title: String) -> void:
	var wrong := 0
	for frame: int in 90:
		await get_tree().create_timer(0.0).timeout
		var copy: Node3D = client.get_node_or_null(title)
		wrong += int(copy != null and copy.visible and copy.position.distance_to(PLACE) > 0.5)
	check_eq(wrong, 0, "frames in which %s was drawn elsewhere" % title)
	check(client.get_node(title).visible, "%s is drawn in the end" % title)


func test_a_proxy_and_a_player_are_never_drawn_at_the_origin() -> void:
	var client := await start()
	spawn("Bot", 0)
	await check_only_drawn_in_place(client, "Bot")
	spawn("Player", Network.FIRST_CLIENT)
	await check_only_drawn_in_place(client, "Player")
	await check_only_drawn_in_place(_network.join(), "Bot")


func test_a_character_that_the_game_hides_stays_hidden() -> void:
	var client := await start()
	for machine: Node in [_network.server, client]:
		Build.character(machine, PLACE, {"name": "Shy", "script": Shy})
	await ticks(60)
	check(client.get_node("Shy").is_in_view(), "it is in view")
	check(not client.get_node("Shy").visible, "and not drawn")


func test_a_character_that_is_never_sent_is_shown_again_as_it_leaves_the_tree() -> void:
	var client := await start()
	var local := Build.character(client, PLACE, {"name": "Local"})
	await ticks(30)
	check(not local.visible, "in the tree")
	client.remove_child(local)
	check(local.visible, "out of it")
	local.free()
