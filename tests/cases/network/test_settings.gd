extends "res://cases/network/match_case.gd"
## Which settings travel.

const NETWORKED := {
	"is_trigger": true,
	"radius": 0.5,
	"height": 2.5,
	"extent": 0.0625,
	"collision_layer": 6,
	"collision_mask": 9,
	"features": 5,
	"ccd_mode": 1,
	"input_authority_behavior": 1,
	"state_authority_behavior": 1,
	"allow_client_teleports": true,
	"kinematic_speed": 3.0,
	"gravity": Vector3(0, -8, 0),
	"air_acceleration": INF,
}
const LOCAL := {
	"teleport_threshold": 4.0,
	"anti_jitter_distance": Vector2(0.5, 0.5),
	"prediction_correction_speed": 2.0,
	"compress_network_position": true,
	"force_predicted_look_rotation": true,
}
const MOVEMENT_LOCAL := {
	"max_penetration_steps": 3,
	"ccd_radius_multiplier": 0.5,
	"networked_interactions": 2,
	"force_single_overlap_query": true,
	"suppress_convex_mesh_colliders": true,
}


func test_networked_settings_reach_every_client_and_a_late_joiner() -> void:
	await start()
	var settings := NETWORKED.merged({"shape": 0})
	for setting: String in settings:
		on_server.set(setting, settings[setting])
	await ticks(30)
	var late := network.join().get_node("Player")
	await ticks(60)
	for character: Node in [on_client, on_onlooker, late]:
		for setting: String in settings:
			check_eq(character.get(setting), settings[setting], "%s on %s" % [setting, character])


func test_a_clients_override_is_reverted_before_the_next_tick() -> void:
	await start()
	on_client.set_input_direction(Vector3.RIGHT)
	await ticks(20)
	for character: Node in [on_client, on_onlooker]:
		for setting: String in NETWORKED:
			character.set(setting, NETWORKED[setting])
	await ticks(1)
	for character: Node in [on_client, on_onlooker]:
		for setting: String in NETWORKED:
			check_eq(character.get(setting), on_server.get(setting), setting)
	await ticks(30)
	check_eq(on_server.kinematic_speed, 6.0, "the server never hears of it")
	check_eq(corrections, [], "corrections")


func test_local_settings_never_travel() -> void:
	await start()
	var defaults := Build.character(self)
	for setting: String in LOCAL:
		on_server.set(setting, LOCAL[setting])
	on_onlooker.teleport_threshold = 9.0
	await ticks(60)
	for setting: String in LOCAL:
		check_eq(on_client.get(setting), defaults.get(setting), setting)
	check_eq(on_onlooker.teleport_threshold, 9.0, "a client keeps its own")
	check_eq(on_server.teleport_threshold, 4.0, "and so does the server")


func test_a_local_setting_that_affects_movement_and_differs_is_named() -> void:
	await start()
	for setting: String in MOVEMENT_LOCAL:
		var before: Variant = on_client.get(setting)
		on_server.set(setting, MOVEMENT_LOCAL[setting])
		await ticks(180)
		expect_warning(setting)
		check_eq(on_client.get(setting), before, setting)
		on_client.set(setting, MOVEMENT_LOCAL[setting])
