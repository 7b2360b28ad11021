class_name KCCTeleporter
extends KCCProcessor
## Sends each character that touches it to another place, with the speed that it had.
##
## Give it to a [KCCProcessorCarrier] under an area or a body. Keep the destination clear of other
## teleporters, or the character is teleported again when it arrives.

## The node at which the feet arrive, as a path from the [KCCProcessorCarrier].
@export_node_path("Node3D") var destination := ^"../Destination"
## Turns the character, and its velocity, to face along the destination's -Z axis.
@export var turns_character := false


func _enter(character: KinematicCharacterController, data: KCCData) -> void:
	var gate: Node = get_collider()
	var carrier := gate.find_children("*", "KCCProcessorCarrier", false, false)[0]
	var exit := carrier.get_node_or_null(destination) as Node3D
	if exit == null:
		push_error('%s: the destination "%s" is not a Node3D' % [carrier.get_path(), destination])
		return
	character.teleport(exit.global_position)
	if turns_character:
		var up := character.up_direction
		var facing := data.transform_rotation * Vector3.FORWARD
		var turn := KCCMath.signed_angle(facing, -exit.global_basis.z.slide(up), up)
		character.add_look_rotation(0.0, turn)
		data.kinematic_velocity = KCCMath.turn(up, turn) * data.kinematic_velocity
		data.dynamic_velocity = KCCMath.turn(up, turn) * data.dynamic_velocity
