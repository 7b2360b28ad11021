extends PanelContainer
## Sliders that add delay and loss to a client's connection, and the buttons of the match.

## The link that a game with a hidden server starts with, in milliseconds and percent.
const SOLO_ROUND_TRIP := 150.0
const SOLO_LOSS := 5.0

@onready var _lobby: KCCLobby = owner.lobby


func _ready() -> void:
	_tie(%RoundTrip, "kcc/debug/added_round_trip", "Added round trip: %d ms")
	_tie(%Jitter, "kcc/debug/added_jitter", "Added jitter: %d ms")
	_tie(%Loss, "kcc/debug/added_loss", "Added loss: %d%%")
	_lobby.started.connect(_on_started)
	_lobby.ended.connect(_set_link.bind(0.0, 0.0).unbind(1))
	%Leave.pressed.connect(_lobby.leave)
	%Spectate.toggled.connect(
		func(is_on: bool) -> void: _lobby.set_peer_spectating(multiplayer.get_unique_id(), is_on)
	)


func _process(_delta: float) -> void:
	var is_client := not multiplayer.is_server()
	%ClientsOnly.visible = not is_client
	for slider: Slider in [%RoundTrip, %Jitter, %Loss]:
		slider.editable = is_client
	%Ghost.disabled = not is_client
	%Level.visible = _lobby.is_match_leader()
	%Spectate.set_pressed_no_signal(_lobby.is_peer_spectating(multiplayer.get_unique_id()))
	if owner.player:
		owner.player.get_node(^"Ghost").visible = %Ghost.button_pressed
	reset_size()


func _on_started() -> void:
	if _lobby.state == KCCLobby.State.JOINED and _lobby.is_match_leader():
		_set_link(SOLO_ROUND_TRIP, SOLO_LOSS)


func _set_link(round_trip: float, loss: float) -> void:
	%RoundTrip.value = round_trip
	%Jitter.value = 0.0
	%Loss.value = loss
	%Ghost.button_pressed = round_trip > 0.0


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
