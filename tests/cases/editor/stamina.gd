extends KinematicCharacterController
## Variables of several types, for the configuration warnings to look up.

var stamina := 1.0
var anything: Variant
var target: Node
var skin: Material
var skins: Array[Material]
var slots: Dictionary[int, Vector2i]
var area: Rect2
