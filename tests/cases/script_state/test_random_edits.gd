extends "fixtures/state_case.gd"
## Seeded edits of a nested collection, by the tick and by the server, on a link that loses packets.


func _edit(value: Variant, random: RandomNumberGenerator, depth := 0) -> void:
	var choices := [random.randi() % 9, random.randf(), &"name", Vector2i.ONE, null, [], {}]
	var item: Variant = choices[random.randi() % (choices.size() if depth < 3 else 5)]
	var places: Array = value.keys() if value is Dictionary else range(value.size())
	var place: Variant = null if places.is_empty() else places[random.randi() % places.size()]
	if place != null and typeof(value[place]) >= TYPE_DICTIONARY and random.randf() < 0.8:
		_edit(value[place], random, depth + 1)
	elif place != null and random.randi() % 6 < places.size():
		if value is Dictionary:
			value.erase(place)
		else:
			value.remove_at(place)
	elif value is Dictionary:
		value[random.randi() % 8] = item
	else:
		value.insert(random.randi() % (value.size() + 1), item)


func test_every_peer_ends_with_the_server_s_value() -> void:
	var edit_on_press := func(it: Packer) -> void:
		var random := RandomNumberGenerator.new()
		random.seed = it.count
		it.count += 1
		_edit(it.bag[&"keys"], random)
	await play(["bag", "count"], on_press(edit_on_press), {}, 0.1)
	var held := copies().map(func(it: Packer) -> Array: return it.bag[&"keys"])
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for bout: int in 6:
		for step: int in 40:
			_edit(on_server.bag[&"keys"], random)
			await press()
		await ticks(60)
		for keys: Array in held:
			check_same(keys, on_server.bag[&"keys"], "the array that was there from the start")
	check_same((await join_late()).bag, on_server.bag, "on a late joiner")
	check(corrections.size() > 100, "the player has been rolling back: %d" % corrections.size())
