class_name KCCCrouch
extends KCCProcessor
## Shortens the capsule while a button is held, and for as long as there is no room to stand.
##
## Put it in a character's [code]processors[/code]. The character's [code]height[/code] is
## networked, so a model or a camera can follow it on every peer.

## The button of the [KCCInput] to hold.
@export var button := &"crouch"
## The height of the crouching capsule.
@export_range(0.1, 2.0, 0.05, "or_greater", "suffix:m") var height := 1.1
## Multiplies the walking speed on the ground.
@export_range(0.0, 1.0, 0.05) var speed_multiplier := 0.5

## The height to restore when the crouch ends. It is zero while the character stands.
var standing_height := 0.0


func _init() -> void:
	networked_properties = ["standing_height"]


func _begin_move(character: KinematicCharacterController, _data: KCCData) -> void:
	if character.get_input().is_down(button):
		if standing_height == 0.0:
			standing_height = character.height
		character.height = minf(height, standing_height)
	elif standing_height > 0.0 and character.height_fits(standing_height):
		character.height = standing_height
		standing_height = 0.0


func _prepare_kinematic_speed(_character: KinematicCharacterController, data: KCCData) -> void:
	if standing_height > 0.0 and data.is_grounded:
		data.kinematic_speed *= speed_multiplier
