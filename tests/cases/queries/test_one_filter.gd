extends "res://support/test_case.gd"
## Every query passes through the same characters.

const Build := preload("res://support/build.gd")


func hits(kind: String) -> Array[bool]:
	var shooter := Build.character(self, Vector3.ZERO, {"name": "Shooter"})
	var target := Build.character(self, Vector3(0, 0, -5), {"name": "Target"})
	match kind:
		"other layer":
			target.collision_layer = 2
		"ignored":
			shooter.set_ignore_collider(target)
		"exception":
			shooter.add_collision_exception_with(target)
		"their exception":
			target.add_collision_exception_with(shooter)
		"trigger":
			target.is_trigger = true
		"no shape":
			target.shape = KinematicCharacterController.SHAPE_NONE
		"disabled":
			target.process_mode = PROCESS_MODE_DISABLED
	await ticks(10)
	var found: Array[bool] = [
		shooter.cast_ray(Vector3.UP, Vector3(0, 1, -10)).get("collider") == target,
		shooter.cast_ray_as_seen(Vector3.UP, Vector3(0, 1, -10)).get("collider") == target,
		shooter.cast_capsule(Vector3.UP * 0.1, Vector3(0, 0, -10)).get("collider") == target,
	]
	shooter.free()
	target.free()
	return found


func test_rays_rewound_rays_and_capsules_agree() -> void:
	Build.ground(self)
	check_eq(await hits("plain"), [true, true, true], "plain")
	for kind: String in [
		"other layer", "ignored", "exception", "their exception", "trigger", "no shape", "disabled"
	]:
		check_eq(await hits(kind), [false, false, false], kind)
