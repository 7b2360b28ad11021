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
	var hit := (
		cast_sphere(from, to, radius, collision_mask)
		if radius > 0.0
		else cast_ray(from, to, collision_mask)
	)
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


func _explode(hit: Dictionary) -> void:
	_hit(hit)
	var center: Vector3 = hit.position + hit.normal * BLAST_LIFT
	var reached: Array[Node3D] = []
	var found: Array = (
		overlap_sphere(center, blast_radius, collision_mask) if blast_radius > 0.0 else []
	)
	for part: Dictionary in found:
		if part.target != null and part.target not in reached and not _is_shielded(center, part):
			reached.append(part.target)
			var direction := center.direction_to(_middle_of(part.target))
			_blast(part.target, direction, 1.0 - part.distance / blast_radius)
	emit_predicted(exploded, [hit.position, hit.normal])
	despawn()


func _is_shielded(center: Vector3, part: Dictionary) -> bool:
	var wall := cast_ray(center, part.position, collision_mask)
	if wall.is_empty() or wall.target == part.target:
		return false
	return wall.target is not KinematicCharacterController


static func _middle_of(target: Node3D) -> Vector3:
	var character := target as KinematicCharacterController
	if character == null:
		return target.global_position
	return character.data.target_position + character.up_direction * character.height / 2.0
