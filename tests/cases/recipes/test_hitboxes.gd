extends "recipe_case.gd"

const SHOTS := 8
## Added to a recipe's script, this makes a target that runs from side to side.
const RUNS := """
func _gather_input(input: KCCInput) -> void:
	input.direction = Vector3.LEFT if fixed_data.tick % 140 < 70 else Vector3.RIGHT
"""


func test_the_rifle_hits_the_head_and_the_body_of_a_runner_where_they_were_drawn() -> void:
	await _start_with(Manual.code("recipes.md", "Hitboxes") + RUNS, _add_skull)
	await _shoot(Vector3.ZERO)
	var left := 100 - 50 * SHOTS
	check_eq(values("Target", &"health"), [left, left, left], "after the head shots")
	await _shoot(Vector3.DOWN * 0.8)
	left -= 10 * SHOTS
	check_eq(values("Target", &"health"), [left, left, left], "after the body shots")


func test_a_hitbox_on_an_animated_bone_is_hit_where_it_was_drawn() -> void:
	var source := Manual.code("recipes.md", "Hitboxes", 1) + RUNS + "var health := 100"
	await _start_with(source, _add_swaying_skull)
	await _shoot(Vector3.ZERO)
	check_eq(network.server.get_node("Target").health, 100 - 50 * SHOTS, "health")
	check_eq(values("Target", &"animation"), [&"run", &"run", &"run"], "the animation")
	check(_skull().get_parent().position.x > 0.0, "the bone has left its rest pose")


func _start_with(target_source: String, equip: Callable) -> void:
	var rifle := recipe("Hitboxes")
	var runner := Manual.compile(target_source)
	var fill := func(machine: Node) -> void:
		var player := make_player(rifle, "Player", Network.FIRST_CLIENT)
		_add_skull(player)
		machine.add_child(player)
		var target := make_player(runner, "Target", Network.FIRST_CLIENT + 1, Vector3(0, 0, -12))
		equip.call(target)
		machine.add_child(target)
	await start(fill)


## Fires at a place relative to the skull, as the shooter's machine draws that.
func _shoot(offset: Vector3) -> void:
	var player: KCCPlayer = network.clients[0].get_node("Player")
	for shot: int in SHOTS:
		await drawn()
		var aim := _skull().global_position + offset - player.position - Vector3.UP * 1.6
		player.set_look_rotation(asin(aim.normalized().y), atan2(-aim.x, -aim.z))
		Input.action_press(&"fire")
		await ticks(3)
		Input.action_release(&"fire")
		await ticks(10)
	await ticks(40)


func _skull() -> Node3D:
	return network.clients[0].get_node("Target").find_child("Skull", true, false)


func _add_skull(parent: Node) -> void:
	var ball := SphereShape3D.new()
	ball.radius = 0.2
	Build.with_shape(KCCHitbox.new(), parent, ball, Vector3.UP * 1.6, "Skull")


func _add_swaying_skull(target: Node) -> void:
	var skeleton := Skeleton3D.new()
	skeleton.name = "Skeleton"
	skeleton.add_bone("Neck")
	target.add_child(skeleton)
	var attachment := BoneAttachment3D.new()
	attachment.name = "Neck"
	attachment.bone_name = "Neck"
	skeleton.add_child(attachment)
	_add_skull(attachment)

	var run := Animation.new()
	run.track_set_path(run.add_track(Animation.TYPE_POSITION_3D), ^"Skeleton:Neck")
	for key: int in 3:
		run.position_track_insert_key(0, key * 0.5, Vector3.RIGHT * (key % 2) * 2.0)
	var library := AnimationLibrary.new()
	library.add_animation(&"idle", Animation.new())
	library.add_animation(&"run", run)
	var animator := AnimationPlayer.new()
	animator.name = "AnimationPlayer"
	animator.add_animation_library(&"", library)
	target.add_child(animator)
