extends KCCProcessor
## Opens the KCCDoor named `Door` beside its area, while a character is in that area.


func _stay(_character: KinematicCharacterController, _data: KCCData) -> void:
	var door: KCCDoor = get_collider().get_node(^"../Door")
	if door.has_state_authority() or door.is_predicted():
		door.open()
