extends Node
## The parent of a lobby's players, with the MultiplayerSpawner that copies them to every peer.
##
## A player's id is its node's name. It is the id of its peer, or a negative number for a bot.
##
## Peers know a character by its path. So every other player of one id goes under a second parent,
## where the snapshots of the last one that are still on their way cannot reach it.

## On the server: the time has come to replace a player.
signal respawn_due(id: int)

## How far apart players start when they share a place, in metres.
const SPACING := 1.5
## The angle between one player and the next around a shared spawn point. It spreads any number of
## players evenly over a disc.
const GOLDEN_ANGLE := PI * (3.0 - sqrt(5.0))

var player_scene: PackedScene
var bot_scene: PackedScene

## The second parent. It is this node's sibling, so that a player's relative paths hold under both.
var annex := Node.new()

var _spawners: Array[MultiplayerSpawner] = []
## How many players each id has had in this game.
var _lives: Dictionary[int, int] = {}
## The peer in each starting slot. A slot is reused after its peer leaves.
var _slots: Array[int] = []
## The seconds until each waiting respawn.
var _countdowns: Dictionary[int, float] = {}


static func id_of(player: Node) -> int:
	return player.name.to_int()


## Whether a scene can be a player.
static func is_character(scene: PackedScene) -> bool:
	if scene == null or not scene.can_instantiate():
		return false
	var root := scene.instantiate()
	var verdict := root is KinematicCharacterController
	root.free()
	return verdict


func _init() -> void:
	name = "Players"
	annex.name = "RespawnedPlayers"
	for parent: Node in [self, annex]:
		var spawner := MultiplayerSpawner.new()
		spawner.name = "Spawner"
		spawner.spawn_path = ^".."
		spawner.spawn_function = _build_player
		parent.add_child(spawner)
		_spawners.append(spawner)


func _physics_process(delta: float) -> void:
	for id: int in _countdowns.keys():
		if _countdowns.has(id):
			_countdowns[id] -= delta
			if _countdowns[id] <= 0.0:
				_countdowns.erase(id)
				respawn_due.emit(id)


## On the server: spawns a player at one of the places, or beside it once all are taken.
func add(peer: int, places: Array[Transform3D]) -> void:
	var slot := _slots.find_custom(func(holder: int) -> bool: return player_of(holder) == null)
	if slot < 0:
		slot = _slots.size()
		_slots.append(peer)
	_slots[slot] = peer
	var lap := floori(float(slot) / places.size())
	var aside := KCCMath.turn(Vector3.UP, (lap - 1) * GOLDEN_ANGLE).x * SPACING * sqrt(lap)
	add_at(peer, places[slot % places.size()].translated_local(aside))


## On the server: spawns a player at a place.
func add_at(id: int, place: Transform3D) -> void:
	var lives: int = _lives.get(id, 0)
	_lives[id] = lives + 1
	_spawners[lives % _spawners.size()].spawn([id, place])


func respawn_after(id: int, seconds: float) -> void:
	_countdowns[id] = seconds


func player_of(id: int) -> KinematicCharacterController:
	return get_node(str(id)) if has_node(str(id)) else annex.get_node_or_null(str(id))


func players() -> Array[KinematicCharacterController]:
	var found: Array[KinematicCharacterController] = []
	for child: Node in get_children() + annex.get_children():
		if child is KinematicCharacterController:
			found.append(child)
	return found


## Removes a player from the tree at once, so that the next one can have its id.
func remove(id: int) -> void:
	_countdowns.erase(id)
	var player := player_of(id)
	if player:
		if player.is_inside_tree():
			player.get_parent().remove_child(player)
		player.queue_free()


func clear() -> void:
	for id: int in players().map(id_of):
		remove(id)
	_countdowns.clear()


## Lets the player of an id go for good.
func dismiss(id: int) -> void:
	_lives.erase(id)
	if player_of(id):
		player_of(id).queue_free()


## Forgets everything, as the game is over.
func reset() -> void:
	clear()
	_lives.clear()


func _build_player(details: Array) -> Node:
	var scene := bot_scene if details[0] < 0 else player_scene
	var player: KinematicCharacterController = scene.instantiate()
	player.name = str(details[0])
	player.input_authority = maxi(details[0], 0)
	player.transform = details[1]
	if player is KCCCharacterBody:
		# The place is for the feet, and such a scene may have its origin anywhere.
		player.translate(player._kcc_get_origin_offset())
	return player
