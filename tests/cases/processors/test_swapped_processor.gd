extends "res://cases/network/match_case.gd"
## When a zone is given another processor, the old one exits and the new one enters, once each, also
## if that tick is simulated again.


class Player:
	extends KinematicCharacterController

	var story := ""

	func _init() -> void:
		networked_properties = ["story"]


class Spell:
	extends KCCProcessor

	var title := ""

	func _enter(character: KinematicCharacterController, _data: KCCData) -> void:
		character.story += "+" + title

	func _exit(character: KinematicCharacterController, _data: KCCData) -> void:
		character.story += "-" + title


func add_zone(machine: Node) -> void:
	var zone := Area3D.new()
	var carrier := KCCProcessorCarrier.new()
	carrier.name = "Carrier"
	zone.add_child(carrier)
	Build.with_box(zone, machine, -Vector3.ONE * 3.0, Vector3.ONE * 3.0, "Zone")
	cast(machine, "a")


func cast(machine: Node, title: String) -> void:
	var spell := Spell.new()
	spell.title = title
	machine.get_node("Zone/Carrier").processor = spell


func test_offline_with_and_without_the_sync_test() -> void:
	Build.ground(self)
	add_zone(self)
	var plain := Build.character(self, Vector3.LEFT, {"script": Player})
	var checked := Build.character(self, Vector3.RIGHT, {"script": Player, "sync_test": true})
	await ticks(20)
	cast(self, "b")
	await ticks(20)
	check_eq([plain.story, checked.story], ["+a-a+b", "+a-a+b"], "the stories")


func test_on_a_client_that_is_corrected_in_every_tick() -> void:
	await start({"script": Player}, add_zone)
	cast(network.clients[0], "b")
	for tick: int in 60:
		if tick == 8:
			cast(network.server, "b")
		on_server.add_external_delta(Vector3.RIGHT * 0.001)
		await ticks(1)
		check("+a-a+b".begins_with(on_client.story), "nothing twice in " + on_client.story)
	check_eq([on_server.story, on_client.story], ["+a-a+b", "+a-a+b"], "the stories")
