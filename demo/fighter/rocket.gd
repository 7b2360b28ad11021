extends KCCProjectile
## A rocket. KCCProjectile flies it and throws the fighters back, and this adds the damage.

const Fighter := preload("fighter.gd")
const BLAST := preload("effects/blast.tscn")

const DAMAGE := 95.0
## The share of the damage that its own fighter takes, which is the price of a rocket jump.
const OWN_SHARE := 0.2
const CRATE_IMPULSE := 110.0

var team := &""


func _ready() -> void:
	exploded.connect(_show_blast)


func _blast(target: Node3D, direction: Vector3, strength: float) -> void:
	var is_own: bool = target is Fighter and target.team == team
	# The launcher is beside its fighter, who would otherwise jump sideways.
	super(target, global_basis.z if is_own else direction, strength)
	if target is Fighter:
		var share := OWN_SHARE if is_own else 1.0
		target.take_damage(ceili(DAMAGE * strength * share), team, &"rocket")
	elif target is RigidBody3D and has_state_authority():
		target.apply_central_impulse((direction + Vector3.UP) * CRATE_IMPULSE * strength)


func _show_blast(at: Vector3, _normal: Vector3) -> void:
	var blast: Node3D = BLAST.instantiate()
	blast.position = at
	add_sibling(blast)
