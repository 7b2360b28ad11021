// Plates with seams between them, each a slightly different shade.
shader_type spatial;

uniform vec3 color : source_color = vec3(0.8);
uniform vec3 size = vec3(2.0);
uniform float seam : hint_range(0.0, 1.0) = 0.2;

const float SEAM_WIDTH = 0.025;

varying vec3 place;
varying vec3 facing;

void vertex() {
	place = VERTEX;
	facing = NORMAL;
}

void fragment() {
	vec3 lean = abs(facing);
	bool is_floor = lean.y >= max(lean.x, lean.z);
	vec2 plane = is_floor ? place.xz : (lean.x > lean.z ? place.zy : place.xy);
	vec2 plate = is_floor ? size.xz : size.xy;
	vec2 pixel = max(fwidth(plane), vec2(1e-5));
	vec2 gap = abs(fract(plane / plate + 0.5) - 0.5) * plate;
	// Seams thinner than a pixel fade out, or they would shimmer.
	vec2 line = (1.0 - smoothstep(SEAM_WIDTH - pixel, SEAM_WIDTH + pixel, gap)) * min(2.0 * SEAM_WIDTH / pixel, 1.0);
	float shade = fract(sin(dot(floor(plane / plate), vec2(31.7, 57.3))) * 913.1);
	ALBEDO = color * (0.92 + 0.1 * shade) * (1.0 - 2.0 * seam * max(line.x, line.y));
	ROUGHNESS = 0.8;
	SPECULAR = 0.2;
}
