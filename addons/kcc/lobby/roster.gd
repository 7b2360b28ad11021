extends Node
## The parent of a lobby's players, with the MultiplayerSpawner that copies them to every peer.

## How far apart players start when they share a place, in metres.
const SPACING := 1.5
## The angle between one player and the next around a shared spawn point. It spreads any number of
## players evenly over a disc.
const GOLDEN_ANGLE := PI * (3.0 - sqrt(5.0))

var player_scene: PackedScene

var _spawner := MultiplayerSpawner.new()
## The peer in each starting slot. A slot is reused after its peer leaves.
var _slots: Array[int] = []


## Whether a scene can be a player.
static func is_character(scene: PackedScene) -> bool:
	if scene == null or not scene.can_instantiate():
		return false
	var root := scene.instantiate()
	var verdict := root is KinematicCharacterController
	root.free()
	return verdict


func _init() -> void:
	_spawner.name = "Spawner"
	_spawner.spawn_path = ^".."
	_spawner.spawn_function = _build_player
	add_child(_spawner)


## On the server: spawns a peer's player at one of the places, or beside it once all are taken.
func add(peer: int, places: Array[Transform3D]) -> void:
	var slot := _slots.find_custom(func(holder: int) -> bool: return not has_node(str(holder)))
	if slot < 0:
		slot = _slots.size()
		_slots.append(peer)
	_slots[slot] = peer
	var lap := floori(float(slot) / places.size())
	var aside := KCCMath.turn(Vector3.UP, (lap - 1) * GOLDEN_ANGLE).x * SPACING * sqrt(lap)
	_spawner.spawn([peer, places[slot % places.size()].orthonormalized().translated_local(aside)])


func players() -> Array[KinematicCharacterController]:
	var found: Array[KinematicCharacterController] = []
	for child: Node in get_children():
		if child is KinematicCharacterController:
			found.append(child)
	return found


## Removes the players from the tree at once, so that the next game can reuse their node names.
func clear() -> void:
	for player: KinematicCharacterController in players():
		if player.is_inside_tree():
			remove_child(player)
		player.queue_free()


func _build_player(details: Array) -> Node:
	var player: KinematicCharacterController = player_scene.instantiate()
	player.name = str(details[0])
	player.input_authority = details[0]
	player.transform = details[1]
	if player is KCCCharacterBody:
		# The place is for the feet, and such a scene may have its origin anywhere.
		player.translate(player._kcc_get_origin_offset())
	return player
