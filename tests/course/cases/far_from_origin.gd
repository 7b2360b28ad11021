extends "../case.gd"
## Over 8 km out, single precision still resolves half a millimetre: enough to be smooth.

const PLACE := Vector3(6000, 100, -6000)


func run() -> void:
	var along := heading(20.0)
	var normal := heading(110.0)
	level.ground(30.0, PLACE)
	level.slab(PLACE, normal, Vector3(18, 6, 0.5))
	await cross_flat(PLACE + normal * 4.0 - along * 8.0, along, 14.0, [8.0])
	await slide_along(PLACE - along * 7.0, along, normal, 12.0)
