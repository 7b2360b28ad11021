extends "res://support/test_case.gd"
## Every shipped ability, set up by its recipe in docs/abilities.md, has its effect: offline under
## the sync test, and on a client that is never corrected.

const Network := preload("res://support/network.gd")
const Performer := preload("res://cases/abilities/performer.gd")
const Trials := preload("res://cases/abilities/trials.gd")

const ROUND_TRIP := 0.15
## The tests draw 60 frames a second, so at this rate Predict Render has frames between its ticks.
const SLOW_TICK_RATE := 20

var _tick_rate := Engine.physics_ticks_per_second


func _exit_tree() -> void:
	Engine.physics_ticks_per_second = _tick_rate


func test_every_script_has_a_recipe_and_every_recipe_a_trial() -> void:
	var recipes := ""
	for heading: String in Trials.TRIALS:
		recipes += Trials.Manual.code("abilities.md", heading)
	for file: String in DirAccess.get_files_at("res://addons/kcc/abilities"):
		if file.ends_with(".gd"):
			var script: GDScript = load("res://addons/kcc/abilities".path_join(file))
			check(recipes.contains(script.get_global_name() + ".new()"), file + " has a recipe")


func test_offline_under_the_sync_test() -> void:
	Trials.build(self, {"sync_test": true})
	await ticks(10)
	await _perform(_cast(self, self))


func test_root_motion_stops_with_its_tree() -> void:
	Trials.build(self, {})
	var walker: Performer = get_node("Root motion")
	Trials.start(walker)
	await ticks(20)
	walker.get_node("AnimationTree").active = false
	await ticks(10)
	check(walker.position.z < -0.5 and walker.speed(0.45) == 0.0, "it has walked, and stands")


func test_over_the_network_under_interpolate_render() -> void:
	await _perform_online(KinematicCharacterController.INTERPOLATE_RENDER)


func test_over_the_network_under_predict_render() -> void:
	Engine.physics_ticks_per_second = SLOW_TICK_RATE
	await _perform_online(KinematicCharacterController.PREDICT_RENDER)


func _perform_online(behavior: int) -> void:
	var rate := Engine.physics_ticks_per_second
	var properties := {
		"input_authority": Network.FIRST_CLIENT,
		"input_authority_behavior": behavior,
		"state_authority_behavior": behavior,
	}
	var network := Network.new(Trials.build.bind(properties), roundi(ROUND_TRIP * rate))
	add_child(network)
	var client := network.join()
	await ticks(3 * rate)
	await _perform(_cast(client, network.server))
	await ticks(rate)
	for heading: String in Trials.TRIALS:
		var ours: Performer = client.get_node(heading)
		var theirs: Performer = network.server.get_node(heading)
		var truth := theirs.fixed_data
		check_eq(ours.corrections, 0, heading + ": corrections")
		check_eq(ours.events, theirs.events, heading + ": events")
		if ours.is_proxy():
			check_near(ours.position, truth.target_position, 0.01, heading + ": proxy")
		else:
			var guess := ours.get_history_data(truth.tick)
			check_eq(guess.target_position, truth.target_position, heading + ": position")


# The characters whose input is made on these machines.
func _cast(player: Node, server: Node) -> Array[Performer]:
	var cast: Array[Performer] = []
	for heading: String in Trials.TRIALS:
		cast.append((server if heading == "Bot" else player).get_node(heading))
	if player != server:
		player.get_node("Bot").process_mode = PROCESS_MODE_INHERIT
	return cast


func _perform(cast: Array[Performer]) -> void:
	time_limit = 90.0
	for performer: Performer in cast:
		Trials.start(performer)
	await ticks(roundi(Trials.SECONDS * Engine.physics_ticks_per_second) + 1)
	for performer: Performer in cast:
		call("_check_" + String(performer.name).to_snake_case(), performer)


func _check_sprint(it: Performer) -> void:
	check_near(it.speed(0.9), 6.0, 0.01, "walking")
	check_near(it.speed(1.9), 9.0, 0.01, "sprinting")
	check_near(it.speed(2.9), 6.0, 0.01, "walking again")


func _check_crouch(it: Performer) -> void:
	check_near(it.at(0.5).height, 1.0, 1e-6, "crouching")
	check_near(it.speed(0.5), 3.0, 0.01, "crouching speed")
	check_near(it.at(2.0).height, 1.0, 1e-6, "still down under the ceiling")
	check_near(it.at(3.5).height, 1.8, 1e-6, "standing beyond it")
	check_near(it.speed(3.5), 6.0, 0.01, "standing speed")


func _check_dash(it: Performer) -> void:
	check_near(it.at(0.1).real_velocity, Trials.GO * 20.0, 0.01, "dashing ahead")
	check_near(it.place(1.9).z, -5.5, 0.5, "one dash, as the second press is in the cooldown")
	check_near(it.at(2.45).real_velocity, Vector3.RIGHT * 20.0, 0.01, "a level dash in the air")
	check_eq(it.events, [&"dashed", &"jumped", &"dashed"], "dash events")


func _check_double_jump(it: Performer) -> void:
	check_near(it.peak(), 2.5, 0.2, "two jumps high")
	check_eq(it.events.count(&"jumped"), 4, "no third jump, and two more after landing")
	check_eq(it.events.count(&"double_jumped"), 2, "double jumps")


