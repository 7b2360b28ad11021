extends "../case.gd"
## Pressing against a wall of stacked boxes or triangles does not change the height of a jump.

const JUMP := 7.0


func run() -> void:
	level.ground()
	for row: int in 10:
		level.box(Vector3(0, row * 0.5, -2), Vector3(1, (row + 1) * 0.5, 2))
	var faces := level.sheet(Vector3(0, 0, 4), Vector3(0, 0.5, 0), Vector3.BACK, Vector2i(10, 4))
	level.solid(level.mesh_shape(faces))
	for z: float in [0.0, 6.2]:
		trial = "boxes" if z == 0.0 else "mesh"
		await start(Vector3(-1, 0, z))
		await walk(Vector3.RIGHT, 5.0, 20)
		await tick(Vector3.RIGHT, 5.0, JUMP)
		var trace := await walk(Vector3.RIGHT, 5.0, 50)
		# Ways of integrating gravity differ by half a tick's rise either way, 6 cm.
		expect("apex error", trace.heights().y - JUMP * JUMP / (2.0 * GRAVITY), -0.08, 0.08)
		expect_touching("floor gap", feet().y)
		expect_touching("wall gap", -feet().x - RADIUS)
