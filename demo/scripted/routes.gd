extends RefCounted
## What the tour does in each area. Each function is named after its area's node.

const Visitor := preload("visitor.gd")

var _v: Visitor


func _init(visitor: Visitor) -> void:
	_v = visitor


func stairs() -> void:
	await _v.walk_to(2, -2)
	await _v.walk_to(2, -15)
	await _v.stands_at(2.4)
	for degrees: int in range(0, 316, 45):
		var step := Vector2(0, -20.5) + Vector2(0, 2).rotated(-deg_to_rad(degrees))
		await _v.walk_to(step.x, step.y)
	await _v.until("it is up the spiral", _is_above.bind(5.5))
	await _v.walk_to(-6, -15)
	await _v.walk_to(-6, -4)
	await _v.stands_at(0.0)
	await _v.walk_to(6, -7)
	_v.face(6, -15)
	await _v.hold(&"move_forward", 60)
	_v.check(_v.feet().y < 0.1, "it climbed a step that is too high")


func slopes() -> void:
	await _v.walk_to(0, -3)
	await _v.walk_to(2, -11)
	await _v.walk_to(6, -12)
	_v.face(6, -20)
	await _v.hold(&"move_forward", 60)
	_v.check(_v.feet().y < 0.5, "it climbed a slope that is too steep")
	await _v.walk_to(2, -10)
	await _v.walk_to(2, -16)
	await _v.stands_at(3.0)
	await _v.walk_to(2, -24)
	await _v.stands_at(0.0)


func terrain() -> void:
	await _v.walk_to(0, -13)
	_v.check(_v.feet().y > 0.5, "it is not on the hills")
	await _v.walk_to(3, -25)
	await _v.stands_at(0.0)


func platforms() -> void:
	await _v.walk_to(0, -6)
	await _is_carried("the carousel")
	await _v.walk_to(3, -3)
	await _v.walk_to(6.5, -8)
	await _is_carried("the conveyor")
	await _v.walk_to(0, -3)
	await _v.walk_to(-6, -11)
	var lift: Node3D = _v.area.get_node("Lift")
	await _v.until("the lift is down", func() -> bool: return lift.position.y < 0.1)
	await _v.walk_to(-6, -13.5)
	await _v.stands_at(4.0)
	await _v.walk_to(-4.8, -17)
	var ferry: Node3D = _v.area.get_node("Ferry")
	await _v.until("the ferry is in", func() -> bool: return ferry.position.x < -2.4)
	await _v.walk_to(-2.4, -17)
	await _v.reaches("the far tower", Vector3(4, 4, -17))


func abilities() -> void:
	await _v.walk_to(-6, -3)
	Input.action_press(&"crouch")
	await _v.walk_to(-6, -11)
	Input.action_release(&"crouch")
	await _v.hold(&"fly")
	await _v.hold_until(&"jump", "it flies", func() -> bool: return _v.feet().y > 8.0)
	await _v.walk_to(-6, -18)
	await _v.hold(&"fly")
	await _v.stands_at(8.2)
	await _v.walk_to(6, -15)
	_v.face(6, 0)
	Input.action_press(&"sprint")
	await _goes_faster_than("sprinting", 9.0)
	Input.action_release(&"sprint")
	await _v.walk_to(4, -5)
	await _v.walk_to(0, -6)
	await _double_jump()
	await _v.walk_to(0, -10.6)
	await _v.stands_at(2.0)
	_v.face(0, -21)
	Input.action_press(&"move_forward")
	await _double_jump()
	await _v.hold(&"dash")
	await _v.walk_to(0, -21)
	await _v.stands_at(2.0)


func zones() -> void:
	await _v.walk_to(0, -1)
	await _v.walk_to(-6.5, -1)
	_v.face(-6.5, -10)
	await _goes_faster_than("on the boost strip", 11.0)
	await _v.walk_to(-7.5, -11)
	await _v.walk_to(-7.5, -16.5)
	await _v.hold_until(&"crouch", "it dives", func() -> bool: return _v.feet().y < 0.3)
	await _v.until("it floats", func() -> bool: return _v.feet().y > 0.9)
	await _v.enter(_v.area)
	await _v.walk_to(0, -5)
	await _v.ticks(20)
	_v.check(_v.on_server.fixed_data.real_velocity.length() > 3.0, "it does not slide on the ice")
	await _v.walk_to(4.5, -13)
	_v.face(6.5, -7)
	await _v.hold_until(&"move_forward", "it teleports", _is_above.bind(4.9))
	await _v.walk_to(6.5, -20)
	await _v.walk_to(3, -15)
	await _v.walk_to(6.5, -16)
	await _v.stands_at(0.0)
	await _v.walk_to(6.5, -20)
	await _v.stands_at(5.0)
	await _v.walk_to(2.5, -16)
	await _v.stands_at(0.0)
	await _v.walk_to(0.5, -17.6)
	var is_on_planet := func() -> bool:
		return _v.on_server.fixed_data.is_grounded and _v.on_server.up_direction.y < -0.5
	await _v.until("it stands under the planet", is_on_planet)
	await _v.hold_until(&"move_forward", "it has walked round it", _is_above.bind(12.0))


