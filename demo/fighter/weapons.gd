extends Node
## A fighter's rifle and rocket launcher. The fighter calls `tick` from its own.

const Fighter := preload("fighter.gd")
const ROCKET := preload("rocket.tscn")

const RANGE := 120.0
const RIFLE_SECONDS := 0.13
const ROCKET_SECONDS := 0.7
const BODY_DAMAGE := 11
const HEAD_DAMAGE := 30
## The push that a bullet gives a crate, in newton seconds.
const BULLET_IMPULSE := 14.0
## The level, the fighters and their heads.
const TARGET_LAYERS := 0b111

## The seconds until it can fire again.
var cooldown := 0.0

@onready var _fighter: Fighter = get_parent()


func tick(input: KCCInput, delta: float) -> void:
	cooldown = maxf(cooldown - delta, 0.0)
	if cooldown > 0.0:
		return
	if Fighter.wants(input, &"rocket") and _fighter.rockets > 0:
		_fighter.rockets -= 1
		cooldown = ROCKET_SECONDS
		_fighter.spawn_predicted(ROCKET, _fighter.aim()).team = _fighter.team
		_fighter.emit_predicted(_fighter.rocket_fired)
	elif Fighter.wants(input, &"fire"):
		cooldown = RIFLE_SECONDS
		_fighter.emit_predicted(_fighter.rifle_fired)
		if _fighter.has_state_authority():
			_shoot(_fighter.aim())


func _shoot(aim: Transform3D) -> void:
	# The others are met where this player saw them.
	var hit := _fighter.cast_ray_as_seen(aim.origin, aim * (Vector3.FORWARD * RANGE), TARGET_LAYERS)
	if hit.get("target") is Fighter:
		var is_head_shot := hit.collider is KCCHitbox
		var damage := HEAD_DAMAGE if is_head_shot else BODY_DAMAGE
		hit.target.take_damage(damage, _fighter.team, &"head shot" if is_head_shot else &"rifle")
		_fighter.emit_predicted(_fighter.hit_landed, [is_head_shot])
	elif hit.get("collider") is RigidBody3D:
		hit.collider.apply_central_impulse(-aim.basis.z * BULLET_IMPULSE)
