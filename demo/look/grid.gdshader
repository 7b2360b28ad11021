// A colour with a line every metre, so that speed and size can be read off any surface.
shader_type spatial;

uniform vec3 color : source_color = vec3(0.8);
uniform float line_strength : hint_range(0.0, 1.0) = 0.12;
uniform float roughness : hint_range(0.0, 1.0) = 0.9;

const float LINE_WIDTH = 0.02;

varying vec3 place;
varying vec3 facing;

void vertex() {
	place = VERTEX;
	facing = NORMAL;
}

void fragment() {
	vec3 lean = abs(facing);
	vec2 plane = lean.y >= max(lean.x, lean.z) ? place.xz : (lean.x > lean.z ? place.zy : place.xy);
	vec2 pixel = max(fwidth(plane), vec2(1e-5));
	vec2 gap = abs(fract(plane + 0.5) - 0.5);
	// Lines thinner than a pixel fade out, or they would shimmer.
	vec2 line = (1.0 - smoothstep(LINE_WIDTH - pixel, LINE_WIDTH + pixel, gap)) * min(2.0 * LINE_WIDTH / pixel, 1.0);
	ALBEDO = color * (1.0 - line_strength * max(line.x, line.y));
	ROUGHNESS = roughness;
	SPECULAR = 0.2;
}
