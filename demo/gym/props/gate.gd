@tool
extends Node3D
## The sign over the entrance of an area.

@export var title := "":
	set(value):
		title = value
		_refresh()
@export_multiline var caption := "":
	set(value):
		caption = value
		_refresh()
@export var paint: Material:
	set(value):
		paint = value
		_refresh()


func _ready() -> void:
	_refresh()


func _refresh() -> void:
	if is_node_ready():
		$Title.text = title
		$BackTitle.text = title
		$Caption.text = caption
		for part: GeometryInstance3D in [$LeftPost, $RightPost, $Trim]:
			part.material_override = paint
