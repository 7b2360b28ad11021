extends "res://cases/mirror/mirror_case.gd"
## However a platform is moved, its rider keeps its place on it.

const Each := preload("res://cases/physics/each.gd")

## The rider's place on the platform.
const SPOT := Vector3(1, 0.2, 0.5)
const TRAVEL := Vector3(4, 2, 0)

var platform: Node3D


func _exit_tree() -> void:
	super()
	Engine.physics_ticks_per_second = 60
	get_tree().physics_interpolation = false


func board(body: Node3D, parent: Node = self) -> void:
	platform = body
	if body is CollisionObject3D:
		Build.with_box(body, parent, Vector3(-2, -0.2, -2), Vector3(2, 0.2, 2), "Platform")
	else:
		parent.add_child(body)
	spawn(SPOT)
	await ticks(5)


func animatable(is_synced: bool) -> AnimatableBody3D:
	var body := AnimatableBody3D.new()
	body.sync_to_physics = is_synced
	return body


## Moves a node by TRAVEL in 60 ticks, and turns it by a radian.
func drive(node: Node3D) -> void:
	var each := Each.new()
	var clock := [0]
	each.tick = func() -> void:
		clock[0] = mini(clock[0] + 1, 60)
		node.transform = placed(TRAVEL * clock[0] / 60.0, Basis(Vector3.UP, clock[0] / 60.0))
	add_child(each)


func animate(mode: AnimationMixer.AnimationCallbackModeProcess) -> void:
	var animation := Animation.new()
	var track := animation.add_track(Animation.TYPE_VALUE)
	animation.track_set_path(track, "Platform:position")
	animation.track_insert_key(track, 0.0, Vector3.ZERO)
	animation.track_insert_key(track, 1.0, TRAVEL)
	var player := AnimationPlayer.new()
	player.callback_mode_process = mode
	player.add_animation_library(&"", AnimationLibrary.new())
	player.get_animation_library(&"").add_animation(&"go", animation)
	add_child(player)
	player.play(&"go")


func check_ride(yaw := 0.0) -> void:
	var airborne := 0
	for i: int in 70:
		await ticks(1)
		airborne += int(not character.fixed_data.is_grounded)
	check_near(platform.global_position, TRAVEL, EXACT, "the platform has arrived")
	check_near(feet(), platform.to_global(SPOT), 0.002, "the rider's place")
	check_near(character.fixed_data.look_yaw, yaw, 0.002, "the rider's look")
	check_eq(airborne, 0, "ticks in the air")


func test_animatable_body_synced_to_physics() -> void:
	await board(animatable(true))
	drive(platform)
	await check_ride(1.0)


func test_animatable_body_not_synced() -> void:
	await board(animatable(false))
	drive(platform)
	await check_ride(1.0)


func test_static_body_moved_by_script() -> void:
	await board(StaticBody3D.new())
	drive(platform)
	await check_ride(1.0)


func test_body_whose_parent_moves() -> void:
	var follower := Node3D.new()
	add_child(follower)
	await board(animatable(false), follower)
	drive(follower)
	await check_ride(1.0)


func test_moving_csg() -> void:
	var box := CSGBox3D.new()
	box.size = Vector3(4, 0.4, 4)
	box.use_collision = true
	await board(box)
	drive(box)
	await check_ride(1.0)


func test_frozen_rigid_body() -> void:
	var body := RigidBody3D.new()
	body.freeze = true
	await board(body)
	drive(body)
	await check_ride(1.0)


func test_animation_player_in_the_physics_frame() -> void:
	await board(animatable(true))
	animate(AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS)
	await check_ride()


func test_animation_player_in_the_drawn_frame() -> void:
	Engine.physics_ticks_per_second = 25
	await board(animatable(false))
	animate(AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_IDLE)
	await check_ride()


func test_tween_in_the_physics_frame() -> void:
	await board(animatable(false))
	var tween := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_property(platform, "position", TRAVEL, 1.0).set_trans(Tween.TRANS_SINE)
	await check_ride()


func test_default_tween_of_a_default_body() -> void:
	await board(AnimatableBody3D.new())
	create_tween().tween_property(platform, "position", TRAVEL, 1.0)
	await check_ride()


func test_several_frames_to_a_tick() -> void:
	Engine.physics_ticks_per_second = 25
	await board(animatable(true))
	drive(platform)
	await check_ride(1.0)


func test_physics_interpolation() -> void:
	Engine.physics_ticks_per_second = 25
	get_tree().physics_interpolation = true
	await board(animatable(false))
	drive(platform)
	await check_ride(1.0)


func test_platform_that_is_put_elsewhere_leaves_its_rider_behind() -> void:
	await board(animatable(false))
	platform.position.x = 30.0
	await ticks(30)
	check_near(feet().x, SPOT.x, EXACT, "it was not dragged along")
	check(feet().y < -1.0, "it fell")
