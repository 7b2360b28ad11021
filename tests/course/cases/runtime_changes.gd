extends "../case.gd"
## Collision follows the level as it is edited around the character.


func run() -> void:
	var ground := level.ground(40.0)
	await start(Vector3(-12, 0, 0))
	var wall := level.box(Vector3(-10, 0, -3), Vector3(-8, 3, 3))
	var collider: CollisionShape3D = wall.get_child(0)
	await _expect_wall("added", -10.0)
	wall.position.x += 2.0
	await _expect_wall("body moved", -8.0)
	collider.position.x += 2.0
	await _expect_wall("shape moved", -6.0)
	(collider.shape as BoxShape3D).size.x = 0.5
	await _expect_wall("resized", -5.25)

	var second := level.box(Vector3(-3, 0, -3), Vector3(-2, 3, 3))
	collider.disabled = true
	await _expect_wall("disabled", -3.0)
	level.box(Vector3(0, 0, -3), Vector3(1, 3, 3))
	second.collision_layer = 2
	await _expect_wall("layer changed", 0.0)

	trial = "floor freed"
	await idle(LAG)
	ground.queue_free()
	await idle(30)
	# Half a second of free fall is 2.5 m, less a few ticks of lag.
	expect("fall", -feet().y, 1.8, 2.7)


func _expect_wall(change: String, x: float) -> void:
	trial = change
	await idle(3)
	await expect_stop_at("wall gap", x)
