extends Timer
## Turns off anti-aliasing and coarsens the shadows once the game draws too slowly.

const LEAST_FRAME_RATE := 25.0


func _ready() -> void:
	timeout.connect(_on_timeout)


func _on_timeout() -> void:
	if Engine.get_frames_per_second() < LEAST_FRAME_RATE:
		get_viewport().msaa_3d = Viewport.MSAA_DISABLED
	# Each level brings a sun of its own.
	if get_viewport().msaa_3d == Viewport.MSAA_DISABLED:
		var one_split := DirectionalLight3D.SHADOW_ORTHOGONAL
		get_tree().set_group(&"suns", "directional_shadow_mode", one_split)
