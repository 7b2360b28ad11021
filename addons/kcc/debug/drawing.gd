extends MeshInstance3D
## The part of the debug overlay that is drawn in the world.

enum Layer {
	CAPSULE,
	CONTACTS,
	GROUND_NORMAL,
	SHAPES,
	FIXED_PATH,
	RENDER_PATH,
	SERVER_PATH,
	REWOUND,
	PREDICTED_ENTITY,
	SHOWN_ENTITY,
}

const COLORS: Array[Color] = [
	Color("ffffff"),
	Color("ff5252"),
	Color("69f06e"),
	Color("9fb4d9"),
	Color("ffc233"),
	Color("33d6ff"),
	Color("ff66e0"),
	Color("ff8a3d"),
	Color("c6ff4d"),
	Color("a98bff"),
]
## The paths mostly coincide, so each is drawn this much higher than the last, in metres.
const PATH_LIFT := 0.05
## The sizes of the lines and crosses that mark contacts and normals, in metres.
const CONTACT_LENGTH := 0.3
const NORMAL_LENGTH := 0.9
const CROSS_SIZE := 0.06
const ENTITY_CROSS_SIZE := 0.3
## Shapes are drawn this fraction of the way to the camera, so that their own meshes do not hide
## them.
const SHAPE_SHADER := """
shader_type spatial;
render_mode unshaded, skip_vertex_transform, fog_disabled;
uniform vec3 color : source_color;
void vertex() { VERTEX = (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz * 0.995; }
void fragment() { ALBEDO = color; }
"""

## The ends of each layer's lines, in pairs, as they were last drawn.
var lines: Dictionary[Layer, PackedVector3Array] = {}

var _materials: Array[Material] = []
## Each path's points, with the time of each in w.
var _paths: Dictionary[Layer, PackedVector4Array] = {}
var _time := 0.0
var _view := {}


func _init() -> void:
	mesh = ArrayMesh.new()
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	for layer: Layer in Layer.values():
		_materials.append(_shape_material() if layer == Layer.SHAPES else _top_material(layer))


## Clears all that was drawn for the last character.
func clear() -> void:
	lines.clear()
	_paths.clear()
	_view = {}
	(mesh as ArrayMesh).clear_surfaces()


## Records the result of a tick, given the character's debug view.
func add_tick(character: KinematicCharacterController, view: Dictionary, delta: float) -> void:
	_time += delta
	_view = view
	_extend(Layer.FIXED_PATH, character.fixed_data.target_position, character.up_direction)
	if _view.has("server_position"):
		_extend(Layer.SERVER_PATH, _view.server_position, character.up_direction)


## Records the drawn pose, and draws everything.
func add_frame(character: KinematicCharacterController, path_seconds: float) -> void:
	if _view.is_empty():
		return
	var feet := character.global_position
	_extend(Layer.RENDER_PATH, feet, character.up_direction)
	lines[Layer.CAPSULE] = Transform3D(Basis.IDENTITY, feet) * (_view.capsule as PackedVector3Array)
	lines[Layer.SHAPES] = _view.shapes
	lines[Layer.CONTACTS] = PackedVector3Array()
	for contact: Dictionary in _view.contacts:
		lines[Layer.CONTACTS] += _mark(contact.position, contact.normal * CONTACT_LENGTH)
	lines[Layer.GROUND_NORMAL] = PackedVector3Array()
	if character.fixed_data.is_grounded:
		lines[Layer.GROUND_NORMAL] = _mark(feet, character.fixed_data.ground_normal * NORMAL_LENGTH)
	lines[Layer.REWOUND] = _view.rewound
	_mark_entities()
	for layer: Layer in _paths:
		lines[layer] = _trim(layer, _time - path_seconds)

	var surfaces := mesh as ArrayMesh
	surfaces.clear_surfaces()
	for layer: Layer in lines:
		if not lines[layer].is_empty():
			var arrays := []
			arrays.resize(Mesh.ARRAY_MAX)
			arrays[Mesh.ARRAY_VERTEX] = lines[layer]
			surfaces.add_surface_from_arrays(Mesh.PRIMITIVE_LINES, arrays)
			surfaces.surface_set_material(surfaces.get_surface_count() - 1, _materials[layer])


## Marks each entity where it is drawn, with a line to where the newest snapshot has it.
func _mark_entities() -> void:
	lines[Layer.PREDICTED_ENTITY] = PackedVector3Array()
	lines[Layer.SHOWN_ENTITY] = PackedVector3Array()
	for entity: Dictionary in _view.entities:
		if is_instance_valid(entity.node) and entity.node.is_inside_tree():
			var at: Vector3 = entity.node.global_position
			var layer := Layer.PREDICTED_ENTITY if entity.is_predicted else Layer.SHOWN_ENTITY
			lines[layer] += _mark(at, entity.get("server_position", at) - at, ENTITY_CROSS_SIZE)


func _extend(layer: Layer, feet: Vector3, up: Vector3) -> void:
	var point := feet + up * PATH_LIFT * (layer - Layer.FIXED_PATH + 1)
	if not _paths.has(layer):
		_paths[layer] = PackedVector4Array()
	var path := _paths[layer]
	var entry := Vector4(point.x, point.y, point.z, _time)
	# The same point comes again between ticks, and on a client that is waiting for the server. It
	# is stored once.
	if path.is_empty() or path[-1] != entry:
		path.append(entry)


## Drops a path's points from before a time, and returns the lines between the rest.
func _trim(layer: Layer, since: float) -> PackedVector3Array:
	var path := _paths[layer]
	while not path.is_empty() and path[0].w < since:
		path.remove_at(0)
	var ends := PackedVector3Array()
	for index: int in range(1, path.size()):
		for point: Vector4 in [path[index - 1], path[index]]:
			ends.append(Vector3(point.x, point.y, point.z))
	return ends


## A line from a point, with a cross on that point.
static func _mark(point: Vector3, line: Vector3, size := CROSS_SIZE) -> PackedVector3Array:
	var ends := PackedVector3Array([point, point + line])
	for axis: Vector3 in [Vector3.RIGHT, Vector3.UP, Vector3.BACK]:
		ends.append_array([point - axis * size, point + axis * size])
	return ends


static func _top_material(layer: Layer) -> Material:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.albedo_color = COLORS[layer]
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.no_depth_test = true
	material.disable_fog = true
	material.render_priority = 1 if layer == Layer.CONTACTS else 0
	return material


static func _shape_material() -> Material:
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = SHAPE_SHADER
	material.set_shader_parameter(&"color", COLORS[Layer.SHAPES])
	return material
