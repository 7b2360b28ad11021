extends "recipe_case.gd"


func test_a_grenade_flies_at_once_and_hurts_and_explodes_once_on_every_peer() -> void:
	var grenade := _grenade_scene()
	var script := recipe("Projectiles", 1)
	var fill := func(machine: Node) -> void:
		var player := make_player(script, "Player", Network.FIRST_CLIENT)
		player.set("grenade", grenade)
		machine.add_child(player)
		# Peer 9 never joins, so the keys do not reach this one.
		machine.add_child(make_player(script, "Target", 9, Vector3(1, 0, -11)))
	await start(fill)

	await tap(&"fire")
	check_eq(count(&"grenades"), [0, 1, 0], "only the thrower has it yet")
	await tap(&"fire")
	await ticks(18)
	check_eq(count(&"grenades"), [1, 1, 1], "one grenade, as the cooldown stopped the second")
	await ticks(60)
	check_eq(count(&"explosions"), [1, 1, 1], "explosions")
	var health := values("Target", &"health")
	check(health[0] > 40 and health[0] < 70, "the blast took its share: %d" % health[0])
	check_eq(health, [health[0], health[0], health[0]], "the target's health")
	check(network.server.get_node("Target").position.x > 1.5, "the target was thrown back")
	await ticks(120)
	check_eq([count(&"grenades"), count(&"explosions")], [[0, 0, 0], [0, 0, 0]], "leftovers")
	check_eq(corrections, [], "corrections")


func _grenade_scene() -> PackedScene:
	var grenade: KCCProjectile = recipe("Projectiles").new()
	grenade.gravity = Vector3(0, -10, 0)
	grenade.set("explosion", _pack(Node3D.new(), &"explosions"))
	var scene := _pack(grenade, &"grenades")
	# A client loads the scene by its path, and finds this one in the cache.
	scene.take_over_path("res://cases/recipes/grenade.tscn")
	return scene


func _pack(node: Node, group: StringName) -> PackedScene:
	node.name = group
	node.add_to_group(group, true)
	var scene := PackedScene.new()
	scene.pack(node)
	node.free()
	return scene
