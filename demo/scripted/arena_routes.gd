extends RefCounted
## What the tour does in the arena. Each function of PARTS starts with a new fighter.

const Fighter := preload("res://fighter/fighter.gd")
const Visitor := preload("visitor.gd")
const Weapons := preload("res://fighter/weapons.gd")

const PARTS: Array[String] = [
	"spawn_points", "door", "rocket_jump", "jump_pad", "lift", "ferry", "crates", "rifle", "fall"
]

var _v: Visitor


func _init(visitor: Visitor) -> void:
	_v = visitor


func spawn_points() -> void:
	for point: Node3D in _v.area.get_node("SpawnPoints").get_children():
		await _v.put_at(point.position)
		_v.check(_v.feet().distance_to(point.position) < 0.1, "it cannot stand at " + point.name)


func door() -> void:
	await _v.put_at(Vector3(12, 0, 0))
	var corrections := _v.corrections
	await _v.walk_to(0, 0)
	await _v.until("it has taken the rockets", func() -> bool: return _v.on_server.rockets == 6)
	await _v.walk_to(-10, 0)
	_v.check(_v.corrections == corrections, "the doors or the pick-up corrected it")


func rocket_jump() -> void:
	await _v.put_at(Vector3(-14, 0, 18))
	var corrections := _v.corrections
	_v.on_client.set_look_rotation(-1.5, PI)
	await _v.hold(&"jump")
	await _v.hold(&"rocket")
	await _v.until("it is higher than the roof", func() -> bool: return _v.feet().y > 4.5)
	_v.check(_v.on_server.health < Fighter.FULL_HEALTH, "the jump cost no health")
	await _v.stands_at(0.0)
	_v.check(_v.corrections == corrections, "its own blast corrected it")
	await _v.walk_to(-14, 15.5)
	await _v.until("it has healed", func() -> bool: return _v.on_server.health == 100)


func jump_pad() -> void:
	await _v.put_at(Vector3(9.5, 0, 18))
	_v.face(8.5, 16)
	var is_launched := func() -> bool: return _v.on_client.velocity.y > 10.0
	await _v.hold_until(&"move_forward", "it is launched", is_launched)
	await _v.stands_at(4.2)


func lift() -> void:
	await _v.put_at(Vector3(0, 0, 10))
	var platform: Node3D = _v.area.get_node("Lift")
	await _v.until("the lift is up", func() -> bool: return platform.position.y > 3.0)
	await _v.until("the lift is down", func() -> bool: return platform.position.y < 0.2)
	await _v.walk_to(0, 7.5)
	await _v.until("the lift is up", func() -> bool: return platform.position.y > 3.9)
	await _v.walk_to(0, 3)
	await _v.stands_at(4.2)


func ferry() -> void:
	await _v.put_at(Vector3(-1, 0, -19))
	var boat: Node3D = _v.area.get_node("Ferry")
	await _v.until("the ferry is away", func() -> bool: return boat.position.z < -25.0)
	await _v.until("the ferry is in", func() -> bool: return boat.position.z > -23.2)
	await _v.walk_to(-1, -22.9)
	await _v.hold(&"use")
	await _v.until("it sits", _v.on_server.is_attached_to_base)
	await _v.until("the ferry is across", func() -> bool: return boat.position.z < -39.0)
	await _v.hold(&"use")
	await _v.walk_to(0, -45)
	await _v.stands_at(0.0)


func crates() -> void:
	await _v.put_at(Vector3(-1, 0, 18.5))
	var crate: Node3D = _v.area.get_node("Props/Crate4")
	var truth: RigidBody3D = _v.server_area.get_node("Props/Crate4")
	var start := truth.position
	var is_pushed := func() -> bool:
		_v.face(crate.position.x, crate.position.z)
		return truth.position.distance_to(start) > 1.0
	await _v.hold_until(&"move_forward", "the crate is pushed", is_pushed)
	await _v.until(
		"the client has the crate where it has come to rest",
		func() -> bool: return truth.sleeping and truth.position.distance_to(crate.position) < 0.02
	)


func rifle() -> void:
	await _v.put_at(Vector3(-10, 0, 18))
	var id := _v.host.add_lobby_bot()
	await _v.until("the client sees a bot", func() -> bool: return _v.guest.get_player(id) != null)
	var bot: Fighter = _v.host.get_player(id)
	var seen: Fighter = _v.guest.get_player(id)
	bot.reads_input_map = false
	bot.teleport(Vector3(2, 0, 18))
	await _v.ticks(60)
	await _shoot_at(seen.position + Vector3.UP)
	_v.check(seen.health == 100 - Weapons.BODY_DAMAGE, "a body shot leaves %d" % seen.health)
	for i: int in 3:
		await _shoot_at(seen.get_node(^"Head").global_position)
	_v.check(seen.health == 0, "three head shots leave %d" % seen.health)
	_v.check(seen.collision_layer == 0, "the client would still bump into the dead bot")
	_v.host.remove_lobby_bot(id)


func fall() -> void:
	await _v.put_at(Vector3(0, 0, 19))
	_v.face(0, 30)
	await _v.hold_until(&"move_forward", "it dies", func() -> bool: return _v.on_client.health == 0)
	await _v.respawns()
	_v.check(_v.on_client.health == Fighter.FULL_HEALTH, "it is not well again")


func _shoot_at(place: Vector3) -> void:
	# The gun is beside the head, so it moves as the fighter turns.
	for i: int in 4:
		var look := Fighter.angles_of(place - _v.on_client.aim().origin)
		_v.on_client.set_look_rotation(look.x, look.y)
		await _v.ticks(2)
	await _v.hold(&"fire")
	await _v.ticks(30)
