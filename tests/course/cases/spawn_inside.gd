extends "../case.gd"
## Spawned partly inside a floor, a wall or both, the character gets out by the short way and is
## not flung.

const SPOTS: Dictionary[String, Vector3] = {
	"floor": Vector3(-2, -0.3, 0),
	"wall": Vector3(-0.1, 0, 0),
	"both": Vector3(-0.15, -0.2, 0),
}


func run() -> void:
	level.ground()
	level.box(Vector3(0, 0, -4), Vector3(2, 4, 4))
	for spot: String in SPOTS:
		trial = spot
		var way_out := Vector3(minf(SPOTS[spot].x, -RADIUS), 0, 0)
		await spawn(SPOTS[spot])
		var trace := await idle(45)
		at_most("distance from the nearest free spot", feet().distance_to(way_out), 0.05)
		at_most("highest point", trace.heights().y, 0.05)
		expect_touching("floor gap", feet().y)
		await expect_stop_at("wall gap", 0.0)
