## For each recipe of docs/abilities.md, a small level and a plan for a player in it.

const Build := preload("res://support/build.gd")
const Manual := preload("res://support/manual.gd")
const Performer := preload("res://cases/abilities/performer.gd")

## How long every plan lasts.
const SECONDS := 6.0
## The distance between two trials, which run side by side.
const LANE := 30.0
const GO := Vector3.FORWARD
const BACK := Vector3.BACK
const STAY := Vector3.ZERO
const FLOOR := AABB(Vector3(-14, -1, -70), Vector3(28, 1, 80))
const PLANET_RADIUS := 5.0
## How far the animation of the root motion trial walks in a second.
const STRIDE := 2.0

## By heading. "area" and "solids" are boxes; without "solids" there is a floor.
const TRIALS := {
	"Sprint": {"plan": [[0, GO], [1, GO, &"sprint"], [2, GO], [3, STAY]]},
	"Crouch":
	{
		"solids": [FLOOR, AABB(Vector3(-2, 1.2, -8), Vector3(4, 1, 6))],
		"plan": [[0, GO, &"crouch"], [1, GO], [4, STAY]],
	},
	"Dash":
	{
		"plan":
		[
			[0, STAY, &"dash"],
			[0.4, STAY],
			[0.6, STAY, &"dash"],
			[0.8, STAY],
			[2, STAY, &"jump"],
			[2.3, Vector3.RIGHT, &"dash"],
			[2.5, STAY],
		]
	},
	"Double jump":
	{
		"plan":
		[
			[0, STAY, &"jump"],
			[0.2, STAY],
			[0.35, STAY, &"jump"],
			[0.5, STAY],
			[0.7, STAY, &"jump"],
			[0.8, STAY],
			[2, STAY, &"jump"],
			[2.2, STAY],
			[2.35, STAY, &"jump"],
		]
	},
	"Flying":
	{
		"plan":
		[
			[0, STAY, &"fly", &"jump"],
			[1, GO],
			[2, STAY],
			[3, STAY, &"crouch"],
			[3.4, STAY],
			[4, STAY, &"fly"],
		]
	},
	"Carry":
	{
		"solids": [FLOOR, AABB(Vector3(-1, 0, -2.5), Vector3(2, 1.2, 1))],
		"plan": [[0, STAY, &"carry"], [1, BACK], [2, STAY], [3, STAY, &"throw"]],
	},
	"Jump pad":
	{"area": AABB(Vector3(-1, 0, -4), Vector3(2, 0.2, 2)), "plan": [[0, GO], [2, STAY]]},
	"Speed zone":
	{"area": AABB(Vector3(-2, 0, -18), Vector3(4, 1, 12)), "plan": [[0, GO], [3, STAY]]},
	"Ice zone":
	{"area": AABB(Vector3(-2, 0, -30), Vector3(4, 1, 27)), "plan": [[0, GO], [1, STAY]]},
	"Teleporter":
	{"area": AABB(Vector3(-1, 0, -4), Vector3(2, 2, 1)), "plan": [[0, GO], [1, STAY]]},
	"Ladder":
	{
		"area": AABB(Vector3(-0.5, 0, -2), Vector3(1, 4, 0.3)),
		"solids": [FLOOR, AABB(Vector3(-2, 0, -32), Vector3(4, 4, 30))],
		"plan":
		[
			[0, GO],
			[1.2, STAY],
			[1.7, BACK],
			[2, STAY, &"jump"],
			[3, GO],
			[5.5, STAY],
		],
	},
	"Swimming":
	{
		"area": AABB(Vector3(-4, -6, -8), Vector3(8, 5.8, 7)),
		"solids":
		[
			AABB(Vector3(-4, -6, -1), Vector3(8, 6, 4)),
			AABB(Vector3(-4, -6, -28), Vector3(8, 6, 20)),
			AABB(Vector3(-4, -7, -8), Vector3(8, 1, 7)),
		],
		"plan":
		[
			[0, GO],
			[1.5, STAY, &"crouch"],
			[2, STAY, &"jump"],
			[3, GO],
			[4.8, GO, &"jump"],
			[5.6, STAY],
		],
	},
	"Gravity zone":
	{
		"area": AABB(Vector3(-4, 0, -16), Vector3(8, 5, 14)),
		"solids": [FLOOR, AABB(Vector3(-4, 5, -16), Vector3(8, 1, 14))],
		"plan": [[0, GO], [4, STAY]],
	},
	"Planet":
	{"area": AABB(Vector3(-9, -14, -9), Vector3(18, 18, 18)), "solids": [], "plan": [[0, GO]]},
	"Root motion": {"solids": [FLOOR]},
	"Bot":
	{
		"area": AABB(Vector3(-0.5, 0, -12.5), Vector3(1, 1, 1)),
		"solids": [FLOOR, AABB(Vector3(-6, 0, -7), Vector3(8, 3, 2))],
	},
}


