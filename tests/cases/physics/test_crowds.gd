extends "res://cases/mirror/mirror_case.gd"
## Crowds that are large enough to be shared out among threads.

const COUNT := 320


## Counts the writes to its transform, and reads its own data at each.
class Watchful:
	extends KinematicCharacterController
	var heights: Array[float] = []

	func _notification(what: int) -> void:
		if what == NOTIFICATION_LOCAL_TRANSFORM_CHANGED:
			heights.append(fixed_data.target_position.y)


func spawn_crowd(properties := {}) -> Array[KinematicCharacterController]:
	var crowd: Array[KinematicCharacterController] = []
	for i: int in COUNT:
		crowd.append(Build.character(self, Vector3(i % 16, 0, floorf(i / 16.0)) * 3.0, properties))
		crowd[i].set_input_direction(Vector3.RIGHT.rotated(Vector3.UP, i))
	return crowd


func test_every_node_and_body_is_where_its_character_is() -> void:
	Build.ground(self)
	var crowd := spawn_crowd()
	await ticks(8)
	crowd[100].teleport(Vector3(-50, 0, 0))
	await ticks(1)
	var state := PhysicsServer3D.body_get_direct_state(crowd[100].get_rid())
	check(state.linear_velocity.length() < 7.0, "a teleport is no speed")
	for walker: KinematicCharacterController in crowd:
		var data := walker.fixed_data
		var body: Transform3D = PhysicsServer3D.body_get_state(
			walker.get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM
		)
		check_near(data.real_velocity.length(), 6.0, 0.01, "the speed")
		check_near(walker.position, data.target_position, EXACT, "the node")
		check_near(body.origin, data.target_position, EXACT, "the body")


func test_a_script_that_hears_of_its_moves_may_read_its_data() -> void:
	Build.ground(self)
	var crowd := spawn_crowd({"script": Watchful})
	for walker: KinematicCharacterController in crowd:
		walker.set_notify_local_transform(true)
	await ticks(5)
	for walker: Watchful in crowd:
		check(walker.heights.size() >= 4, "it heard of each tick")
