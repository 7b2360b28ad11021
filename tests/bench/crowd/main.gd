extends Node
## Whole-frame cost of a walking crowd, in microseconds per character per tick.
##
## godot --headless --fixed-fps 60 --path tests res://bench/crowd/main.tscn -- \
##     [--walker=body|kcc|ported] [--level=terrain|town|pen] [--count=500] [--area=1] \
##     [--scripted] [--idle]
##
## In the pen, walkers are packed closely and collide with each other. --area multiplies that of
## the other levels. --scripted gives each walker a script that sprints, dashes and jumps.
## A ported walker is a KCCCharacterBody, and needs that flag.

const Crowd := preload("res://bench/crowd/walkers.gd")
const Flags := preload("res://support/flags.gd")
const Report := preload("res://support/report.gd")

const TIMED_TURNS := 4


func _ready() -> void:
	var options := Flags.read(Crowd.DEFAULTS)
	var crowd := Crowd.new(options)
	add_child(crowd)
	await get_tree().process_frame
	crowd.spawn(int(options.count))
	await crowd.walk_one_turn()
	var elapsed := 0.0
	var walked := 0.0
	for i: int in TIMED_TURNS:
		var turn := await crowd.walk_one_turn()
		elapsed += turn.elapsed
		walked += turn.walked
	var moves := crowd.walkers.size() * TIMED_TURNS * Crowd.TICKS_PER_TURN
	var speed := walked / moves * Engine.physics_ticks_per_second
	var figures := [elapsed / moves, speed, crowd.count_fallen()]
	var spacing := " spacing=%.3f" % crowd.mean_spacing() if options.level == "pen" else ""
	Report.print_features(get_viewport().world_3d)
	print("us_per_move=%.3f mean_speed=%.2f fallen=%d" % figures, spacing)
	get_tree().quit()
