extends KinematicCharacterController
## A runner on the target range. The server drives it from side to side, and it hops when shot.

const FLASH_COLOR := Color(1.0, 0.95, 0.5)
const FLASH_SECONDS := 0.5
const HOP := Vector3(0.0, 5.0, 0.0)

## How far it runs to each side of its parent's middle.
@export_range(0.0, 10.0, 0.1, "suffix:m") var reach := 6.0

var _way := 1.0

@onready var _color: Color = $Body.color


func _ready() -> void:
	event_emitted.connect(_on_event)


func _gather_input(input: KCCInput) -> void:
	if position.x * _way > reach:
		_way = -_way
	input.direction = get_parent_node_3d().global_basis.x * _way


## Makes the target react to a shot. Call it on the server.
func take_hit() -> void:
	emit_event(&"hit")
	if fixed_data.is_grounded:
		jump(HOP)


func _on_event(event: StringName) -> void:
	if event == &"hit":
		create_tween().tween_property($Body, "color", _color, FLASH_SECONDS).from(FLASH_COLOR)
