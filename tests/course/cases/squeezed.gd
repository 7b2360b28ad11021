extends "../case.gd"
## A ram pushes the character to a thin wall, closes to 40 cm and withdraws. Overlap cannot be
## avoided, but the character must not come out beyond the wall, under the floor or in the air.

const CLOSED := -0.4
const OPEN := -3.0


func run() -> void:
	level.ground()
	level.box(Vector3(0, 0, -6), Vector3(0.05, 5, 6))
	var ram := level.mover(level.box_shape(Vector3(2, 5, 12)), _pose(OPEN))
	await start(Vector3(-2, 0, 0))
	var trace := Trace.new()
	var face := OPEN
	for i: int in 220:
		face = move_toward(face, CLOSED if i < 120 else OPEN, 2.0 * DT)
		ram.transform = _pose(face)
		await tick()
		trace.add(feet(), grounded())
	var reach := trace.range_of(func(at: Vector3) -> float: return at.x)
	expect("axis short of the wall", -reach.y, 0.0, RADIUS + SKIN)
	at_most("height change", trace.spread(Vector3.UP), NEAR)
	at_least("wall gap once free", -feet().x - RADIUS, -FLAT)
	await walk(Vector3.LEFT, 4.0, 60)
	expect_touching("ram gap after walking back", feet().x - RADIUS - OPEN)


func _pose(face: float) -> Transform3D:
	return level.at(Vector3(face - 1.0, 2.5, 0))
