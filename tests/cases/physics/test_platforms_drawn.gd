extends "res://cases/physics/test_platforms.gd"
## The same rides as a camera sees them, late in each drawn frame: the rider lags in nothing.


func check_ride(yaw := 0.0) -> void:
	var worst := {"slip": 0.0, "turn": 0.0}
	var each := Each.new()
	each.frame = func() -> void:
		var drawn := platform.get_global_transform_interpolated()
		worst.slip = maxf(worst.slip, character.global_position.distance_to(drawn * SPOT))
		worst.turn = maxf(worst.turn, character.global_basis.z.angle_to(drawn.basis.z))
	add_child(each)
	await super(yaw)
	check_near(worst.slip, 0.0, 0.002, "the worst slip that was drawn")
	check_near(worst.turn, 0.0, 0.002, "the worst turn that was drawn")
