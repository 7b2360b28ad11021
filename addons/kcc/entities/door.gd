class_name KCCDoor
extends KCCEntity
## A door, a gate or a lift that slides and swings between two poses.
##
## Put its body and its mesh under it, in the closed pose. Call [method open], [method close] or
## [method toggle] from a character's tick, or at any time on the server.

## Emitted once on every peer as it starts to open.
signal opening
## Emitted once on every peer as it starts to close.
signal closing

const STATE: PackedStringArray = ["is_open", "progress", "_opened_at"]

## How far it slides to open, along its own axes.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var slide := Vector3(0.0, 2.5, 0.0)
## How far it swings to open, about its own Y axis.
@export_range(-180.0, 180.0, 0.1, "radians_as_degrees") var swing := 0.0
## How long opening or closing takes.
@export_range(0.01, 10.0, 0.01, "or_greater", "suffix:s") var travel_time := 0.6
## How long after it starts to open it closes by itself. With zero it stays open.
@export_range(0.0, 60.0, 0.1, "or_greater", "suffix:s") var close_after := 0.0
## Whether it is open, or on its way there.
@export var is_open := false

## How far it has opened, from 0 to 1.
var progress := 0.0

# The tick in which it started to open, or -1 if it has started to close since.
var _opened_at := -1
var _closed: Transform3D


# Unlike _ready, this also runs under a script that extends this one.
func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		networked_properties += STATE
		_closed = transform
		_opened_at = 0 if is_open else -1
		progress = float(is_open)
		_show_progress()


func _tick(delta: float) -> void:
	var was_open := _opened_at >= 0
	var closes_by_itself := is_open and close_after > 0.0
	if was_open and closes_by_itself and (get_tick() - _opened_at) * delta >= close_after:
		is_open = false
	if is_open != was_open:
		_opened_at = get_tick() if is_open else -1
		emit_predicted(opening if is_open else closing)
	if progress != float(is_open):
		progress = move_toward(progress, float(is_open), delta / travel_time)
		_show_progress()
	elif not closes_by_itself:
		rest()


## Starts to open it.
func open() -> void:
	is_open = true
	wake()


## Starts to close it.
func close() -> void:
	is_open = false
	wake()


## Opens it if it is closed, and closes it if it is open.
func toggle() -> void:
	is_open = not is_open
	wake()


func _show_progress() -> void:
	var eased := smoothstep(0.0, 1.0, progress)
	var turned := KCCMath.turn(_closed.basis.y, swing * eased) * _closed.basis
	transform = Transform3D(
		turned, _closed.origin + _closed.basis.orthonormalized() * slide * eased
	)
