extends "../case.gd"
## A thin wall that covers more than the capsule's width in a tick still takes the character along.

const HALF_THICKNESS := 0.025


func run() -> void:
	level.ground(200.0)
	var wall := level.mover(level.box_shape(Vector3(HALF_THICKNESS * 2.0, 4, 6)), _pose(-8.0))
	for speed: float in [5.0, 60.0, 150.0]:
		trial = "%d m/s" % speed
		await despawn()
		wall.transform = _pose(-8.0)
		await start(Vector3.ZERO)
		var least := INF
		for i: int in int(20.0 / (speed * DT)):
			wall.transform = _pose(-8.0 + speed * DT * (i + 1))
			await tick()
			# The engine applies the write after the tick, so the character has yet to meet it.
			least = minf(least, feet().x - RADIUS - HALF_THICKNESS - (-8.0 + speed * DT * i))
		await tick()
		at_least("least gap", least, -FLAT)
		at_least("final gap", feet().x - RADIUS - HALF_THICKNESS - wall.position.x, -FLAT)
		guard("height", feet().y)


func _pose(x: float) -> Transform3D:
	return level.at(Vector3(x, 2, 0))
