extends "../case.gd"
## Bodies made straight through PhysicsServer3D, with no node behind them, are solid too.


func run() -> void:
	var faces := level.sheet(
		Vector3(-6, 0, -4), Vector3.RIGHT * 4.0, Vector3.BACK * 4.0, Vector2i(3, 2)
	)
	var mesh := {"faces": faces, "backface_collision": false}
	var wall := level.at(Vector3(2.5, 3, 0))
	level.server_solid(PhysicsServer3D.concave_polygon_shape_create(), mesh, level.at(Vector3.UP))
	level.server_solid(PhysicsServer3D.box_shape_create(), Vector3(0.5, 2, 3), wall)
	await start(Vector3(-2, 1, 0.5))
	await expect_stop_at("wall gap", 2.0)
	expect_touching("floor gap", feet().y - 1.0)
	expect_grounded(await idle(10))
