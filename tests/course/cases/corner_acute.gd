extends "../case.gd"
## Pushed into a 30 degree corner, the character comes to rest against both walls.


func run() -> void:
	level.ground()
	await push_into_corner(30.0)
