class_name KCCPickup
extends KCCEntity
## Something that the first character to touch it gets, and that comes back after a time.
##
## Put its mesh under it. It adds [member amount] to one of the character's networked properties.
## For any other effect, override [method _give].

## Emitted once on every peer when it is taken. If this client loses a race for it,
## [signal KCCEntity.event_cancelled] follows.
signal taken(character: KinematicCharacterController)
## Emitted once on every peer when it comes back.
signal respawned

const STATE: PackedStringArray = ["is_available", "_taken_at"]

## The character's script variable that it adds to. List that in the character's
## [code]networked_properties[/code]. A character that has no such variable cannot take it, and the
## first to try logs a warning. If this is empty, any can.
@export var property := &""
## What it adds.
@export var amount := 1.0
## It adds no further than this, and is left lying for a character that has as much.
@export var maximum := INF
## How near its origin a character has to come.
@export_range(0.05, 5.0, 0.01, "or_greater", "suffix:m") var radius := 0.5
## How long it is gone for. With zero it despawns.
@export_range(0.0, 120.0, 0.1, "or_greater", "suffix:s") var respawn_time := 10.0
## The layers of the characters that can take it.
@export_flags_3d_physics var collision_mask := 1

## Whether it is there to be taken. It is visible while it is.
var is_available := true:
	set(value):
		if is_available != value:
			is_available = value
			visible = value

var _taken_at := 0
var _has_warned := false


## Offers the pick-up to each character that touches its area.
class Touch:
	extends KCCProcessor

	func _enter(character: KinematicCharacterController, data: KCCData) -> void:
		_stay(character, data)

	func _stay(character: KinematicCharacterController, _data: KCCData) -> void:
		var area: Node = get_collider()
		# Naming the outer class here makes a cycle, which Godot may report as a leak at exit.
		area.get_parent().call(&"offer_to", character)


# Unlike _ready, this also runs under a script that extends this one.
func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		networked_properties += STATE
		add_child(_make_area(), false, INTERNAL_MODE_BACK)


func _tick(delta: float) -> void:
	if is_available:
		rest()
	elif (get_tick() - _taken_at) * delta >= respawn_time:
		is_available = true
		emit_predicted(respawned)


## Has a character take it, if it is there and this machine simulates it. Call it inside a tick.
func offer_to(character: KinematicCharacterController) -> void:
	var is_simulated := has_state_authority() or is_predicted()
	if not (is_simulated and is_available and _give(character)):
		return
	is_available = false
	_taken_at = get_tick()
	emit_predicted(taken, [character])
	if respawn_time <= 0.0:
		despawn()


## Gives a character what it has picked up, or returns false to leave it lying. It runs inside that
## character's tick, and so is predicted.
func _give(character: KinematicCharacterController) -> bool:
	if property.is_empty():
		return true
	if property not in character:
		if not _has_warned:
			_has_warned = true
			push_warning(
				'%s: %s has no variable "%s" to add to.' % [name, character.name, property]
			)
		return false
	if character.get(property) >= maximum:
		return false
	character.set(property, minf(character.get(property) + amount, maximum))
	return true


func _make_area() -> Area3D:
	var area := Area3D.new()
	area.name = "Reach"
	area.collision_layer = 0
	area.collision_mask = collision_mask
	area.monitoring = false
	var sphere := SphereShape3D.new()
	sphere.radius = radius
	var holder := CollisionShape3D.new()
	holder.shape = sphere
	area.add_child(holder)
	var carrier := KCCProcessorCarrier.new()
	carrier.processor = Touch.new()
	area.add_child(carrier)
	return area
