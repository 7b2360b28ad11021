class_name KCCLadder
extends KCCProcessor
## Walking towards the ladder climbs it, walking away climbs down, and a jump lets go.
##
## Give it to a [KCCProcessorCarrier] under an area that stands against a wall, from the floor to
## the ledge, with its -Z axis pointing into the wall.

## The button of the [KCCInput] that leaps off the ladder.
@export var jump_button := &"jump"
## The speed of climbing, and of moving sideways.
@export_range(0.5, 10.0, 0.1, "or_greater", "suffix:m/s") var speed := 3.5
## The speed of the leap, both upwards and away from the wall.
@export_range(0.0, 15.0, 0.1, "or_greater", "suffix:m/s") var leap_speed := 4.0


func _prepare_gravity(character: KinematicCharacterController, data: KCCData) -> void:
	var ladder: Node3D = get_collider()
	if ladder == null:
		return
	character.carry_with_base(ladder)
	var up := character.up_direction
	var inwards := -ladder.global_basis.z.slide(up).normalized()
	var climb := data.input_direction.dot(inwards)
	var is_jumping := data.jump_impulse != Vector3.ZERO or data.dynamic_velocity.dot(up) > 0.01
	if is_jumping or (data.is_grounded and climb <= 0.0):
		return
	if character.get_input().is_just_pressed(jump_button):
		character.jump((up - inwards) * leap_speed * character.mass)
		return
	data.gravity = Vector3.ZERO
	data.dynamic_velocity = Vector3.ZERO
	data.kinematic_speed = speed
	data.acceleration = INF
	# Input towards the wall is kept, as it carries the climber over the ledge. Input away from the
	# wall is removed, as it would take the climber off the ladder.
	data.input_direction -= inwards * minf(climb, 0.0)
	character.add_external_delta(up * climb * speed * data.delta_time)
