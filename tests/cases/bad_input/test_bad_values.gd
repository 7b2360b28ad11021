extends "res://support/test_case.gd"
## A meaningless value gets one error that names it, and the old value stays.

const Build := preload("res://support/build.gd")

const BAD_SETTINGS := {
	"shape": [2, -1],
	"radius": [0.0, -1.0, INF, 1e30],
	"height": [0.0, -1.0, INF],
	"extent": [-0.1, INF],
	"features": [8, -1],
	"ccd_mode": [2],
	"input_authority_behavior": [2],
	"state_authority_behavior": [-1],
	"proxy_interpolation_mode": [7],
	"kinematic_speed": [-1.0, INF],
	"jump_speed": [-1.0, INF],
	"gravity": [Vector3.INF],
	"up_direction": [Vector3.ZERO, Vector3.INF],
	"ground_acceleration": [-1.0, -INF],
	"air_acceleration": [-1.0],
	"max_ground_angle": [-0.1, 45.0],
	"mass": [0.0],
	"input_authority": [-1, 1 << 31],
	"max_penetration_steps": [0, -3, 1 << 40],
	"ccd_radius_multiplier": [0.1, 1.0],
	"anti_jitter_distance": [Vector2(-1, 0)],
	"networked_interactions": [-1, 1000],
}
const NANS := {TYPE_FLOAT: NAN, TYPE_VECTOR2: Vector2(0, NAN), TYPE_VECTOR3: Vector3(0, NAN, 0)}
const VECTOR_COMMANDS: Array[String] = [
	"set_input_direction",
	"jump",
	"teleport",
	"set_dynamic_velocity",
	"set_kinematic_velocity",
	"add_external_velocity",
	"add_external_acceleration",
	"add_external_impulse",
	"add_external_force",
	"add_external_delta",
]


class Careless:
	extends KinematicCharacterController

	var is_careless := false

	func _gather_input(input: KCCInput) -> void:
		if is_careless:
			input.direction = Vector3.INF


func refuse(object: Object, property: String, value: Variant) -> void:
	var before: Variant = object.get(property)
	object.set(property, value)
	expect_error(property + " must be")
	check_eq(object.get(property), before, "%s after %s" % [property, value])


func test_meaningless_settings() -> void:
	var character := Build.character(self)
	for setting: String in BAD_SETTINGS:
		for value: Variant in BAD_SETTINGS[setting]:
			refuse(character, setting, value)


func test_nan_in_every_setting_and_every_field_of_the_data() -> void:
	var character := Build.character(self)
	for object: Object in [character, character.fixed_data]:
		var type := object.get_class()
		for property: Dictionary in ClassDB.class_get_property_list(type, true):
			if property.type in NANS and ClassDB.class_get_property_setter(type, property.name):
				refuse(object, property.name, NANS[property.type])


func test_infinite_accelerations_and_values_beyond_the_sliders_are_legal() -> void:
	var legal := {
		"ground_acceleration": INF, "air_acceleration": INF, "height": 40.0, "radius": 8.0
	}
	var character := Build.character(self, Vector3.ZERO, legal)
	character.set_input_direction(Vector3.RIGHT)
	await ticks(2)
	for setting: String in legal:
		check_eq(character.get(setting), legal[setting], setting)
	check_near(character.position.x, 0.2, 1e-5, "it moves")


func test_meaningless_arguments() -> void:
	Build.ground(self)
	var character := Build.character(self)
	await ticks(2)
	for bad: float in [NAN, INF]:
		for command: String in VECTOR_COMMANDS:
			character.call(command, Vector3(0, 0, bad))
			expect_error(command + " must be finite")
		for command: String in ["set_look_rotation", "add_look_rotation"]:
			character.call(command, 0.0, bad)
			expect_error(command + " must be finite")
	character.emit_event(&"")
	expect_error("emit_event")
	character.invoke_on_spawn(Callable())
	expect_error("invoke_on_spawn")
	character.add_modifier(null)
	expect_error("add_modifier")
	character.set_ignore_collider(null)
	expect_error("set_ignore_collider")
	await ticks(2)
	check_eq(character.transform, Transform3D.IDENTITY, "nothing was done")


func test_a_meaningless_input_or_position() -> void:
	Build.ground(self)
	var character: Careless = Build.character(self, Vector3.ZERO, {"script": Careless})
	await ticks(2)
	character.is_careless = true
	await ticks(1)
	character.is_careless = false
	expect_error("direction must be finite")
	character.position = Vector3(NAN, 0, 0)
	await ticks(1)
	expect_error("position must be finite")
	check_eq(character.position, Vector3.ZERO, "position")


func test_extreme_but_legal_values_stay_finite() -> void:
	Build.ground(self)
	var extremes := {"kinematic_speed": 1e9, "ground_acceleration": INF, "air_acceleration": INF}
	var character := Build.character(self, Vector3.ZERO, extremes.merged({"mass": 0.001}))
	character.set_input_direction(Vector3(1e9, 0, 1e9))
	for tick: int in 10:
		character.add_external_impulse(Vector3(1e9, -1e9, 0))
		character.add_look_rotation(1e9, -1e9)
		await ticks(1)
	check(character.transform.is_finite(), "the transform is finite")
	check(character.position.x > 10.0, "and it has moved")
