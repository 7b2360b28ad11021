extends VBoxContainer
## Switches for the settings of the gym's player.
##
## The settings are networked, so a switch asks the server, and shows what the server has granted.

const Player := preload("res://gym/player/player.gd")

var player: Player:
	set(value):
		player = value
		visible = player != null
		set_process(visible)

@onready var _feature_switches: Dictionary[int, CheckButton] = {
	Player.FEATURE_PREDICTION_CORRECTION: %Correction,
	Player.FEATURE_ANTI_JITTER: %AntiJitter,
	Player.FEATURE_CCD: %Ccd,
}


func _ready() -> void:
	for switch: CheckButton in get_children():
		switch.pressed.connect(_ask_server)


func _process(_delta: float) -> void:
	for feature: int in _feature_switches:
		_feature_switches[feature].set_pressed_no_signal(player.features & feature != 0)
	%PredictRender.set_pressed_no_signal(player.input_authority_behavior == Player.PREDICT_RENDER)
	%Speculative.set_pressed_no_signal(player.ccd_mode == Player.CCD_SPECULATIVE)


func _ask_server() -> void:
	var features := 0
	for feature: int in _feature_switches:
		if _feature_switches[feature].button_pressed:
			features |= feature
	player.request_settings.rpc_id(
		MultiplayerPeer.TARGET_PEER_SERVER,
		features,
		Player.PREDICT_RENDER if %PredictRender.button_pressed else Player.INTERPOLATE_RENDER,
		Player.CCD_SPECULATIVE if %Speculative.button_pressed else Player.CCD_SUBSTEP
	)
