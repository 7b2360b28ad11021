extends "res://bench/timed_match.gd"
## What a rollback of 12 ticks costs a client, beside one tick of its scripted player.
##
## godot --headless --fixed-fps 60 --path tests -s res://bench/replay.gd -- [--others=16] [--gap=4]
##
## All run the crowd's script, in circles that begin --gap metres apart. The player's tick is what
## one more of them adds to a frame of a game with no clients.

const Build := preload("res://support/build.gd")
const Dasher := preload("res://bench/crowd/dasher.gd")
const Flags := preload("res://support/flags.gd")
const Report := preload("res://support/report.gd")

const DEFAULTS := {"others": "16", "gap": "4"}


class Player:
	extends Dasher
	var surprises := 0

	func _init() -> void:
		networked_properties = ["dash_cooldown", "surprises"]

	func _gather_input(input: KCCInput) -> void:
		direction = Vector3.RIGHT.rotated(Vector3.UP, fixed_data.tick * 0.05)
		super(input)


func _initialize() -> void:
	var options := Flags.read(DEFAULTS)
	var others := int(options.others)
	await process_frame
	Report.print_features(root.world_3d)
	await start_match(_fill.bind(others, float(options.gap), 0), 0)
	var few := (await watch()).x
	await start_match(_fill.bind(others * 3, float(options.gap), 0), 0)
	var tick := ((await watch()).x - few) / (others * 2)
	await start_match(_fill.bind(others, float(options.gap), Network.FIRST_CLIENT), 1)
	var player: Player = _network.server.get_node("Player")
	var rollback := await time_rollback(func() -> void: player.surprises += 1) * 1000.0
	var figures := [tick, rollback, rollback / tick, player.fixed_data.real_velocity.length()]
	print("tick_us=%.2f rollback_us=%.1f ticks=%.1f speed=%.2f" % figures)
	_network.free()
	quit()


## The player is in the middle of the others.
func _fill(machine: Node, others: int, gap: float, authority: int) -> void:
	Build.box(machine, Vector3(-200, -1, -200), Vector3(200, 0, 200), "Ground")
	Build.character(
		machine, Vector3.ZERO, {"script": Player, "name": "Player", "input_authority": authority}
	)
	for i: int in others:
		var place := Vector3.RIGHT.rotated(Vector3.UP, i * 2.4) * gap * sqrt(i + 1.0)
		Build.character(machine, place, {"script": Player, "name": "Other%d" % i})
