extends Control
## A graph of one network statistic over the last few seconds, with the newest sample on the right.

const SAMPLES := 60
const SIZE := Vector2(220, 46)
const FONT_SIZE := 12
const CAPTION_HEIGHT := 18.0

## The samples, oldest first.
var samples := PackedFloat32Array()

var _title: String
var _unit: String
## The top of the scale is never below this, so that noise does not fill the graph.
var _least_top: float


func _init(title: String, unit: String, least_top: float) -> void:
	_title = title
	_unit = unit
	_least_top = least_top
	custom_minimum_size = SIZE
	mouse_filter = MOUSE_FILTER_IGNORE


func _draw() -> void:
	var plot := Rect2(0, CAPTION_HEIGHT, size.x, size.y - CAPTION_HEIGHT)
	draw_rect(plot, Color(1, 1, 1, 0.08))
	_caption(_title, HORIZONTAL_ALIGNMENT_LEFT)
	if samples.is_empty():
		return
	var peak: float = Array(samples).max()
	_caption("%.0f %s, peak %.0f" % [samples[-1], _unit, peak], HORIZONTAL_ALIGNMENT_RIGHT)
	var width := plot.size.x / SAMPLES
	for index: int in samples.size():
		var height := plot.size.y * samples[index] / maxf(peak, _least_top)
		var left := plot.end.x - (samples.size() - index) * width
		draw_rect(Rect2(left, plot.end.y - height, width, height), Color("8da5f3"))


func add(sample: float) -> void:
	samples.append(sample)
	if samples.size() > SAMPLES:
		samples.remove_at(0)
	queue_redraw()


func clear() -> void:
	samples.clear()
	queue_redraw()


func _caption(text: String, alignment: HorizontalAlignment) -> void:
	draw_string(get_theme_default_font(), Vector2(0, FONT_SIZE), text, alignment, size.x, FONT_SIZE)
