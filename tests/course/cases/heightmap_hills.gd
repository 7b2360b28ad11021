extends "../case.gd"
## Rolling terrain of up to 32 degrees is followed closely, without stalls or lift-offs.

const HALF := 20
const SPEED := 8.0


func run() -> void:
	var heights := PackedFloat32Array()
	for z: int in range(-HALF, HALF + 1):
		for x: int in range(-HALF, HALF + 1):
			heights.append(_vertex(x, z).y)
	var shape := HeightMapShape3D.new()
	shape.map_width = HALF * 2 + 1
	shape.map_depth = HALF * 2 + 1
	shape.map_data = heights
	level.solid(shape)
	await spawn(_vertex(-16, -7) + Vector3.UP * 0.2)
	await idle(30)
	var trace := await walk(heading(23.0), SPEED, 220)
	trace.drop_first(LAG)
	var gaps := trace.range_of(_gap)
	at_least("slowest tick", trace.steps().x / (SPEED * DT), 0.9, "%")
	at_most("lift", gaps.y, 0.02)
	# Jolt stores heights compressed, which moves this surface by up to 3 mm.
	at_most("overlap", -gaps.x, FLAT + 0.003)
	expect_grounded(trace)
	at_least("distance covered", trace.spread(heading(23.0)), 24.0)


# One term for each axis keeps every cell planar, whichever diagonal an engine splits it on.
func _vertex(x: int, z: int) -> Vector3:
	return Vector3(x, sin(x * 0.5) + 0.8 * cos(z * 0.45), z)


func _gap(at: Vector3) -> float:
	var faces := PackedVector3Array()
	for x: int in range(floori(at.x) - 1, floori(at.x) + 2):
		for z: int in range(floori(at.z) - 1, floori(at.z) + 2):
			var corner := _vertex(x, z)
			var u := _vertex(x + 1, z) - corner
			faces.append_array(level.sheet(corner, u, _vertex(x, z + 1) - corner, Vector2i.ONE))
	return mesh_gap(at, faces)
