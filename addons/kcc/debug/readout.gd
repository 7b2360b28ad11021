extends PanelContainer
## The part of the debug overlay that is drawn on the screen: a status, the legend and the graphs.

const Drawing := preload("drawing.gd")
const Graph := preload("graph.gd")

## The time that one bar of a graph covers, in seconds.
const SAMPLE_SECONDS := 0.2
const MARGIN := 10

## The graphs, by their key in the character's network stats.
var graphs: Dictionary[String, Graph] = {
	"round_trip": Graph.new("Round trip", "ms", 100.0),
	"corrections": Graph.new("Corrections", "/s", 10.0),
	"bytes_received": Graph.new("Received", "B/s", 2000.0),
	"bytes_sent": Graph.new("Sent", "B/s", 2000.0),
}

var _status := _label("", Color.WHITE)
## The running totals when the last sample was taken, and the time that has passed since then.
var _totals := {}
var _elapsed := 0.0


func _init() -> void:
	var style := StyleBoxFlat.new()
	style.bg_color = Color(0.06, 0.07, 0.1, 0.85)
	style.set_content_margin_all(MARGIN)
	style.set_corner_radius_all(6)
	add_theme_stylebox_override(&"panel", style)
	var legend := GridContainer.new()
	legend.columns = 2
	legend.add_theme_constant_override(&"h_separation", 2 * MARGIN)
	legend.add_theme_constant_override(&"v_separation", 0)
	for layer: String in Drawing.Layer:
		legend.add_child(_label("— " + layer.capitalize(), Drawing.COLORS[Drawing.Layer[layer]]))
	var column := VBoxContainer.new()
	for row: Control in [_status, legend] + graphs.values():
		column.add_child(row)
	add_child(column)
	for control: Control in [self, column, legend]:
		control.mouse_filter = MOUSE_FILTER_IGNORE
	grow_horizontal = GROW_DIRECTION_BEGIN
	set_anchors_preset(PRESET_TOP_RIGHT)
	offset_left = -MARGIN
	offset_right = -MARGIN
	offset_top = MARGIN


## Clears all that was shown for the last character.
func clear() -> void:
	_status.text = "No character to show"
	_totals = {}
	_elapsed = 0.0
	for graph: Graph in graphs.values():
		graph.clear()


## Records the result of a tick, given the character's debug view.
func add_tick(character: KinematicCharacterController, view: Dictionary, delta: float) -> void:
	var data := character.fixed_data
	var footing := "grounded" if data.is_grounded else "airborne"
	var parts := [character.name, _role(character), data.tick, data.real_velocity.length(), footing]
	_status.text = "%s (%s)\nTick %d, %.1f m/s, %s" % parts
	if view.entity_count > 0:
		_status.text += (
			"\nEntities: %d, %d near or busy" % [view.entity_count, view.entities.size()]
		)
	if _totals.is_empty():
		_totals = character.get_network_stats()
		return
	_elapsed += delta
	if _elapsed < SAMPLE_SECONDS:
		return
	var stats := character.get_network_stats()
	for figure: String in graphs:
		# The totals start again with each connection.
		var rate := maxf(stats[figure] - _totals[figure], 0.0) / _elapsed
		graphs[figure].add(stats[figure] * 1000.0 if figure == "round_trip" else rate)
	_totals = stats
	_elapsed = 0.0


static func _role(character: KinematicCharacterController) -> String:
	if character.has_state_authority():
		return "state authority"
	return "proxy" if character.is_proxy() else "predicted"


static func _label(text: String, color: Color) -> Label:
	var label := Label.new()
	label.text = text
	label.add_theme_color_override(&"font_color", color)
	label.add_theme_font_size_override(&"font_size", Graph.FONT_SIZE)
	return label
