// An evening sky over a sea of clouds.
shader_type sky;

uniform vec3 zenith : source_color = vec3(0.17, 0.24, 0.55);
uniform vec3 middle : source_color = vec3(0.55, 0.48, 0.76);
uniform vec3 horizon : source_color = vec3(1.0, 0.7, 0.58);
uniform vec3 cloud_light : source_color = vec3(1.0, 0.84, 0.76);
uniform vec3 cloud_shade : source_color = vec3(0.55, 0.46, 0.7);

float height_at(vec2 corner) {
	return fract(sin(dot(corner, vec2(31.7, 57.3))) * 913.1);
}

float bumps(vec2 at) {
	vec2 corner = floor(at);
	vec2 share = smoothstep(0.0, 1.0, at - corner);
	float near = mix(height_at(corner), height_at(corner + vec2(1, 0)), share.x);
	float far = mix(height_at(corner + vec2(0, 1)), height_at(corner + vec2(1, 1)), share.x);
	return mix(near, far, share.y);
}

void sky() {
	float up = abs(EYEDIR.y);
	vec2 at = EYEDIR.xz / (up + 0.12) * 2.2;
	float cloud = 0.55 * bumps(at) + 0.3 * bumps(at * 2.3 + 7.0) + 0.15 * bumps(at * 5.1);
	if (EYEDIR.y > 0.0) {
		COLOR = mix(mix(horizon, middle, smoothstep(0.0, 0.25, up)), zenith, smoothstep(0.12, 0.75, up));
		COLOR = mix(COLOR, cloud_light, 0.45 * smoothstep(0.55, 0.85, cloud) * smoothstep(0.0, 0.15, up));
	} else {
		COLOR = mix(horizon, mix(cloud_shade, cloud_light, smoothstep(0.25, 0.75, cloud)), smoothstep(0.0, 0.18, up));
	}
	float sun = max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0);
	COLOR += LIGHT0_COLOR * (0.22 * pow(sun, 14.0) + smoothstep(0.9985, 0.999, sun));
}
