extends "res://cases/processors/fixtures/gameplay_case.gd"
## Hooks that fail, or that change the tree under a running tick.

const Broken := preload("res://cases/processors/fixtures/broken.gd")

const HOOKS: Array[String] = [
	"gather",
	"tick",
	"signal",
	"begin_move",
	"after_move_step",
	"enter",
	"stay",
	"exit",
	"interpolate"
]


## Notes where in a script each error was.
class Locator:
	extends Logger
	var files: Array[String] = []

	func _log_error(
		_function: String,
		file: String,
		_line: int,
		_code: String,
		_rationale: String,
		_editor_notify: bool,
		_error_type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		files.append(file)


func test_a_script_error_names_its_file_and_stops_nobody() -> void:
	var locator := Locator.new()
	OS.add_logger(locator)
	var healthy := await stand()
	var faulty := add_puppet(self, Vector3.BACK * 3.0, {"processors": [Broken.new()]})
	for character: KinematicCharacterController in [healthy, faulty]:
		character.set_input_direction(Vector3.RIGHT)
	await ticks(30)
	OS.remove_logger(locator)
	expect_error("get_index")
	check_eq(locator.files, [(Broken as Script).resource_path], "the error's file")
	check(healthy.position.x > 2.5 and faulty.position.x > 2.5, "both keep walking")


func test_a_hook_may_remove_its_own_character() -> void:
	await _from_every_hook(
		func(it: Puppet, _other: Puppet, _area: Area3D) -> void:
			it.get_parent().remove_child(it)
			it.queue_free()
	)


func test_a_hook_may_respawn_its_own_character() -> void:
	await _from_every_hook(
		func(it: Puppet, _other: Puppet, _area: Area3D) -> void:
			var parent := it.get_parent()
			parent.remove_child(it)
			parent.add_child(it),
		true
	)


func test_a_hook_may_reparent_characters_and_colliders() -> void:
	await _from_every_hook(
		func(it: Puppet, other: Puppet, area: Area3D) -> void:
			var holder := Node3D.new()
			it.add_sibling(holder)
			for node: Node3D in [it, other, area]:
				node.reparent(holder),
		true
	)


func test_a_hook_may_free_another_character_and_a_collider() -> void:
	await _from_every_hook(
		func(_it: Puppet, other: Puppet, area: Area3D) -> void:
			other.free()
			area.free(),
		true
	)


func test_a_processor_may_free_its_own_character() -> void:
	await _from_every_hook(
		func(it: Puppet, _other: Puppet, _area: Area3D) -> void: it.free(), false, HOOKS.slice(3)
	)


func test_a_hook_may_add_characters_and_colliders() -> void:
	await _from_every_hook(
		func(it: Puppet, _other: Puppet, _area: Area3D) -> void:
			var child := add_puppet(it.get_parent(), Vector3.BACK * 9.0)
			child.add_modifier(Probe.new())
			check(child.height_fits(1.0), "a query from the newcomer")
			zone(it.get_parent(), 2, 3, Probe.new(), "Another"),
		true
	)


func test_a_hook_may_change_options_and_command_others() -> void:
	await _from_every_hook(
		func(it: Puppet, other: Puppet, _area: Area3D) -> void:
			it.processors = []
			it.networked_properties = ["count"]
			other.add_external_impulse(Vector3.UP)
			other.position.z += 1.0,
		true
	)


func test_a_pick_up_that_frees_itself_is_taken_once() -> void:
	var probe := Probe.new()
	probe.actions.enter = func(_it: Puppet, _data: KCCData) -> void: probe.get_collider().free()
	zone(self, -1, 1, probe)
	add_puppet(self, Vector3.BACK)
	await stand()
	check_eq(probe.visits(), ["enter", "exit"], "visits by two characters")
	probe.actions.clear()


# Runs a deed once from each hook in turn, on a character that walks through a zone. The deed gets
# that character, another one and the zone. A third character must be none the worse.
func _from_every_hook(deed: Callable, survives := false, hooks := HOOKS) -> void:
	Build.ground(self)
	for hook: String in hooks:
		var room := Node3D.new()
		add_child(room)
		var probe := Probe.new()
		var area := zone(room, 0.5, 0.6, probe)
		var cast := [0.0, 4.0, 6.0].map(
			func(z: float) -> Node: return add_puppet(room, Vector3.BACK * z)
		)
		cast.append(area)
		var done := []
		var once := func(_argument: Variant = null, _another: Variant = null) -> void:
			if done.is_empty():
				done.append(true)
				deed.call(cast[0], cast[1], cast[3])
		probe.actions[hook] = once
		cast[0].set("on_" + hook, once)
		if hook == "signal":
			cast[0].landed.connect(once)
		for i: int in 25:
			for member: Variant in cast.slice(0, 3):
				if is_instance_valid(member):
					member.set_input_direction(Vector3.RIGHT)
			await ticks(1)
		check(not done.is_empty(), hook + " has run")
		check(cast[2].position.x > 2.0, hook + ": the bystander walks on")
		if survives:
			check(cast[0].data.real_velocity.x > 5.9, hook + ": the character walks on")
		room.free()
