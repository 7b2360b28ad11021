extends KCCPickup
## A pick-up of health or of rockets, which is left lying for those who have enough.

## The most that a fighter can have of it.
@export var most := 100


func _ready() -> void:
	taken.connect($Sound.play.unbind(1))


func _process(delta: float) -> void:
	$Item.rotate_y(2.0 * delta)


func is_needed_by(fighter: Node) -> bool:
	return fighter.health > 0 and fighter.get(property) < most


func _give(fighter: KinematicCharacterController) -> bool:
	if not is_needed_by(fighter):
		return false
	fighter.set(property, mini(fighter.get(property) + roundi(amount), most))
	return true
