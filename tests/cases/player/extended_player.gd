extends KCCPlayer
## A subclass such as a game may have written for the first release, with the names that it would
## choose for itself. It stops compiling if KCCPlayer takes one of them.

@export var look_left_action := &"mine"
@export var look_right_action := &"mine"
@export var look_up_action := &"mine"
@export var look_down_action := &"mine"
@export var jump_action := &"mine"
@export var cancel_action := &"mine"
@export var button_actions := {}
@export var use_mouse := true
@export var mouse_look := true
@export var device := 0

## Each request to capture or free the mouse. Without a window, the mouse mode itself never changes.
var mouse_requests: Array[bool] = []


func _hold_mouse(is_held: bool) -> void:
	mouse_requests.append(is_held)
	super(is_held)
