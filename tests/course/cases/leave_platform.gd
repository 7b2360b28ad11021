extends "../case.gd"
## A jump from a moving platform keeps its velocity, and so lands on the spot that it left.

const SPEED := 5.0

var _platform: AnimatableBody3D


func run() -> void:
	_platform = level.mover(level.box_shape(Vector3(3, 0.4, 3)), level.at(Vector3.DOWN * 0.2))
	await start(Vector3.ZERO)
	await _travel(Vector3.ZERO, 20)
	var spot := _platform.to_local(feet())
	var flight := await _travel(Vector3.ZERO, 60, 7.0)
	at_least("airborne", flight.air_ticks(), 35, "ticks")
	at_most("drift", _platform.to_local(feet()).distance_to(spot), 0.01)

	trial = "walking off the side"
	var fall := await _travel(Vector3.BACK, 60)
	at_least("airborne", fall.air_ticks(), 20, "ticks")
	var steps := fall.steps(Vector3.RIGHT) / (SPEED * DT)
	at_least("slowest tick", steps.x, 0.99, "%")
	at_most("fastest tick", steps.y, 1.01, "%")


func _travel(direction: Vector3, ticks: int, jump_speed := 0.0) -> Trace:
	var trace := Trace.new()
	for i: int in ticks:
		_platform.position.x += SPEED * DT
		await tick(direction, 4.0, jump_speed if i == 0 else 0.0)
		trace.add(feet(), grounded())
	return trace
