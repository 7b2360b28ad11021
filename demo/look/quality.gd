extends Timer
## Turns the graphics down, a step at each timeout, for as long as the game draws too slowly.

const LEAST_FRAME_RATE := 25.0
const LEAST_SCALE := 0.5


func _ready() -> void:
	if DisplayServer.get_name() != "headless":
		timeout.connect(_on_timeout)


func _on_timeout() -> void:
	var viewport := get_viewport()
	if Engine.get_frames_per_second() < LEAST_FRAME_RATE:
		if viewport.msaa_3d == Viewport.MSAA_DISABLED:
			viewport.scaling_3d_scale = maxf(viewport.scaling_3d_scale - 0.25, LEAST_SCALE)
		viewport.msaa_3d = Viewport.MSAA_DISABLED
	# Each level brings a sun of its own.
	if viewport.msaa_3d == Viewport.MSAA_DISABLED:
		var one_split := DirectionalLight3D.SHADOW_ORTHOGONAL
		get_tree().set_group(&"suns", "directional_shadow_mode", one_split)
