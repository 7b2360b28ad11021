extends "res://cases/network/match_case.gd"
## Riders are drawn, predicted and shot at where they are on their base.

const LagCompensation := preload("res://cases/network/test_lag_compensation.gd")


class Ferry:
	extends KCCPlatform

	func _get_pose(time: float, pose: Transform3D) -> Transform3D:
		return pose.translated(Vector3(7, 0, 0) * maxf(time - 0.5, 0.0))


## Moved by the server alone, and copied to the clients by a MultiplayerSynchronizer.
class Barge:
	extends AnimatableBody3D

	func _init() -> void:
		var copier := MultiplayerSynchronizer.new()
		copier.name = "Copier"
		copier.replication_config = SceneReplicationConfig.new()
		copier.replication_config.add_property(^":position")
		add_child(copier)

	func _physics_process(delta: float) -> void:
		if multiplayer.is_server():
			position.x += 3.0 * delta


func add_deck(machine: Node, body: AnimatableBody3D) -> void:
	Build.with_box(body, machine, Vector3(-60, 0, -12), Vector3(12, 0.5, 12), "Deck")


func add_ferry(machine: Node) -> void:
	add_deck(machine, Ferry.new())


func add_barge(machine: Node) -> void:
	add_deck(machine, Barge.new())


func add_ferry_with_target(machine: Node) -> void:
	add_ferry(machine)
	Build.character(machine, Vector3(0, 0.5, -9), {"name": "Target"})


## Jumps on the spot, and returns the box on the deck that each copy is drawn in meanwhile.
func jump_on_the_spot(copies: Array) -> Array:
	var boxes: Dictionary[Node3D, AABB] = {}
	for frame: int in 240:
		await drawn()
		if frame % 80 == 5:
			on_client.jump(Vector3.UP)
		for copy: Node3D in copies:
			var spot: Vector3 = copy.get_node("../Deck").to_local(copy.global_position)
			boxes[copy] = boxes.get(copy, AABB(spot, Vector3.ZERO)).expand(spot)
	return boxes.values()


func test_everyone_sees_a_rider_jump_straight_up() -> void:
	await start({"position": Vector3.UP * 0.5}, add_ferry)
	for box: AABB in await jump_on_the_spot([on_server, on_client, on_onlooker]):
		check_near(box.size, Vector3.UP * 1.28, 0.03, "the box of the jumps")
	check_eq(corrections, [], "corrections")


func test_a_jumper_keeps_its_spot_on_a_deck_that_a_synchronizer_copies_over_a_lossy_link() -> void:
	await start({"position": Vector3.UP * 0.5}, add_barge, 0.05)
	for box: AABB in await jump_on_the_spot([on_server, on_client]):
		check_near(box.size.y, 1.28, 0.05, "the height of the jumps")
		check_near(box.size.x, 0.0, 0.2, "the drift")


func test_a_shot_at_a_rider_hits_from_the_deck_and_from_the_bank() -> void:
	for stand: Vector3 in [Vector3.UP * 0.5, Vector3(15, 0, 20)]:
		await start({"script": LagCompensation.Shooter, "position": stand}, add_ferry_with_target)
		for shot: int in 8:
			await drawn()
			var target: Node3D = network.clients[0].get_node("Target")
			on_client.aim = target.position + Vector3.UP * 0.9
			await ticks(10)
		await ticks(20)
		var hit: Array = on_server.results.map(
			func(it: Array) -> Variant: return it[0].get("collider")
		)
		check_eq(hit.count(network.server.get_node("Target")), 8, "hits from %s" % stand)
		network.free()
