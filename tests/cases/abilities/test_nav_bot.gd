extends "res://cases/processors/fixtures/gameplay_case.gd"
## What a bot does beyond its recipe: chasing, avoiding, and giving way to a player.

const Trials := preload("res://cases/abilities/trials.gd")


func _ready() -> void:
	Build.ground(self)
	var mesh := NavigationMesh.new()
	mesh.vertices = [
		Vector3(-20, 0, -20), Vector3(20, 0, -20), Vector3(20, 0, 20), Vector3(-20, 0, 20)
	]
	mesh.add_polygon([0, 1, 2, 3])
	Trials.add_region(self, mesh)


func _add_bot(at: Vector3) -> KCCNavBot:
	var bot := KCCNavBot.new()
	Build.character(self, at).add_child(bot)
	return bot


func test_it_chases_a_target_that_moves_and_stops_for_a_player() -> void:
	var bot := _add_bot(Vector3.ZERO)
	var character: KinematicCharacterController = bot.get_parent()
	bot.target = Marker3D.new()
	add_child(bot.target)
	for place: Vector3 in [Vector3(5, 0, 0), Vector3(5, 0, 6)]:
		bot.target.position = place
		await ticks(80)
		check_near(character.position, place, bot.target_desired_distance, "it has caught up")
	bot.target.position = Vector3(-15, 0, 0)
	await ticks(20)
	character.input_authority = 1
	await ticks(10)
	check_eq(character.data.real_velocity, Vector3.ZERO, "the host's player has it now")


func test_bots_with_avoidance_pass_each_other() -> void:
	var bots: Array[KCCNavBot] = [_add_bot(Vector3(-5, 0, 0)), _add_bot(Vector3(5, 0, 0.1))]
	await ticks(5)
	for bot: KCCNavBot in bots:
		bot.avoidance_enabled = true
		bot.target_position = Vector3(-bot.get_parent().position.x, 0, 0)
	var nearest := INF
	for i: int in 150:
		await ticks(1)
		nearest = minf(
			nearest, bots[0].get_parent().position.distance_to(bots[1].get_parent().position)
		)
	check(nearest > 0.8, "they never touch: %s" % nearest)
	for bot: KCCNavBot in bots:
		check_near(bot.get_parent().position, bot.target_position, 1.0, "arrived")
		check_eq(bot.get_parent().data.real_velocity, Vector3.ZERO, "at rest")
