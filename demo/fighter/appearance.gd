extends KCCModel
## What is seen and heard of a fighter. KCCModel animates its moves, and this adds its colour, its
## shots and its death. It only reads the fighter, and runs on every peer.

const Fighter := preload("fighter.gd")
const Teams := preload("teams.gd")
const Weapons := preload("weapons.gd")
const TRACER := preload("effects/tracer.tscn")

const FLASH_FADE := 6.0

## How white it is from being hit, from 0 to 1.
var _flash := 0.0

@onready var _fighter: Fighter = get_parent()
@onready var _armor: Material = $Humanoid/%Plate.material_override
@onready var _muzzle: Node3D = $Humanoid/%Muzzle


func _ready() -> void:
	if OS.has_feature("dedicated_server"):
		queue_free()
		return
	_fighter.damaged.connect(func() -> void: _flash = 1.0)
	_fighter.rifle_fired.connect(_on_rifle_fired)
	_fighter.rocket_fired.connect(_recoil.bind($RocketSound))


func _process(delta: float) -> void:
	_flash = maxf(_flash - FLASH_FADE * delta, 0.0)
	_armor.albedo_color = Teams.color_of(_fighter.team).lerp(Color.WHITE, _flash)
	var life := "alive" if _fighter.health > 0 else "dead"
	if animation_tree["parameters/Life/current_state"] != life:
		animation_tree["parameters/Life/transition_request"] = life


func _on_rifle_fired() -> void:
	_recoil($RifleSound)
	var aim := _fighter.aim()
	var end := aim * (Vector3.FORWARD * Weapons.RANGE)
	var tracer := TRACER.instantiate()
	add_child(tracer)
	end = _fighter.cast_ray(aim.origin, end).get("position", end)
	tracer.span(_muzzle.global_position, end, Teams.color_of(_fighter.team))


func _recoil(sound: AudioStreamPlayer3D) -> void:
	animation_tree["parameters/Recoil/request"] = AnimationNodeOneShot.ONE_SHOT_REQUEST_FIRE
	sound.play()
