extends KCCProcessor
## Changes the walking speed by more in each tick. The recording depends on it, so do not change it.

@export var change_per_tick := 0.0

var ticks_active := 0
## How often it has run on any character, for the test to read.
var calls := 0


func _prepare_kinematic_speed(_character: KinematicCharacterController, data: KCCData) -> void:
	calls += 1
	ticks_active += 1
	data.kinematic_speed += change_per_tick * ticks_active
