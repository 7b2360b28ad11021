extends CanvasLayer
## A lobby's built-in menu. It shows while no game is running, with the reason why the last game
## ended.

@onready var _lobby: KCCLobby = get_parent()
@onready var _address: LineEdit = %Address
@onready var _port: SpinBox = %Port
@onready var _status: Label = %Status


func _ready() -> void:
	%Title.text = ProjectSettings.get_setting("application/config/name")
	%Solo.pressed.connect(_start.bind(_lobby.play_solo))
	%HiddenServer.visible = _lobby.offer_hidden_server
	%HiddenServer.pressed.connect(_start.bind(_lobby.play_through_hidden_server))
	%Host.pressed.connect(_start.bind(_lobby.host))
	%Join.pressed.connect(_start.bind(_lobby.join))
	%Cancel.pressed.connect(_lobby.leave)
	_address.text_submitted.connect(_start.bind(_lobby.join).unbind(1))
	_lobby.started.connect(hide)
	_lobby.failed.connect(_open)
	_lobby.ended.connect(_open)
	_open("")


func _process(_delta: float) -> void:
	var is_joining := _lobby.state == KCCLobby.State.JOINING
	if is_joining and not %Cancel.visible:
		var calling := "Connecting to %s on port %d..." % [_lobby.address, _lobby.port]
		_say("Starting the server..." if _lobby._kcc_hidden_server.is_started() else calling)
	%Cancel.visible = is_joining
	%Join.visible = not is_joining


func _open(reason: String) -> void:
	show()
	_address.text = _lobby.address
	_port.value = _lobby.port
	_say(reason)
	if is_inside_tree():
		%Solo.grab_focus()


func _start(action: Callable) -> void:
	_lobby.address = _address.text
	_lobby.port = int(_port.value)
	action.call()


func _say(text: String) -> void:
	_status.text = text
	_status.visible = not text.is_empty()
