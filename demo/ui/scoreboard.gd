extends Control
## The scores, the latest deaths, and a banner for the winner.

const Fighter := preload("res://fighter/fighter.gd")
const Rules := preload("res://arena/rules.gd")
const Teams := preload("res://fighter/teams.gd")

const FEED_SECONDS := 5.0

var _feed: Array[String] = []

@onready var _rules: Rules = owner.rules


func _ready() -> void:
	owner.lobby.player_spawned.connect(_on_player_spawned)


func _process(_delta: float) -> void:
	visible = not _rules.scores.is_empty() and not %Overlay.visible
	var own := owner.player as Fighter
	var rows := "First to %d\n[table=2]" % _rules.goal
	for team: StringName in _rules.ranking():
		var title := _colored(team) + (" (you)" if own and own.team == team else "")
		rows += "[cell padding=0,0,18,0]%s[/cell][cell]%d[/cell]" % [title, _rules.scores[team]]
	%Scores.text = rows + "[/table]"
	%Feed.text = "\n".join(_feed)
	%Banner.text = "%s wins" % _rules.winner if _rules.winner else ""
	%Banner.self_modulate = Teams.color_of(_rules.winner).lightened(0.3)


func _on_player_spawned(player: Node) -> void:
	if player is Fighter:
		player.died.connect(_on_death.bind(player))


func _on_death(killer: StringName, cause: StringName, victim: Fighter) -> void:
	var by := "" if killer == victim.team else _colored(killer)
	_feed.append("%s  %s  %s" % [by, cause, _colored(victim.team)])
	create_tween().tween_callback(func() -> void: _feed.pop_front()).set_delay(FEED_SECONDS)


static func _colored(team: StringName) -> String:
	return "[color=#%s]%s[/color]" % [Teams.color_of(team).lightened(0.3).to_html(), team]
