extends KCCEntity
## The rules: who is which colour, the score, respawns and the win.
##
## The server runs them. Its variables are checked under Script State, so every peer has the score.

## On the server: the winner has had its moment, and the next match can start.
signal finished

const Fighter := preload("../fighter/fighter.gd")
const Teams := preload("../fighter/teams.gd")

const RESPAWN_SECONDS := 2.5

@export var lobby: KCCLobby
## The score that wins.
@export var goal := 10

var scores: Dictionary[StringName, int] = {}
var winner := &""

## On the server: the colour of each peer and bot.
var _teams: Dictionary[int, StringName] = {}


func _ready() -> void:
	lobby.player_spawned.connect(_on_player_spawned)
	lobby.level_change_finished.connect(_reset.unbind(1))
	lobby.ended.connect(_reset.unbind(1))
	multiplayer.peer_disconnected.connect(_on_peer_left)
	$Celebration.timeout.connect(finished.emit)


## The colours, with the best first.
func ranking() -> Array[StringName]:
	var teams: Array[StringName] = scores.keys()
	teams.sort_custom(func(a: StringName, b: StringName) -> bool: return scores[a] > scores[b])
	return teams


func _reset() -> void:
	if multiplayer.is_server():
		$Celebration.stop()
		_teams.clear()
		scores.clear()
		winner = &""


func _on_player_spawned(player: Node) -> void:
	if player is not Fighter or not multiplayer.is_server():
		return
	var id := lobby.get_lobby_id_of(player)
	if id not in _teams:
		var is_free := func(team: StringName) -> bool: return team not in scores
		_teams[id] = Teams.COLORS.keys().filter(is_free)[0]
		scores[_teams[id]] = 0
	player.team = _teams[id]
	player.died.connect(_on_death.bind(id))


func _on_peer_left(peer: int) -> void:
	if peer in _teams:
		scores.erase(_teams[peer])
		_teams.erase(peer)


func _on_death(killer: StringName, _cause: StringName, victim: int) -> void:
	if victim not in _teams:
		return
	lobby.respawn_player_of(victim, RESPAWN_SECONDS)
	if winner or killer not in scores:
		return
	scores[killer] = maxi(scores[killer] + (-1 if killer == _teams[victim] else 1), 0)
	if scores[killer] >= goal:
		winner = killer
		$Celebration.start()
