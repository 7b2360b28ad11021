extends PanelContainer
## Sliders that add delay and loss to a client's connection, and switches for the local player's
## settings.
##
## The settings are networked, so a switch asks the server, and shows what the server has granted.

signal leave_pressed

const Player := preload("res://player/player.gd")

var player: Player

@onready var _feature_switches: Dictionary[int, CheckButton] = {
	Player.FEATURE_PREDICTION_CORRECTION: %Correction,
	Player.FEATURE_ANTI_JITTER: %AntiJitter,
	Player.FEATURE_CCD: %Ccd,
}


func _ready() -> void:
	_tie(%RoundTrip, "kcc/debug/added_round_trip", "Added round trip: %d ms")
	_tie(%Jitter, "kcc/debug/added_jitter", "Added jitter: %d ms")
	_tie(%Loss, "kcc/debug/added_loss", "Added loss: %d%%")
	for switch: CheckButton in _feature_switches.values() + [%PredictRender, %Speculative]:
		switch.pressed.connect(_ask_server)
	%Leave.pressed.connect(leave_pressed.emit)


func _process(_delta: float) -> void:
	var is_client := not player.has_state_authority()
	%ClientsOnly.visible = not is_client
	for slider: Slider in [%RoundTrip, %Jitter, %Loss]:
		slider.editable = is_client
	for feature: int in _feature_switches:
		_feature_switches[feature].set_pressed_no_signal(player.features & feature != 0)
	%PredictRender.set_pressed_no_signal(player.input_authority_behavior == Player.PREDICT_RENDER)
	%Speculative.set_pressed_no_signal(player.ccd_mode == Player.CCD_SPECULATIVE)


## Makes a slider edit a project setting, and the label above it show the value.
func _tie(slider: Slider, setting: String, wording: String) -> void:
	var label: Label = slider.get_parent().get_child(slider.get_index() - 1)
	slider.value = ProjectSettings.get_setting(setting)
	label.text = wording % slider.value
	slider.value_changed.connect(
		func(value: float) -> void:
			ProjectSettings.set_setting(setting, value)
			label.text = wording % value
	)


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
