class_name KCCIceZone
extends KCCProcessor
## Makes the ground slippery for the characters that touch it.
##
## Give it to a [KCCProcessorCarrier] under the floor itself, or under an area that covers it.

## Replaces the character's [code]ground_acceleration[/code]: how quickly it starts and stops.
@export_range(0.0, 50.0, 0.5, "or_greater", "suffix:m/s²") var acceleration := 5.0
## Replaces the character's [code]ground_friction[/code]: how quickly a push dies away.
@export_range(0.0, 10.0, 0.1, "or_greater", "suffix:/s") var friction := 0.5


func _begin_move(_character: KinematicCharacterController, data: KCCData) -> void:
	if data.is_grounded:
		data.acceleration = acceleration
		data.friction = minf(friction, data.friction)