func crates() -> void:
	var crate: Node3D = _v.server_area.get_node("Crates/Crate1")
	var copy: Node3D = _v.area.get_node("Crates/Crate1")
	_v.face(0, -5)
	var is_pushed := func() -> bool: return crate.position.z < -7.0
	await _v.hold_until(&"move_forward", "the crate is pushed", is_pushed)
	var is_same := func() -> bool: return copy.position.distance_to(crate.position) < 0.01
	await _v.until("the client's crate is where the server's is", is_same)


func bots() -> void:
	await _v.walk_to(0, -2)
	var bot: Node3D = _v.area.get_node("Bot1")
	for stop: Node3D in _v.area.get_node("Route").get_children():
		var is_there := func() -> bool: return bot.position.distance_to(stop.position) < 1.5
		await _v.until("the client sees a bot at " + stop.name, is_there)


func targets() -> void:
	await _v.walk_to(0, -3)
	var target: Node3D = _v.area.get_node("Target2")
	var count := {"fired": 0, "scored": 0}
	_v.on_client.scored.connect(func() -> void: count.scored += 1)
	_v.on_server.event_emitted.connect(
		func(event: StringName) -> void: count.fired += int(event == &"fired")
	)
	# It aims where it sees the target, which is more than its width from where the server has it.
	var has_scored := func() -> bool:
		_v.face(target.position.x, target.position.z)
		_v.on_client.add_look_rotation(-0.03, 0.0)
		return count.scored >= 10
	await _v.hold_until(&"fire", "ten shots hit", has_scored)
	_v.check(count.fired <= 12, "ten hits took %d shots" % count.fired)


func ccd() -> void:
	var player := _v.on_client
	for mode: int in [player.CCD_SPECULATIVE, player.CCD_SUBSTEP]:
		await _fire_cannon(player.FEATURE_CCD, mode)
		_v.check(absf(_v.feet().z + 19.0) < 0.2, "the wall did not stop it in CCD mode %d" % mode)
	await _v.walk_to(1, -14)
	var is_swept := func() -> bool: return _v.feet().distance_to(Vector3(1, 0, -14)) > 2.0
	await _v.ticks(20)
	await _v.until("the bar sweeps it along", is_swept)
	await _fire_cannon(0, player.CCD_SUBSTEP)
	_v.check(_v.feet().z < -20.0, "the wall stopped it without CCD, so the range shows nothing")


func _fire_cannon(features: int, mode: int) -> void:
	_v.on_client.request_settings.rpc_id(1, features, _v.on_client.PREDICT_RENDER, mode)
	await _v.enter(_v.area)
	await _v.walk_to(0, -1)
	await _v.walk_to(-5.5, -2)
	_v.face(-5.5, -5)
	var is_fired := func() -> bool: return _v.on_client.fixed_data.real_velocity.length() > 50.0
	await _v.hold_until(&"move_forward", "the cannon fires", is_fired)
	await _v.ticks(60)


func _is_carried(carrier: String) -> void:
	await _v.ticks(30)
	var start := _v.feet()
	await _v.ticks(40)
	_v.check(_v.feet().distance_to(start) > 0.5, carrier + " does not carry it")


func _goes_faster_than(how: String, speed: float) -> void:
	var is_fast := func() -> bool:
		return _v.on_server.fixed_data.real_velocity.slide(Vector3.UP).length() > speed
	await _v.hold_until(&"move_forward", "it is fast " + how, is_fast)


func _double_jump() -> void:
	await _v.hold(&"jump")
	await _v.ticks(18)
	await _v.hold(&"jump")
	await _v.ticks(8)


func _is_above(height: float) -> bool:
	return _v.area.to_local(_v.on_client.fixed_data.target_position).y > height
