extends "../case.gd"
## One box, a kilometre across, is as steady to walk and stand on as a small one.


func run() -> void:
	level.ground(1000.0)
	await cross_flat(Vector3(31, 0, -17), heading(33.0), 30.0, [8.0, 60.0])
	trial = "idle"
	await idle(5)
	expect_still(await idle(60))
