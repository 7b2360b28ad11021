# meta-name: Gameplay
# meta-description: Adds your own rules to the ready-made player, which already walks and looks
# meta-default: true
extends _BASE_


# Runs on the server and on the controlling client, and again after each correction. Check each
# variable that it changes under Script State in the inspector.
func _tick(_input: KCCInput, _delta: float) -> void:
	pass


# Runs in every frame on every peer. Use it for what is only shown, such as a label.
func _process(delta: float) -> void:
	super(delta)  # The player's look and mouse capture need this.
