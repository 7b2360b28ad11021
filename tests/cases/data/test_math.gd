extends "res://support/test_case.gd"


func test_agrees_with_the_engine() -> void:
	var from := Vector3(1, 2, -0.5)
	for step: int in range(-20, 21):
		var axis := Vector3(step, 3, -2)
		var to := from.rotated(axis.normalized(), step * 0.3)
		check_near(KCCMath.turn(axis, step * 0.3) * from, to, 1e-5, "turn")
		check_near(KCCMath.angle(from, to), from.angle_to(to), 1e-5, "angle")
		var signed := from.signed_angle_to(to, axis)
		check_near(KCCMath.signed_angle(from, to, axis), signed, 1e-5, "signed angle")


func test_refuses_a_turn_without_an_axis_or_an_angle() -> void:
	check_eq(KCCMath.turn(Vector3.ZERO, 1.0), Basis.IDENTITY, "no axis")
	expect_error("needs an axis with a length")
	check_eq(KCCMath.turn(Vector3.UP, NAN), Basis.IDENTITY, "no angle")
	expect_error("a finite angle")
