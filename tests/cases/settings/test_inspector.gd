extends "res://support/test_case.gd"
## The settings as the inspector is told of them.

const GROUPS := {
	"Networked":
	[
		"shape",
		"is_trigger",
		"radius",
		"height",
		"extent",
		"features",
		"input_authority_behavior",
		"state_authority_behavior",
		"proxy_interpolation_mode",
		"allow_client_teleports",
	],
	"Local":
	[
		"processors",
		"teleport_threshold",
		"max_penetration_steps",
		"ccd_radius_multiplier",
		"anti_jitter_distance",
		"prediction_correction_speed",
		"networked_interactions",
		"compress_network_position",
		"force_single_overlap_query",
		"force_predicted_look_rotation",
		"suppress_convex_mesh_colliders",
	],
}


func test_settings_are_grouped_and_numbers_have_ranges() -> void:
	var character := KinematicCharacterController.new()
	add_child(character)
	var group := ""
	var found := {}
	for property: Dictionary in character.get_property_list():
		if property.usage & PROPERTY_USAGE_GROUP:
			group = property.name
		elif property.usage & PROPERTY_USAGE_EDITOR:
			found[property.name] = property.merged({"group": group})
	for title: String in GROUPS:
		for setting: String in GROUPS[title]:
			check_eq(found[setting].group, title, "the group of " + setting)
			if found[setting].type in [TYPE_FLOAT, TYPE_INT]:
				check(found[setting].hint != PROPERTY_HINT_NONE, setting + " has a hint")
	check(found.radius.hint_string.ends_with("or_greater,suffix:m"), "radius has a unit")
	check("radians_as_degrees" in found.max_ground_angle.hint_string, "angles are in degrees")