## Builds every trial. The characters are named after their headings, and get the properties.
static func build(machine: Node, properties: Dictionary) -> void:
	for heading: String in TRIALS:
		var trial: Dictionary = TRIALS[heading]
		var origin := Vector3.RIGHT * LANE * TRIALS.keys().find(heading)
		for solid: AABB in trial.get("solids", [FLOOR]):
			Build.box(machine, origin + solid.position, origin + solid.end)
		var area: Area3D
		if trial.has("area"):
			var box: AABB = trial.area
			var title := heading + " area"
			area = Build.with_box(
				Area3D.new(), machine, origin + box.position, origin + box.end, title
			)
		var character := Performer.new()
		character.name = heading
		character.position = origin
		character.plan = trial.get("plan", [])
		for property: String in properties:
			character.set(property, properties[property])
		match heading:
			"Planet":
				var ball := SphereShape3D.new()
				ball.radius = PLANET_RADIUS
				Build.with_shape(StaticBody3D.new(), machine, ball, area.position)
			"Carry":
				var parcel := RigidBody3D.new()
				parcel.add_child(KCCBodySync.new())
				var corner := origin + Vector3(-0.25, 1.2, -2.25)
				Build.with_box(parcel, machine, corner, corner + Vector3.ONE * 0.5, "Parcel")
			"Root motion":
				_add_animation(character)
			"Bot":
				_add_navigation(machine, origin)
				character.input_authority = 0
		Manual.follow(heading, character, area)
		machine.add_child(character)
		if heading == "Bot":
			character.process_mode = Node.PROCESS_MODE_DISABLED


## Starts a character on its plan.
static func start(character: Performer) -> void:
	character.clock = 0.0
	character.process_mode = Node.PROCESS_MODE_INHERIT
	if character.has_node("AnimationTree"):
		character.get_node("AnimationTree").active = true


# Four seconds of walking ahead, and then a quarter turn on the spot.
static func _add_animation(character: Node3D) -> void:
	var root := Node3D.new()
	root.name = "Root"
	character.add_child(root)
	var animation := Animation.new()
	animation.length = 5.0
	var walk := animation.add_track(Animation.TYPE_POSITION_3D)
	var turn := animation.add_track(Animation.TYPE_ROTATION_3D)
	for track: int in [walk, turn]:
		animation.track_set_path(track, ^"Root")
	animation.position_track_insert_key(walk, 0.0, Vector3.ZERO)
	animation.position_track_insert_key(walk, 4.0, GO * STRIDE * 4.0)
	animation.rotation_track_insert_key(turn, 4.0, Quaternion.IDENTITY)
	animation.rotation_track_insert_key(turn, 5.0, Quaternion(Vector3.UP, PI / 2.0))
	var library := AnimationLibrary.new()
	library.add_animation(&"walk", animation)
	var clip := AnimationNodeAnimation.new()
	clip.animation = &"walk"
	var tree := AnimationTree.new()
	tree.name = "AnimationTree"
	tree.add_animation_library(&"", library)
	tree.tree_root = clip
	tree.root_motion_track = ^"Root"
	tree.active = false
	character.add_child(tree)


# A way round the wall, in the shape of a C.
static func _add_navigation(machine: Node, origin: Vector3) -> void:
	var mesh := NavigationMesh.new()
	var vertices := PackedVector3Array()
	for corner: Vector2 in [Vector2(-3, 2), Vector2(8, 2), Vector2(8, -15), Vector2(-3, -15)]:
		vertices.append(Vector3(corner.x, 0, corner.y))
	for corner: Vector2 in [Vector2(-3, -4), Vector2(3, -4), Vector2(3, -8), Vector2(-3, -8)]:
		vertices.append(Vector3(corner.x, 0, corner.y))
	mesh.vertices = vertices
	for side: int in 3:
		mesh.add_polygon([side, side + 4, side + 5, side + 1])
	add_region(machine, mesh, origin)


## Adds a navigation mesh to a world.
static func add_region(machine: Node, mesh: NavigationMesh, origin := Vector3.ZERO) -> void:
	var region := NavigationRegion3D.new()
	region.navigation_mesh = mesh
	region.position = origin
	machine.add_child(region)
	# A map that is built on a thread is ready after a time that depends on the machine's load.
	NavigationServer3D.map_set_use_async_iterations(region.get_navigation_map(), false)
	NavigationServer3D.region_set_use_async_iterations(region.get_rid(), false)
