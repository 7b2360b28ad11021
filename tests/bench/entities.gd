extends "res://bench/timed_match.gd"
## What entities cost, with a server and its clients in one process.
##
## godot --headless --fixed-fps 60 --path tests -s res://bench/entities.gd -- \
##     [--work=resting|flight|rollback|bodies]
##
## resting: the microseconds that each of 1,000 shut doors adds to a tick of a machine, and the
## bytes to a hundred: as a KCCDoor, as one whose _tick never rests, and as a node with a
## MultiplayerSynchronizer.
## flight: the bytes of each of 200 KCCProjectiles in a tick and at its spawn, for the player who
## fired them and for an onlooker.
## rollback: the milliseconds that they add to a rollback of 12 ticks, and to one forward tick.
## bodies: what it costs to keep 200 crates and balls in step, of which 20 are tossed with a spin
## once a second: with KCCBodySync, and with a MultiplayerSynchronizer that sends a changed pose.

const Build := preload("res://support/build.gd")
const Flags := preload("res://support/flags.gd")
const Report := preload("res://support/report.gd")

const DEFAULTS := {"work": "resting"}
const PROJECTILE := preload("res://bench/projectile.tscn")
const DOORS := 1000
## The doors stand in a square, this many metres apart.
const SPACING := 8.0
const PROJECTILES := 200
const BODIES := 200
const AWAKE := 20


class Player:
	extends KinematicCharacterController
	var surprises := 0

	func _init() -> void:
		networked_properties = ["surprises"]

	func _gather_input(input: KCCInput) -> void:
		input.direction = Vector3.RIGHT.rotated(Vector3.UP, fixed_data.tick * 0.01)


class RestlessDoor:
	extends KCCEntity
	var is_open := false

	func _init() -> void:
		networked_properties = ["is_open"]

	func _tick(delta: float) -> void:
		position.y = move_toward(position.y, 3.0 if is_open else 0.0, delta)


func _initialize() -> void:
	var options := Flags.read(DEFAULTS)
	await process_frame
	Report.print_features(root.world_3d)
	print(await call("measure_" + options.work))
	_network.free()
	quit()


func measure_resting() -> String:
	var figures: Array[String] = []
	var kinds := {"resting": KCCDoor.new, "restless": RestlessDoor.new, "peer": _synchronized_door}
	for kind: String in kinds:
		await start(_add_doors.bind(func() -> Node3D: return Node3D.new()))
		var without := await watch()
		await start(_add_doors.bind(kinds[kind]))
		var extra := (await watch() - without) / DOORS
		figures.append("%s_us=%.3f %s_bytes=%.3f" % [kind, extra.x / 2.0, kind, extra.y * 100.0])
	return " ".join(figures)


func measure_flight() -> String:
	await start(func(_machine: Node) -> void: pass, 2)
	var without := await watch()
	fire()
	var launch := (await watch(30) - without) * 30.0 / PROJECTILES
	var flight := (await watch() - without) / PROJECTILES
	var spawn := launch - flight * 30.0
	return (
		"owner_bytes=%.2f onlooker_bytes=%.2f owner_spawn=%.0f onlooker_spawn=%.0f moving=%d"
		% [flight.y, flight.z, spawn.y, spawn.z, get_node_count_in_group(&"projectiles")]
	)


func measure_rollback() -> String:
	await start(func(_machine: Node) -> void: pass)
	var alone := await time_rollback(_surprise)
	var without := await watch()
	fire()
	await watch(60)
	var forward := (await watch() - without).x / 2.0
	var rollback := await time_rollback(_surprise)
	return (
		"alone_ms=%.2f rollback_ms=%.2f forward_ms=%.2f moving=%d"
		% [alone, rollback, forward / 1000.0, get_node_count_in_group(&"projectiles")]
	)


