extends "res://support/test_case.gd"
## The manual's reference keeps up with the settings.


func test_every_setting_is_in_the_reference() -> void:
	var page := FileAccess.get_file_as_string(
		ProjectSettings.globalize_path("res://../docs/settings.md")
	)
	for property: Dictionary in ClassDB.class_get_property_list(
		"KinematicCharacterController", true
	):
		if property.usage & PROPERTY_USAGE_EDITOR:
			check("`%s`" % property.name in page, property.name)
	for setting: Dictionary in ProjectSettings.get_property_list():
		if setting.name.begins_with("kcc/"):
			check("`%s`" % setting.name.trim_prefix("kcc/") in page, setting.name)
