extends Node
## Calls a function in each physics frame, or last in each drawn frame.

var tick: Callable
var frame: Callable


func _init() -> void:
	process_priority = 1_000_000_000


func _physics_process(_delta: float) -> void:
	if tick:
		tick.call()


func _process(_delta: float) -> void:
	if frame:
		frame.call()
