extends "../case.gd"
## A doorway a little wider than the capsule lets it through. A narrower one holds it still.


func run() -> void:
	level.ground(40.0)
	_doorway(0.0, 2.0 * RADIUS + 0.03)
	_doorway(8.0, 2.0 * RADIUS - 0.05)
	trial = "wide"
	await start(Vector3(-2, 0, 0.1))
	expect_grounded(await walk(Vector3.RIGHT, 5.0, 90))
	at_least("distance", feet().x, 4.0, "m")
	trial = "narrow"
	await push_until_stuck(Vector3(-2, 0, 8.1), Vector3.RIGHT, 8.0)
	at_most("way in", feet().x, 0.0)


func _doorway(z: float, width: float) -> void:
	level.box(Vector3(0, 0, z - 3.0), Vector3(2, 3, z - width / 2.0))
	level.box(Vector3(0, 0, z + width / 2.0), Vector3(2, 3, z + 3.0))
