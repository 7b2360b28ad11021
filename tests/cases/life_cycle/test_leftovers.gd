extends "res://cases/network/match_case.gd"
## Whatever refers to a character or a peer goes when that goes.

const AT_ONCE := 25


func add_bot(machine: Node) -> void:
	Build.character(machine, Vector3(3, 0, 0), {"name": "Bot"})


func churn(count: int) -> void:
	for batch: int in floori(float(count) / AT_ONCE):
		var nodes := range(AT_ONCE).map(
			func(index: int) -> Node: return Build.character(self, Vector3(index * 2, 1, 0))
		)
		await frames(2)
		for node: Node in nodes:
			node.free()


func test_a_pooled_character_is_seen_by_the_peer_that_it_was_hidden_from() -> void:
	await start({}, add_bot)
	var bot: KinematicCharacterController = network.server.get_node("Bot")
	var copy: KinematicCharacterController = network.clients[0].get_node("Bot")
	bot.set_visibility_for(Network.FIRST_CLIENT, false)
	await ticks(60)
	check(not copy.is_in_view(), "hidden in its first life")
	network.server.remove_child(bot)
	network.clients[0].remove_child(copy)
	await ticks(60)
	network.server.add_child(bot)
	network.clients[0].add_child(copy)
	await ticks(120)
	check(copy.is_in_view() and copy.visible, "seen in its second")


func test_a_new_parent_keeps_a_character_hidden() -> void:
	await start({}, add_bot)
	network.server.get_node("Bot").set_visibility_for(Network.FIRST_CLIENT, false)
	await ticks(60)
	for machine: Node in [network.server, network.clients[0]]:
		machine.get_node("Bot").reparent(machine.get_node("Ground"))
	await ticks(60)
	check(not network.clients[0].get_node("Ground/Bot").is_in_view(), "still hidden")


func test_freed_characters_give_their_memory_back() -> void:
	time_limit = 90.0
	Build.ground(self)
	Build.character(self, Vector3(0, 0, 9))
	await churn(1000)
	var before := OS.get_static_memory_usage()
	await churn(6000)
	var kept := (OS.get_static_memory_usage() - before) / 6000.0
	check(kept < 50.0, "%.0f bytes are kept for each" % kept)
