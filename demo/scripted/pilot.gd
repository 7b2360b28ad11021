extends Node
## Plays this machine's fighter through the input actions: it runs at the nearest enemy and fires at
## where it sees that enemy.

const Fighter := preload("res://fighter/fighter.gd")

## It fires rockets only from further than this, in metres.
const SAFE_DISTANCE := 7.0

var _lobby: KCCLobby


func _init(lobby: KCCLobby) -> void:
	name = "Pilot"
	_lobby = lobby


func _physics_process(_delta: float) -> void:
	var own := _lobby.get_player(multiplayer.get_unique_id()) as Fighter
	var enemy := _nearest_to(own) if own else null
	if enemy == null:
		return
	var eye := own.aim().origin
	var chest := enemy.global_position + Vector3.UP * enemy.height * 0.8
	var is_in_sight: bool = own.cast_ray(eye, chest).get("collider") == enemy
	var way := chest - eye if is_in_sight else _way_to(own, enemy.global_position)
	var look := Fighter.angles_of(way)
	own.set_look_rotation(look.x, look.y)
	var is_far := way.length() > SAFE_DISTANCE
	_hold(&"move_forward", is_far or not is_in_sight)
	_hold(&"jump", own.is_on_wall())
	_hold(&"fire", is_in_sight)
	_hold(&"rocket", is_in_sight and is_far and own.rockets > 2)


func _nearest_to(own: Fighter) -> Fighter:
	var nearest: Fighter
	var least := INF
	for other: Node3D in _lobby.get_players():
		var distance := other.global_position.distance_to(own.global_position)
		if other is Fighter and other != own and other.health > 0 and distance < least:
			nearest = other
			least = distance
	return nearest


func _way_to(own: Fighter, place: Vector3) -> Vector3:
	var map := own.get_world_3d().navigation_map
	if NavigationServer3D.map_get_iteration_id(map) > 0:
		for corner: Vector3 in NavigationServer3D.map_get_path(
			map, own.global_position, place, true
		):
			var way := (corner - own.global_position).slide(Vector3.UP)
			if way.length() > 0.6:
				return way
	return place - own.global_position


func _hold(action: StringName, is_down: bool) -> void:
	if is_down:
		Input.action_press(action)
	else:
		Input.action_release(action)
