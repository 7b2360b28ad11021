extends "res://support/test_case.gd"

const Haste := preload("res://cases/processors/fixtures/haste.gd")

const CLASS := &"KinematicCharacterController"

var _path := OS.get_temp_dir().path_join("kcc_scene_%d.tscn" % OS.get_process_id())


func _exit_tree() -> void:
	DirAccess.remove_absolute(_path)


func test_untouched_defaults_leave_nothing_in_the_scene() -> void:
	for type: StringName in [CLASS, &"KCCPlatform", &"KCCProcessorCarrier"]:
		var node: Node = ClassDB.instantiate(type)
		if type == CLASS:
			add_child(node)
		var state := _save(node).get_state()
		check_eq(state.get_node_property_count(0), 0, FileAccess.get_file_as_string(_path))
		check_eq(state.get_connection_count(), 0, "connections of %s" % type)
		node.free()


func test_every_setting_survives_saving() -> void:
	var character := KinematicCharacterController.new()
	var changed := {}
	for property: Dictionary in _stored_properties():
		var old: Variant = character.get(property.name)
		character.set(property.name, _other_value(property, old))
		changed[property.name] = character.get(property.name)
		check(changed[property.name] != old, "%s was changed" % property.name)
	check(changed.size() > 35, "the settings were found")
	var loaded := _save(character).instantiate()
	check_eq(loaded.processors.size(), 1, "processors")
	changed.erase("processors")
	for property: String in changed:
		check_eq(loaded.get(property), changed[property], property)
	check_eq(loaded.ground_acceleration, INF, "an instant acceleration")
	character.free()
	loaded.free()


func test_the_snapshot_can_be_picked_and_is_never_saved() -> void:
	var character := KinematicCharacterController.new()
	add_child(character)
	await ticks(2)
	check(not character.snapshot.is_empty(), "there is a snapshot")
	_save(character)
	check("snapshot" not in FileAccess.get_file_as_string(_path), "it is not saved")
	for property: Dictionary in character.get_property_list():
		if property.name == "snapshot":
			check(property.usage & PROPERTY_USAGE_EDITOR != 0, "the picker lists it")


func test_a_scene_with_a_processor_loads_on_a_thread() -> void:
	var character := KinematicCharacterController.new()
	character.processors = [Haste.new()]
	character.processors[0].duration = 3.0
	_save(character)
	character.free()
	ResourceLoader.load_threaded_request(_path, "", true, ResourceLoader.CACHE_MODE_IGNORE)
	while ResourceLoader.load_threaded_get_status(_path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		await frames(1)
	var loaded: Node = ResourceLoader.load_threaded_get(_path).instantiate()
	check_eq(loaded.processors[0].duration, 3.0, "the processor's export")
	loaded.free()


func _stored_properties() -> Array[Dictionary]:
	return ClassDB.class_get_property_list(CLASS, true).filter(
		func(property: Dictionary) -> bool: return property.usage & PROPERTY_USAGE_STORAGE != 0
	)


func _other_value(property: Dictionary, old: Variant) -> Variant:
	var processors: Array[KCCProcessor] = [KCCProcessor.new()]
	match typeof(old):
		TYPE_FLOAT:
			var is_rate: bool = property.name.ends_with("acceleration")
			return INF if is_rate else old * 0.9 + 0.0123
		TYPE_INT:
			return absi(old - 1)
		TYPE_BOOL:
			return not old
	var others := {
		TYPE_VECTOR2: Vector2(0.01, 0.02),
		TYPE_VECTOR3: Vector3(0.3, 0.7, 0.1),
		TYPE_ARRAY: processors,
		TYPE_PACKED_STRING_ARRAY: PackedStringArray(["speed"]),
	}
	return others[typeof(old)]


func _save(node: Node) -> PackedScene:
	var scene := PackedScene.new()
	scene.pack(node)
	ResourceSaver.save(scene, _path)
	return ResourceLoader.load(_path, "", ResourceLoader.CACHE_MODE_IGNORE)
