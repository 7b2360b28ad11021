## Play that uses all that a recording holds. `version_1.kccrec` is a recording of it.

const Build := preload("res://support/build.gd")

const TICKS := 240


## Walks a character over every kind of shape, a turning platform and past another character, with
## commands, a change of settings and a change of the level on the way.
static func record(parent: Node) -> KCCRecording:
	var ground := Build.ground(parent)
	for index: int in _shapes().size():
		var at := Vector3(2.0 + index * 1.5, 0.0, 0.1)
		var body := Build.with_shape(StaticBody3D.new(), parent, _shapes()[index], at)
		body.rotation = Vector3(0.1, index, 0.0)
	var boundary := WorldBoundaryShape3D.new()
	boundary.plane = Plane(Vector3(0.1, 1.0, 0.0).normalized(), -30.0)
	Build.with_shape(StaticBody3D.new(), parent, boundary, Vector3.ZERO)
	var table := AnimatableBody3D.new()
	table.sync_to_physics = false
	Build.with_box(table, parent, Vector3(-2, 0, 18), Vector3(2, 0.2, 22), "Table")
	var other := Build.character(parent, Vector3(14, 0, 0.2), {name = "Other"})
	other.set_input_direction(Vector3.LEFT * 0.2)
	var character := Build.character(parent, Vector3.ZERO, {name = "Walker"})

	var recording := KCCRecording.start(character)
	character.set_input_direction(Vector3.RIGHT)
	for tick: int in TICKS:
		table.rotate_y(0.02)
		match tick:
			130:
				character.teleport(Vector3(1, 1, 20))
				character.set_input_direction(Vector3.ZERO)
			180:
				character.jump(Vector3.UP * 3.0)
				character.add_look_rotation(0.1, 1.0)
			190:
				character.gravity = Vector3.DOWN * 30.0
				character.air_acceleration = INF
			200:
				character.fixed_data.dynamic_velocity = Vector3.RIGHT * 20.0
				ground.free()
		await parent.get_tree().physics_frame
	recording.stop()
	return recording


static func _shapes() -> Array[Shape3D]:
	var box := BoxMesh.new()
	box.size = Vector3(1.0, 0.3, 1.0)
	var sphere := SphereShape3D.new()
	sphere.radius = 0.2
	var cylinder := CylinderShape3D.new()
	cylinder.height = 0.3
	var hills := HeightMapShape3D.new()
	hills.map_width = 3
	hills.map_depth = 3
	hills.map_data = [0, 0, 0, 0, 0.3, 0, 0, 0, 0]
	return [box.create_convex_shape(), box.create_trimesh_shape(), sphere, cylinder, hills]
