class_name KCCProjectile
extends KCCEntity
## Flies along its -Z axis until it hits something, and then throws back the characters nearby.
##
## Make it the root of a scene with a mesh, and fire that with [code]spawn_predicted[/code]. It
## passes through its spawner. To deal damage, override [method _hit] or [method _blast].

## Emitted once on every peer as it hits something, just before its node goes.
signal exploded(at: Vector3, normal: Vector3)

## How far off the surface a blast is, in metres, so that the surface does not shield it.
const BLAST_LIFT := 0.05

## Its speed as it is spawned.
@export_range(0.0, 200.0, 0.1, "or_greater", "suffix:m/s") var speed := 20.0
## What bends its flight. A straight one takes the fewest bytes.
@export_custom(PROPERTY_HINT_NONE, "suffix:m/s²") var gravity := Vector3.ZERO
## Its thickness. With zero it is a point.
@export_range(0.0, 2.0, 0.01, "or_greater", "suffix:m") var radius := 0.0
## How long it flies before it despawns with no blast.
@export_range(0.1, 60.0, 0.1, "or_greater", "suffix:s") var lifetime := 5.0
## The layers of the bodies, characters and hitboxes that it hits.
@export_flags_3d_physics var collision_mask := 1
## How far the blast reaches. With zero there is none.
@export_range(0.0, 20.0, 0.1, "or_greater", "suffix:m") var blast_radius := 3.0
## The speed that the blast gives a character at its centre. It falls to nothing at its edge.
@export_range(0.0, 50.0, 0.1, "or_greater", "suffix:m/s") var blast_speed := 12.0
## Has the server meet other characters where the client that fired it saw them. If off, it meets
## them where they are, so what its shooter sees as a hit may miss.
@export var lag_compensation := true

# Unlike an age, a tick does not have to be sent again and again.
var _launched_at := -1


# Unlike _ready, this also runs under a script that extends this one.
func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		networked_properties += PackedStringArray(["_launched_at"])


func _tick(delta: float) -> void:
	if _launched_at < 0:
		_launched_at = get_tick()
	var age := (get_tick() - _launched_at) * delta
	var from := global_position
	var to := from + (gravity * age - global_basis.z.normalized() * speed) * delta
	var hit := _first_hit(from, to)
	if not hit.is_empty():
		global_position = from.move_toward(to, hit.distance)
		_explode(hit)
	elif age >= lifetime:
		despawn()
	else:
		global_position = to


## Called in the tick in which it hits something, with the result of its cast.
func _hit(_result: Dictionary) -> void:
	pass


## Called once for each character and entity that the blast reaches. [param strength] is 1 at its
## centre and 0 at its edge. Call [code]super[/code] to keep the push.
func _blast(target: Node3D, direction: Vector3, strength: float) -> void:
	if target is KinematicCharacterController:
		var character := target as KinematicCharacterController
		character.add_external_velocity(direction * blast_speed * strength)


## On the server: the client's character that has fired it, or null if no lag is to be made up for.
func _lagging_shooter() -> KinematicCharacterController:
	if not lag_compensation or not has_state_authority():
		return null
	var shooter := get_spawner() as KinematicCharacterController
	var is_remote := shooter and shooter.input_authority > MultiplayerPeer.TARGET_PEER_SERVER
	return shooter if is_remote and shooter.is_inside_tree() else null


func _first_hit(from: Vector3, to: Vector3) -> Dictionary:
	var hit := (
		cast_sphere(from, to, radius, collision_mask)
		if radius > 0.0
		else cast_ray(from, to, collision_mask)
	)
	var shooter := _lagging_shooter()
	if shooter == null:
		return hit
	var seen := (
		shooter.cast_sphere_as_seen(from, to, radius, collision_mask)
		if radius > 0.0
		else shooter.cast_ray_as_seen(from, to, collision_mask)
	)
	# The shooter has predicted the rest of the world as it is in this tick.
	return seen if _is_of_character(seen) or _is_of_character(hit) else hit


## The parts of characters and entities that a blast overlaps, each with the `middle` of its target.
func _parts_in_blast(center: Vector3) -> Array[Dictionary]:
	var shooter := _lagging_shooter()
	var parts: Array[Dictionary] = []
	for part: Dictionary in overlap_sphere(center, blast_radius, collision_mask):
		var is_rewound: bool = shooter and part.target != shooter and _is_of_character(part)
		if part.target != null and not is_rewound:
			parts.append(part.merged({"middle": _middle_of(part.target)}))
	if shooter:
		for part: Dictionary in shooter.overlap_sphere_as_seen(
			center, blast_radius, collision_mask
		):
			if _is_of_character(part):
				parts.append(part.merged({"middle": _middle_as_seen(part)}))
	return parts


func _explode(hit: Dictionary) -> void:
	_hit(hit)
	var center: Vector3 = hit.position + hit.normal * BLAST_LIFT
	var reached: Array[Node3D] = []
	for part: Dictionary in _parts_in_blast(center) if blast_radius > 0.0 else []:
		if part.target not in reached and not _is_shielded(center, part):
			reached.append(part.target)
			_blast(
				part.target, center.direction_to(part.middle), 1.0 - part.distance / blast_radius
			)
	emit_predicted(exploded, [hit.position, hit.normal])
	despawn()


func _is_shielded(center: Vector3, part: Dictionary) -> bool:
	var wall := cast_ray(center, part.position, collision_mask)
	return not (wall.is_empty() or wall.target == part.target or _is_of_character(wall))


static func _is_of_character(result: Dictionary) -> bool:
	return result.get("target") is KinematicCharacterController


## The middle of a character, moved sideways to the axis that it had when it was seen.
static func _middle_as_seen(part: Dictionary) -> Vector3:
	var character: KinematicCharacterController = part.target
	var on_axis: Vector3 = part.position - part.normal * character.radius
	return on_axis + (_middle_of(character) - on_axis).project(character.up_direction)


static func _middle_of(target: Node3D) -> Vector3:
	var character := target as KinematicCharacterController
	if character == null:
		return target.global_position
	return character.data.target_position + character.up_direction * character.height / 2.0
