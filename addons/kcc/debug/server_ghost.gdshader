// Only the outline is bright, and it fades near the camera, so that it hides little of the game.
shader_type spatial;
render_mode unshaded, depth_draw_never;

uniform vec4 color : source_color;

void fragment() {
	float rim = pow(1.0 - abs(dot(NORMAL, VIEW)), 2.0);
	ALBEDO = color.rgb;
	ALPHA = color.a * (0.12 + 0.8 * rim) * smoothstep(0.4, 1.4, length(VERTEX));
}
