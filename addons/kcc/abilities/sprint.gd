class_name KCCSprint
extends KCCProcessor
## Walks faster while a button is held. Put it in a character's [code]processors[/code].

## The button of the [KCCInput] to hold.
@export var button := &"sprint"
## Multiplies the walking speed.
@export_range(1.0, 4.0, 0.05, "or_greater") var speed_multiplier := 1.6


func _prepare_kinematic_speed(character: KinematicCharacterController, data: KCCData) -> void:
	if character.get_input().is_down(button):
		data.kinematic_speed *= speed_multiplier
