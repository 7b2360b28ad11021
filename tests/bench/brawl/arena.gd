## A walled square of bumpy hills, with a stepped mound in every 15 m.

const Build := preload("res://support/build.gd")

const MOUND_SPACING := 15.0
const STEPS := 7
const STEP_HEIGHT := 0.18


## With [param ulps], each height and place is off by up to so many steps of a 32-bit float.
static func build(parent: Node, width: int, ulps := 0) -> void:
	var random := RandomNumberGenerator.new()
	random.seed = width
	var hills := HeightMapShape3D.new()
	hills.map_width = width + 3
	hills.map_depth = width + 3
	var heights := PackedFloat32Array()
	for z: int in hills.map_depth:
		for x: int in hills.map_width:
			var bump := 0.08 * sin(1.7 * x + 0.9 * z * z)
			heights.append(0.6 * sin(0.31 * x) * cos(0.23 * z) + bump)
	hills.map_data = _skewed(heights, ulps, random)
	Build.with_shape(StaticBody3D.new(), parent, hills, Vector3.ZERO, "Hills")
	var boxes := _walls(width) + _mounds(width)
	for index: int in boxes.size():
		var shape := BoxShape3D.new()
		shape.size = boxes[index].size
		var middle := boxes[index].get_center()
		var at := _skewed([middle.x, middle.y, middle.z], ulps, random)
		var place := Vector3(at[0], at[1], at[2])
		Build.with_shape(StaticBody3D.new(), parent, shape, place, "Box%d" % index)


## Where one of some players starts: in a grid, above the hills.
static func start(index: int, players: int, width: int) -> Vector3:
	var columns := ceili(sqrt(players))
	var cell := Vector2(index % columns + 0.5, floorf(float(index) / columns) + 0.5) / columns
	return Vector3((cell.x - 0.5) * width * 0.8, 2.5, (cell.y - 0.5) * width * 0.8)


static func _walls(width: int) -> Array[AABB]:
	var walls: Array[AABB] = []
	var whole := Rect2().grow(width / 2.0 + 2.0)
	for side: Side in [SIDE_LEFT, SIDE_TOP, SIDE_RIGHT, SIDE_BOTTOM]:
		var strip := whole.grow_side(side, 2.0 - whole.size.x)
		var corner := Vector3(strip.position.x, -20.0, strip.position.y)
		walls.append(AABB(corner, Vector3(strip.size.x, 40.0, strip.size.y)))
	return walls


static func _mounds(width: int) -> Array[AABB]:
	var steps: Array[AABB] = []
	var count := maxi(floori(width / MOUND_SPACING), 1)
	for row: int in count:
		for column: int in count:
			var middle := (
				(Vector3(column, 0, row) - Vector3(1, 0, 1) * (count - 1) / 2.0) * MOUND_SPACING
			)
			for step: int in STEPS:
				var size := Vector3(5.2 - 0.6 * step, 2.0, 5.2 - 0.6 * step)
				var top := Vector3.UP * (STEP_HEIGHT * step - 1.0)
				steps.append(AABB(middle + top - size / 2.0, size))
	return steps


static func _skewed(
	values: PackedFloat32Array, ulps: int, random: RandomNumberGenerator
) -> PackedFloat32Array:
	var bits := values.to_byte_array().to_int32_array()
	for index: int in bits.size():
		if values[index] != 0.0:
			bits[index] += random.randi_range(-ulps, ulps)
	return bits.to_byte_array().to_float32_array()
