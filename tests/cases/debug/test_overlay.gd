extends "res://support/test_case.gd"

const Build := preload("res://support/build.gd")
const Network := preload("res://support/network.gd")
const Drawing := preload("res://addons/kcc/debug/drawing.gd")


func test_draws_the_capsule_its_contacts_and_the_shapes_nearby() -> void:
	Build.ground(self)
	Build.box(self, Vector3(1, 0, -1), Vector3(2, 3, 1))
	Build.box(self, Vector3(30, 0, -1), Vector3(31, 3, 1))
	var character := Build.character(self)
	var overlay := KCCDebugOverlay.new()
	character.add_child(overlay)
	character.set_input_direction(Vector3.RIGHT)
	await ticks(40)
	var lines := overlay._drawing.lines
	var capsule := AABB(character.position, Vector3.ZERO)
	for point: Vector3 in lines[Drawing.Layer.CAPSULE]:
		capsule = capsule.expand(point)
	check_near(capsule.size, Vector3(0.7, 1.8, 0.7), 1e-3, "the capsule's size")
	check_near(capsule.end.x, 1.0, 1e-2, "the capsule is at the wall")
	var normals: Array = character._get_debug_view(0.0).contacts.map(
		func(contact: Dictionary) -> Vector3: return contact.normal.round()
	)
	check(Vector3.UP in normals and Vector3.LEFT in normals, "contacts: %s" % [normals])
	var ground := lines[Drawing.Layer.GROUND_NORMAL]
	check_near(ground[0].direction_to(ground[1]), Vector3.UP, 1e-4, "the ground normal")
	check_eq(lines[Drawing.Layer.SHAPES].size(), 2 * 24, "the edges of the floor and the near box")


func test_follows_the_local_player_over_the_network() -> void:
	var network := Network.new(
		func(machine: Node) -> void:
			Build.ground(machine)
			Build.character(machine, Vector3(0, 0, 5), {name = "Bot"})
			Build.character(machine, Vector3.ZERO, {name = "Player", input_authority = 2})
	)
	add_child(network)
	var client := network.join()
	var player: KinematicCharacterController = client.get_node("Player")
	var overlay := KCCDebugOverlay.new()
	client.add_child(overlay)
	await ticks(90)
	player.set_input_direction(Vector3.RIGHT)
	await ticks(60)
	check_eq(overlay.get_shown_character(), player, "the character")
	var lines := overlay._drawing.lines
	var fixed := lines[Drawing.Layer.FIXED_PATH][-1].x
	check_near(fixed - lines[Drawing.Layer.RENDER_PATH][-1].x, 0.05, 0.06, "drawn within a tick")
	check_near(fixed - lines[Drawing.Layer.SERVER_PATH][-1].x, 1.2, 0.4, "a round trip at 6 m/s")
	var graphs := overlay._readout.graphs
	check_near(graphs.round_trip.samples[-1], 150.0, 35.0, "round trip in ms")
	check(graphs.bytes_sent.samples[-1] > 0.0, "bytes sent")
	check(graphs.bytes_received.samples[-1] > 0.0, "bytes received")


func test_lets_go_when_hidden_or_when_its_character_is_freed() -> void:
	var character := Build.character(self)
	var overlay := KCCDebugOverlay.new()
	overlay.character = character
	add_child(overlay)
	await ticks(3)
	overlay.hide()
	await ticks(3)
	check(overlay._drawing.lines.is_empty(), "nothing is drawn while it is hidden")
	overlay.show()
	await ticks(3)
	check_eq(overlay.get_shown_character(), character, "shown again")
	character.free()
	await ticks(3)
	check(overlay._drawing.lines.is_empty(), "nothing is drawn of a freed character")
