extends RefCounted
## Where a lobby's players appear.

const GROUP := &"kcc_spawn_points"


## The places of the level that is being played. There is always at least one.
static func find(lobby: Node3D, level: Node) -> Array[Transform3D]:
	var is_here := func(node: Node) -> bool:
		return node is Node3D and node.multiplayer == lobby.multiplayer
	var points := lobby.get_tree().get_nodes_in_group(GROUP).filter(is_here)
	if points.is_empty():
		var inner_lobbies: Array = (
			level.find_children("*", "KCCLobby", true, false) if level else []
		)
		lobby = lobby if inner_lobbies.is_empty() else inner_lobbies[0]
		points = lobby.get_children().filter(func(child: Node) -> bool: return child is Marker3D)
	if points.is_empty():
		points.append(lobby)
	var places: Array[Transform3D] = []
	for point: Node3D in points:
		places.append(point.global_transform.orthonormalized())
	return places


## One of the half of the places that are furthest from any player. It is chosen at random, so that
## nobody can wait there.
static func away_from(
	players: Array[KinematicCharacterController], places: Array[Transform3D]
) -> Transform3D:
	var room := func(place: Transform3D) -> float:
		var nearest := INF
		for player: KinematicCharacterController in players:
			nearest = minf(nearest, player.global_position.distance_to(place.origin))
		return nearest
	var ranked := places.duplicate()
	ranked.shuffle()
	ranked.sort_custom(
		func(a: Transform3D, b: Transform3D) -> bool: return room.call(a) > room.call(b)
	)
	return ranked[randi() % ceili(ranked.size() / 2.0)]
