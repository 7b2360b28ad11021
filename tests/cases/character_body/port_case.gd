extends "res://support/test_case.gd"
## The base of the tests that port a CharacterBody3D script by the manual's text edits.

const Build := preload("res://support/build.gd")
const Network := preload("res://support/network.gd")

const EDITS := {
	"extends CharacterBody3D": "extends KCCCharacterBody",
	"func _physics_process(delta: float)": "func _tick(input: KCCInput, delta: float)",
	"Input.is_": "input.is_",
	"Input.get_": "input.get_",
}
const ACTIONS: Array[StringName] = [
	&"left", &"right", &"forward", &"back", &"jump", &"sprint", &"crouch"
]
const RUN_TICKS := 150

var _added_actions: Array[StringName] = []


func _enter_tree() -> void:
	ACTIONS.map(add_action)


func _exit_tree() -> void:
	ACTIONS.map(Input.action_release)
	_added_actions.map(Input.action_release)
	_added_actions.map(InputMap.erase_action)


## Adds an input action for the length of the test.
func add_action(action: StringName) -> void:
	if not InputMap.has_action(action):
		InputMap.add_action(action)
		_added_actions.append(action)


func original(title: String) -> GDScript:
	return load("res://cases/character_body/players/%s.gd" % title)


func port(title: String) -> GDScript:
	var script := GDScript.new()
	script.source_code = original(title).source_code
	for text: String in EDITS:
		script.source_code = script.source_code.replace(text, EDITS[text])
	script.reload()
	return script


## A player with the shape that a CharacterBody3D's scene has: a capsule 2 m tall round its origin.
func add_player(parent: Node, script: GDScript, feet: Vector3, properties := {}) -> PhysicsBody3D:
	var player: PhysicsBody3D = script.new()
	var holder := CollisionShape3D.new()
	holder.name = "Shape"
	holder.shape = CapsuleShape3D.new()
	player.add_child(holder)
	player.collision_layer = 2
	player.position = feet + Vector3.UP * 1.01
	if player is KCCCharacterBody and player.networked_properties.is_empty():
		var listed := func(title: String) -> bool: return title in player
		player.networked_properties = ["air_jumps", "steering_lock", "stamina", "fall"].filter(
			listed
		)
	for property: String in properties:
		player.set(property, properties[property])
	parent.add_child(player)
	return player


## Plays one tick of a run. Each action lists the ticks at which it goes down and up, in turn, and
## "mouse" the first and the last tick in which the mouse moves.
func play(keys: Dictionary, tick: int) -> void:
	await frames(1)
	for action: StringName in keys:
		var index: int = keys[action].find(tick)
		if action == &"mouse" and tick >= keys[action][0] and tick <= keys[action][1]:
			move_mouse()
		elif index >= 0:
			(Input.action_press if index % 2 == 0 else Input.action_release).call(action)
	await ticks(1)


func move_mouse() -> void:
	var event := InputEventMouseMotion.new()
	event.relative = Vector2(-7, 0)
	for viewport: Viewport in [get_viewport()] + find_children("*", "SubViewport", true, false):
		viewport.push_input(event)


## The furthest that a script and its port get from each other, in a level that `build` makes.
func widest_gap(
	title: String, build: Callable, feet: Vector3, keys: Dictionary, properties := {}
) -> float:
	var level := Node3D.new()
	add_child(level)
	build.call(level)
	var theirs := add_player(level, original(title), feet, properties)
	var ours := add_player(level, port(title), feet, properties)
	var gap := 0.0
	for tick: int in range(-10, RUN_TICKS):
		await play(keys, tick)
		gap = maxf(gap, ours.position.distance_to(theirs.position))
	ACTIONS.map(Input.action_release)
	level.free()
	return gap
