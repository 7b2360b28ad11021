extends "res://cases/mirror/mirror_case.gd"
## What the course cannot see: the drawn pose, and another up direction.


func test_stairs_are_drawn_smoother_than_they_are_climbed() -> void:
	Build.ground(self)
	for i: int in 10:
		Build.box(self, Vector3(1 + i * 0.8, 0, -2), Vector3(20, (i + 1) * 0.3, 2))
	spawn(Vector3.ZERO, {"kinematic_speed": 4.0})
	for direction: Vector3 in [Vector3.RIGHT, Vector3.LEFT]:
		character.set_input_direction(direction)
		var fixed := PackedFloat32Array()
		var drawn := PackedFloat32Array()
		for i: int in 170 if direction.x > 0 else 200:
			await ticks(1)
			fixed.append(feet().y)
			drawn.append(character.render_data.target_position.y)
		var jolts := Vector2(worst_jolt(drawn), worst_jolt(fixed))
		check(jolts.x < jolts.y / 2.0, "the drawn and the simulated jolt: %s" % jolts)
		check_near(
			drawn[-1], 3.0 if direction.x > 0 else 0.0, TOUCHING, "where it is drawn at last"
		)


func test_walk_round_a_small_planet() -> void:
	solid(shape_of(&"SphereShape3D", {"radius": 5.0}))
	spawn(Vector3.UP * 5.0)
	await ticks(2)
	var angle := 0.0
	for i: int in 360:
		var up := feet().normalized()
		character.up_direction = up
		character.gravity = up * -20.0
		character.set_input_direction(up.cross(Vector3.BACK))
		await ticks(1)
		angle += up.angle_to(feet())
		var is_upright := character.global_basis.y.angle_to(up) < 0.001
		var is_down := absf(feet().length() - 5.0) < TOUCHING and character.fixed_data.is_grounded
		if not check(is_upright and is_down, "tick %d, at %s" % [i, feet()]):
			return
	check(angle > TAU, "it got all the way round: %s" % angle)


## The largest change of vertical speed from one sample to the next.
func worst_jolt(heights: PackedFloat32Array) -> float:
	var worst := 0.0
	for i: int in range(2, heights.size()):
		worst = maxf(worst, absf(heights[i] - 2.0 * heights[i - 1] + heights[i - 2]))
	return worst
