extends KCCNavBot
## Sends its bot from each child of a route to the next, in a loop.

@export var route: Node3D
## The index of the child to go to first.
@export var stop := 0


func _ready() -> void:
	super()
	navigation_finished.connect(_go_on, CONNECT_DEFERRED)
	target = route.get_child(stop)


func _go_on() -> void:
	stop = (stop + 1) % route.get_child_count()
	target = route.get_child(stop)
