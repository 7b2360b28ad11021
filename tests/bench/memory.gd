extends SceneTree
## Resident memory per walking character, with its history full, and its growth over time.
##
## godot --headless --fixed-fps 60 --path tests -s res://bench/memory.gd -- \
##     [--level=town|terrain] [--count=2000] [--turns=30]
##
## A turn is a second of play. It runs on Linux only.

const Crowd := preload("res://bench/crowd/walkers.gd")
const Flags := preload("res://support/flags.gd")
const Report := preload("res://support/report.gd")
const Usage := preload("res://bench/usage.gd")

const DEFAULTS := {"walker": "kcc", "level": "town", "count": "2000", "turns": "30"}
## These bring in what all characters share, such as the mirror of the level and the threads.
const FIRST_WALKERS := 100
## Longer than the history.
const FILLING_TURNS := 4


func _initialize() -> void:
	var options := Flags.read(DEFAULTS.merged(Crowd.DEFAULTS))
	var count := int(options.count)
	var crowd := Crowd.new(options)
	root.add_child(crowd)
	await process_frame
	crowd.spawn(FIRST_WALKERS)
	await walk(crowd, FILLING_TURNS)
	var without := Usage.kilobytes()
	crowd.spawn(count)
	await walk(crowd, FILLING_TURNS)
	var filled := Usage.kilobytes()
	var speed := await walk(crowd, int(options.turns))
	var grown := Usage.kilobytes() - filled
	var figures := [(filled - without) / count, grown / count, speed, crowd.count_fallen()]
	Report.print_features(root.world_3d)
	print("kb_per_character=%.3f kb_grown=%.3f mean_speed=%.2f fallen=%d" % figures)
	quit()


## Returns the mean speed.
func walk(crowd: Crowd, turns: int) -> float:
	var walked := 0.0
	for i: int in turns:
		walked += (await crowd.walk_one_turn()).walked
	var seconds := float(turns * Crowd.TICKS_PER_TURN) / Engine.physics_ticks_per_second
	return walked / seconds / crowd.walkers.size()
