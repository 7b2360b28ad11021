extends KCCProcessor
## Lifts whoever is in its area.


func _stay(character: KinematicCharacterController, _data: KCCData) -> void:
	character.add_external_acceleration(Vector3.UP * 40.0)
