extends Control
## The local fighter's health and rockets, and the flashes for hits that it lands and takes.

const Fighter := preload("res://fighter/fighter.gd")
const Teams := preload("res://fighter/teams.gd")

const HEAD_SHOT_COLOR := Color(1.0, 0.25, 0.2)
const FLASH_SECONDS := 0.35

var fighter: Fighter:
	set(value):
		fighter = value
		visible = fighter != null
		set_process(visible)
		if fighter:
			fighter.damaged.connect(_flash.bind(%Wound, Color.WHITE))
			fighter.hit_landed.connect(_on_hit_landed)


func _process(_delta: float) -> void:
	%Numbers.text = "Health %d     Rockets %d" % [fighter.health, fighter.rockets]
	%Health.value = fighter.health
	%Health.self_modulate = Teams.color_of(fighter.team)


func _on_hit_landed(is_head_shot: bool) -> void:
	_flash(%HitMarker, HEAD_SHOT_COLOR if is_head_shot else Color.WHITE)
	%HitSound.pitch_scale = 1.5 if is_head_shot else 1.0
	%HitSound.play()


func _flash(control: Control, color: Color) -> void:
	create_tween().tween_property(control, "modulate", Color(color, 0.0), FLASH_SECONDS).from(color)