func _check_flying(it: Performer) -> void:
	check_near(it.at(0.9).real_velocity, Vector3.UP * 8.0, 0.01, "rising")
	check_near(it.at(1.9).real_velocity, Trials.GO * 8.0, 0.01, "flying level")
	check_eq(it.speed(2.9), 0.0, "hovering")
	check_near(it.at(3.35).real_velocity, Vector3.DOWN * 8.0, 0.01, "sinking")
	check(it.place(3.9).y > 3.0 and it.at(6.0).is_grounded, "falling once the flight is over")
	check_eq(it.events, [&"started_flying", &"stopped_flying"], "flight events")


func _check_carry(it: Performer) -> void:
	var parcel: Node3D = it.get_node("../Parcel")
	check_near(parcel.position.y, 0.25, 0.03, "off the table, on the floor")
	check(parcel.position.z > -1.0, "it is carried away, to %s" % parcel.position)
	check(parcel.position.z < it.position.z - 4.0, "it is thrown from %s" % it.position)
	check_eq(it.events, [&"picked_up", &"threw"], "carrying events")


func _check_jump_pad(it: Performer) -> void:
	check_near(it.peak(), 3.6, 0.35, "the height of the launch")
	check_eq(it.events, [&"launched"], "launches")


func _check_speed_zone(it: Performer) -> void:
	check_near(it.speed(0.7), 6.0, 0.01, "before the zone")
	check_near(it.speed(1.5), 12.0, 0.01, "in the zone")
	check_near(it.speed(2.9), 6.0, 0.01, "after the zone")


func _check_ice_zone(it: Performer) -> void:
	check_near(it.place(3.0).z - it.place(1.0).z, -4.5, 0.2, "the slide")
	check_eq(it.speed(3.0), 0.0, "at rest after it")


func _check_teleporter(it: Performer) -> void:
	check_near(it.place(2.0), Vector3(-3.5, 0, -33.5), 0.5, "walking on from the destination")
	check_near(it.at(2.0).look_yaw, PI / 2.0, 0.001, "facing as the destination does")
	check_eq(it.events, [&"teleported"], "teleports")
	check_eq(it.drawn_leaps, 1, "it is drawn without a glide or a flicker")


func _check_ladder(it: Performer) -> void:
	check_near(it.at(1.0).real_velocity, Vector3.UP * 3.0, 0.01, "climbing")
	check(it.place(1.6).y > 2.0 and it.speed(1.6) == 0.0, "hanging on")
	check_near(it.at(1.9).real_velocity, Vector3.DOWN * 3.0, 0.01, "climbing down")
	check(it.at(3.0).is_grounded and it.place(3.0).z > -1.5, "leaping off")
	check(it.at(6.0).is_grounded and it.place(6.0).z < -3.0, "walking on over the ledge")
	check_near(it.place(6.0).y, 4.0, 0.01, "the height of the ledge")


func _check_swimming(it: Performer) -> void:
	check_near(it.at(1.4).real_velocity.z, -3.0, 0.01, "swimming")
	check(it.at(2.0).real_velocity.y < -2.5, "diving")
	check(it.at(2.3).real_velocity.y > 1.0, "rising")
	check_near(it.place(4.7).y, -1.35, 0.25, "floating with the head out")
	check_near(it.at(4.7).real_velocity.y, 0.0, 0.05, "floating calmly")
	check(it.at(6.0).is_grounded and it.place(6.0).y > -0.01, "leaping out onto the bank")


func _check_gravity_zone(it: Performer) -> void:
	check_eq(it.at(2.0).up, Vector3.DOWN, "upside down")
	check(it.at(2.0).is_grounded, "walking on the ceiling")
	check_near(it.place(2.0).y, 5.0, 0.01, "the height of the ceiling")
	check_eq(it.at(6.0).up, Vector3.UP, "upright after leaving")
	check(it.at(6.0).is_grounded and it.fixed_data.collisions.is_empty(), "back on the floor")


func _check_planet(it: Performer) -> void:
	for seconds: int in range(1, 7):
		var radial := it.place(seconds) + Vector3.UP * Trials.PLANET_RADIUS
		check_near(radial.length(), Trials.PLANET_RADIUS, 0.02, "on the surface")
		check_near(it.at(seconds).up, radial.normalized(), 0.07, "upright on it")
	check(it.place(2.7).y < -9.5, "on the far side after half a lap")


func _check_root_motion(it: Performer) -> void:
	check_near(it.speed(2.0), Trials.STRIDE, 0.02, "the animation's speed")
	check_near(it.place(6.0), Trials.GO * Trials.STRIDE * 4.0, 0.15, "the animation's distance")
	check_near(it.at(6.0).look_yaw, PI / 2.0, 0.01, "the animation's turn")


func _check_bot(it: Performer) -> void:
	check_near(it.place(6.0), Vector3(0, 0, -12), 1.5, "the bot has gone round the wall")
	check_eq(it.speed(6.0), 0.0, "and stopped")
	check(it.at(6.0).look_yaw > 0.3, "facing its way")
