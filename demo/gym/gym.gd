extends Node3D
## The level: a ring of areas around a square.

## Where a visitor arrives, relative to an area.
const ENTRANCE := Vector3(0.0, 0.0, 5.0)

@onready var areas: Array[Node] = $Areas.get_children()


## The place in front of an area's gate, facing in.
func entrance(index: int) -> Transform3D:
	return (areas[index] as Node3D).global_transform.translated_local(ENTRANCE)
