class_name KCCSpeedZone
extends KCCProcessor
## Changes the walking speed of the characters that touch it: a boost strip, or mud.
##
## Give it to a [KCCProcessorCarrier] under an area or a body.

## Multiplies the walking speed.
@export_range(0.0, 4.0, 0.05, "or_greater") var speed_multiplier := 2.0


func _prepare_kinematic_speed(_character: KinematicCharacterController, data: KCCData) -> void:
	data.kinematic_speed *= speed_multiplier
