class_name KCCJumpPad
extends KCCProcessor
## Launches each character that touches it.
##
## Give it to a [KCCProcessorCarrier] under an area or a body. It emits the event
## [code]launched[/code].

## The velocity of the launch, in the local space of the area or body.
@export_custom(PROPERTY_HINT_NONE, "suffix:m/s") var velocity := Vector3(0.0, 14.0, 0.0)


func _enter(character: KinematicCharacterController, data: KCCData) -> void:
	var pad: Node3D = get_collider()
	data.dynamic_velocity = pad.global_basis.orthonormalized() * velocity
	character.emit_event(&"launched")
