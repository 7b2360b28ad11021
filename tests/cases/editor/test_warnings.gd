extends "res://support/test_case.gd"

const Stamina := preload("stamina.gd")

var _character := KinematicCharacterController.new()


func _exit_tree() -> void:
	if not _character.is_inside_tree():
		_character.free()


func test_a_new_character_has_none() -> void:
	_character.rotation = Vector3(0.3, 1.0, 0.2)
	_check_warnings([])


func test_a_scaled_character() -> void:
	_character.scale = Vector3.ONE * 2.0
	_check_warnings(["Scale is lost"])


func test_an_empty_mask_unless_it_has_no_shape() -> void:
	_character.collision_mask = 0
	_check_warnings(["mask is empty"])
	_character.shape = KinematicCharacterController.SHAPE_NONE
	_check_warnings([])


func test_a_child_shape() -> void:
	_character.add_child(CollisionShape3D.new())
	_check_warnings(["its own capsule"])


func test_a_synchronizer_that_sends_the_transform() -> void:
	var synchronizer := MultiplayerSynchronizer.new()
	synchronizer.name = "Sync"
	var config := SceneReplicationConfig.new()
	synchronizer.replication_config = config
	_character.add_child(synchronizer)
	config.add_property(^".:snapshot")
	_check_warnings([])
	config.add_property(^".:position")
	_check_warnings(["Sync sends this node's position"])
	config.property_set_replication_mode(
		^".:position", SceneReplicationConfig.REPLICATION_MODE_NEVER
	)
	_check_warnings([])


func test_networked_properties_that_are_unknown_or_cannot_be_sent() -> void:
	_character.set_script(Stamina)
	_character.networked_properties = ["stamina @no_blend", "anything", "target", "slots"]
	_check_warnings([])
	_character.networked_properties = ["stamnia", "skin", "skins", "area", "stamina @secret"]
	_check_warnings(["no such variable", "its type", "its type", "its type", "is no mark"])


func test_a_script_that_replaces_what_is_checked_in_the_inspector() -> void:
	for way: String in ["=", "+="]:
		var script := GDScript.new()
		script.source_code = (
			"extends KinematicCharacterController\nvar ammo := 0\nfunc _init() -> void:\n"
			+ '\tnetworked_properties %s PackedStringArray(["ammo"])\n' % way
		)
		script.reload()
		_character.networked_properties = []
		_character.set_script(script)
		_check_warnings(
			Array(["drops the variables"] if way == "=" else [], TYPE_STRING, &"", null)
		)


func test_networked_properties_of_children() -> void:
	var child := Stamina.new()
	child.name = "Pet"
	_character.add_child(child)
	_character.networked_properties = ["Pet:stamina @owner_only", "Pet:rotation:x", "Pet:visible"]
	_check_warnings([])
	_character.networked_properties = ["Cat:stamina", "Pet:stamnia", "Pet:rotation:q", "Pet:skin"]
	_check_warnings(["no node at Cat", "no such property", "no such property", "its type"])


func _check_warnings(expected: Array[String]) -> void:
	var warnings := _character._get_kcc_warnings()
	if check_eq(warnings.size(), expected.size(), "warnings: %s" % warnings):
		for index: int in expected.size():
			check(expected[index] in warnings[index], warnings[index])
