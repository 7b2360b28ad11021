extends Node
## What every peer has: a floor, a spawner of characters, and a way to ask the server a question.

signal answered(answer: Variant)

const Build := preload("res://support/build.gd")
const Walker := preload("res://process/walker.gd")

## Whether a MultiplayerSynchronizer carries the characters, rather than the built-in carrier.
var uses_synchronizer := false
var spawner := MultiplayerSpawner.new()
## On the server: the object whose methods answer questions.
var oracle: Object


func _init(with_synchronizer: bool) -> void:
	name = "Arena"
	uses_synchronizer = with_synchronizer
	Build.ground(self)
	spawner.name = "Spawner"
	spawner.spawn_path = ^".."
	spawner.spawn_function = _make_character
	add_child(spawner)


## The character of a peer, or null. That of peer 0 is the server's bot.
func character_of(peer: int) -> KinematicCharacterController:
	return get_node_or_null("Character%d" % peer)


## Calls a method of the oracle, and returns its result. One question may be open at a time.
func ask(method: StringName, arguments: Array = []) -> Variant:
	_hear_question.rpc_id(1, method, arguments)
	return await answered


## Waits for a condition, and says so first: that line explains a run that meets its time limit.
func until(description: String, condition: Callable) -> void:
	print("waiting until ", description)
	while not await condition.call():
		await get_tree().physics_frame


@rpc("any_peer", "reliable")
func _hear_question(method: StringName, arguments: Array) -> void:
	var sender := multiplayer.get_remote_sender_id()
	_hear_answer.rpc_id(sender, await oracle.callv(method, arguments))


@rpc("authority", "reliable")
func _hear_answer(answer: Variant) -> void:
	answered.emit(answer)


func _make_character(peer: int) -> Node:
	var character := Walker.new()
	character.name = "Character%d" % peer
	# They pass through each other, because nobody can predict another player's turn.
	character.collision_layer = 2
	# Clients are left to learn it from the carrier.
	if multiplayer.is_server():
		character.input_authority = peer
	if uses_synchronizer:
		var synchronizer := MultiplayerSynchronizer.new()
		synchronizer.name = "Synchronizer"
		synchronizer.replication_config = SceneReplicationConfig.new()
		synchronizer.replication_config.add_property(^".:snapshot")
		character.add_child(synchronizer)
	return character
