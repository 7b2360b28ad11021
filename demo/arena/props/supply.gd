extends KCCPickup
## A pick-up of health or of rockets, which the dead cannot take.


func _ready() -> void:
	taken.connect($Sound.play.unbind(1))


func _process(delta: float) -> void:
	$Item.rotate_y(2.0 * delta)


func is_needed_by(fighter: Node) -> bool:
	return fighter.health > 0 and fighter.get(property) < maximum


func _give(fighter: KinematicCharacterController) -> bool:
	return is_needed_by(fighter) and super(fighter)