func measure_bodies() -> String:
	await start(_add_bodies.bind(func() -> Node: return Node.new()))
	var without := await watch_tossing(true)
	await start(_add_bodies.bind(_pose_synchronizer))
	var peer := await watch_tossing(false) - without
	await start(_add_bodies.bind(KCCBodySync.new))
	var asleep := await watch() - without
	var own := await watch_tossing(false) - without
	var is_awake := func(body: RigidBody3D) -> bool: return not body.sleeping
	var awake := _network.server.get_node("Bodies").get_children().filter(is_awake).size()
	return (
		"awake_bytes=%.2f asleep_bytes=%.2f sync_us=%.0f peer_bytes=%.2f peer_us=%.0f moving=%d"
		% [own.y / AWAKE, asleep.y, own.x / 2.0, peer.y / AWAKE, peer.x / 2.0, awake]
	)


## Watches while the server tosses some bodies. Where nothing sends them, the client does so too.
func watch_tossing(is_everywhere: bool) -> Vector3:
	var toss := func() -> void:
		var frame := Engine.get_physics_frames()
		for machine: Node in [_network.server] + (_network.clients if is_everywhere else []):
			for i: int in range(frame % STRETCH, AWAKE, STRETCH):
				var body: RigidBody3D = machine.get_node("Bodies").get_child(i * 9)
				var way := Vector3.RIGHT.rotated(
					Vector3.UP, i + floori(float(frame) / STRETCH) * PI
				)
				body.linear_velocity = way * 0.8 + Vector3.UP * 3.0
				body.angular_velocity = (
					Vector3(sin(frame), cos(frame * 3.0), sin(frame * 7.0)) * 4.0
				)
	await watch(STRETCH, toss)
	return await watch(TIMED_TICKS, toss)


## Replaces the game with a new one, in which the first client's player walks in a circle.
func start(fill: Callable, clients := 1) -> void:
	var fill_machine := func(machine: Node) -> void:
		Build.box(machine, Vector3(-200, -1, -200), Vector3(200, 0, 200), "Ground")
		Build.character(
			machine, Vector3.ZERO, {"script": Player, "name": "Player", "input_authority": 2}
		)
		fill.call(machine)
	await start_match(fill_machine, clients)


func fire() -> void:
	for i: int in PROJECTILES:
		var aim := Basis.from_euler(Vector3(0.05 + i * 0.002, i, 0.0))
		_network.server.get_node("Player").spawn_predicted(
			PROJECTILE, Transform3D(aim, Vector3.UP * 2.5)
		)


func _surprise() -> void:
	_network.server.get_node("Player").surprises += 1


func _add_doors(machine: Node, make: Callable) -> void:
	var across := ceili(sqrt(DOORS))
	for i: int in DOORS:
		var door: Node3D = make.call()
		door.name = "Door%d" % i
		door.position = (
			Vector3(i % across - across / 2.0, 0.0, floorf(float(i) / across) - across / 2.0)
			* SPACING
		)
		Build.box(door, Vector3(3, 3, 3), Vector3(4, 5, 3.2), "Leaf")
		machine.add_child(door)


func _add_bodies(machine: Node, make_sync: Callable) -> void:
	var bodies := Node3D.new()
	bodies.name = "Bodies"
	machine.add_child(bodies)
	for i: int in BODIES:
		var body := RigidBody3D.new()
		var sync: Node = make_sync.call()
		sync.name = "Sync"
		body.add_child(sync)
		var shape: Shape3D = BoxShape3D.new() if i % 2 else SphereShape3D.new()
		var place := Vector3(i % 20 - 10, 0.0, floorf(i / 20.0) + 2.0) * SPACING
		Build.with_shape(body, bodies, shape, place + Vector3.UP * 0.5, "Body%d" % i)


func _pose_synchronizer() -> Node:
	return _synchronizer([^":position", ^":quaternion"])


func _synchronized_door() -> Node3D:
	var door := Node3D.new()
	door.add_child(_synchronizer([^":position"]))
	return door


func _synchronizer(properties: Array[NodePath]) -> MultiplayerSynchronizer:
	var synchronizer := MultiplayerSynchronizer.new()
	synchronizer.name = "Synchronizer"
	synchronizer.replication_config = SceneReplicationConfig.new()
	for property: NodePath in properties:
		synchronizer.replication_config.add_property(property)
		synchronizer.replication_config.property_set_replication_mode(
			property, SceneReplicationConfig.REPLICATION_MODE_ON_CHANGE
		)
	return synchronizer
