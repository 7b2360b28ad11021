@icon("../icons/debug_overlay.svg")
class_name KCCDebugOverlay
extends CanvasLayer
## Shows what a character touches, where it has been, and how its network is doing.
##
## Add it anywhere in a scene. It draws the capsule, its contacts, the ground normal and the shapes
## nearby as the character sees them, the fixed, render and server paths, the entities, what its
## last shot was tested against, and graphs of the round trip, corrections and bytes. While it is
## not [member CanvasLayer.visible] it does no work.

const Drawing := preload("drawing.gd")
const Readout := preload("readout.gd")

## The seconds between searches for a character, while there is none to show. Each search walks the
## whole tree.
const SEARCH_SECONDS := 0.5
## The overlay is processed late, so that it sees the results of the tick and of manual updates.
const PRIORITY := 2_000_000

## The character to show. If this is empty, it shows the character that it is a child of, or else
## this machine's player.
@export var character: KinematicCharacterController
## How far from the character shapes are drawn. Zero draws none.
@export_range(0.0, 20.0, 0.1, "or_greater", "suffix:m") var shape_range := 4.0
## How many seconds of movement the paths show.
@export_range(0.0, 10.0, 0.1, "or_greater", "suffix:s") var path_seconds := 3.0

var _shown: KinematicCharacterController
var _search_in := 0.0
var _drawing := Drawing.new()
var _readout := Readout.new()


func _init() -> void:
	process_priority = PRIORITY
	process_physics_priority = PRIORITY
	add_child(_drawing, false, INTERNAL_MODE_BACK)
	add_child(_readout, false, INTERNAL_MODE_BACK)
	visibility_changed.connect(_follow_visibility)


func _ready() -> void:
	_follow_visibility()


func _physics_process(delta: float) -> void:
	_search_in -= delta
	if _is_usable(character):
		_show(character)
	elif _search_in <= 0.0 and not (_is_usable(_shown) and _shown.has_input_authority()):
		_search_in = SEARCH_SECONDS
		_show(_find_character())
	if _is_usable(_shown):
		var view := _shown._get_debug_view(shape_range)
		_drawing.add_tick(_shown, view, delta)
		_readout.add_tick(_shown, view, delta)


func _process(_delta: float) -> void:
	_drawing.visible = _is_usable(_shown)
	if _drawing.visible:
		_drawing.add_frame(_shown, path_seconds)
	else:
		_show(null)


## The character that is being shown, or null if none has been found.
func get_shown_character() -> KinematicCharacterController:
	return _shown if _is_usable(_shown) else null


func _follow_visibility() -> void:
	set_process(visible)
	set_physics_process(visible)
	_drawing.visible = false
	_search_in = 0.0
	_show(null)


func _show(next: KinematicCharacterController) -> void:
	if next == null or not is_instance_valid(_shown) or next != _shown:
		_shown = next
		_drawing.clear()
		_readout.clear()


func _find_character() -> KinematicCharacterController:
	var ancestor := get_parent()
	while ancestor:
		if ancestor is KinematicCharacterController:
			return ancestor
		ancestor = ancestor.get_parent()
	var best: KinematicCharacterController
	for found: KinematicCharacterController in get_viewport().find_children(
		"*", "KinematicCharacterController", true, false
	):
		if found.multiplayer == multiplayer and _rank(found) > _rank(best):
			best = found
	return best


## Scores how likely a character is to be this machine's player. An offline player may have no input
## authority, so a script with `_gather_input`, which most bots lack, counts too.
static func _rank(candidate: KinematicCharacterController) -> int:
	if candidate == null or not candidate.is_locally_controlled():
		return 0
	if candidate.has_input_authority():
		return 3
	return 2 if candidate.has_method(&"_gather_input") else 1


## Takes a Variant, because a freed object cannot be passed as its class.
static func _is_usable(candidate: Variant) -> bool:
	return is_instance_valid(candidate) and (candidate as Node).is_inside_tree()
