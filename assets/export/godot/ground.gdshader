// Lifts a flat grid into one tile of ground, and blends its materials by their weights and heights.
// It shades the tile's cliffs too, which have green in their vertex colours, and red on rock.
shader_type spatial;

// Red is the height. Green is negative where the cell is not drawn. It has a margin of one sample.
uniform sampler2D samples : filter_nearest, repeat_disable;
// Pages of four layers' weights, one below the other.
uniform sampler2D weights : filter_linear, repeat_disable;
// The colour, with the height in alpha.
uniform sampler2DArray colours : source_color, filter_linear_mipmap_anisotropic, repeat_enable;
// The normal's X and Y, the roughness and the occlusion.
uniform sampler2DArray surfaces : filter_linear_mipmap_anisotropic, repeat_enable;
uniform vec2 quads = vec2(128.0, 128.0);
uniform float spacing_m = 1.0;
// Where the tile lies in its terrain, so that textures go on from one tile to the next.
uniform vec2 corner_m = vec2(0.0, 0.0);
uniform int layer_count = 1;
// A layer's slices for level and for steep ground, and its right side in repeats to a metre.
uniform vec4 placings[32];
// How sharp a layer's borders are, and 1 if its repeats are to be hidden.
uniform vec4 looks[32];

varying vec3 place;
varying vec2 grid;
varying vec3 own_normal;
varying vec2 kind;

vec2 sample_at(ivec2 at) {
	return texelFetch(samples, at + ivec2(1, 1), 0).rg;
}

vec2 rise_at(ivec2 at) {
	float along_x = sample_at(at + ivec2(1, 0)).r - sample_at(at - ivec2(1, 0)).r;
	float along_z = sample_at(at + ivec2(0, 1)).r - sample_at(at - ivec2(0, 1)).r;
	return vec2(along_x, along_z) / (2.0 * spacing_m);
}

float random_at(vec2 cell) {
	return fract(sin(dot(mod(cell, 289.0), vec2(12.9898, 78.233))) * 43758.547);
}

float noise_at(vec2 at) {
	vec2 cell = floor(at);
	vec2 on = smoothstep(vec2(0.0), vec2(1.0), at - cell);
	float north = mix(random_at(cell), random_at(cell + vec2(1.0, 0.0)), on.x);
	float south = mix(random_at(cell + vec2(0.0, 1.0)), random_at(cell + vec2(1.0, 1.0)), on.x);
	return mix(north, south, on.y);
}

void vertex() {
	kind = COLOR.rg;
	grid = UV;
	if (COLOR.g < 0.5) {
		grid = min(round(VERTEX.xz / spacing_m), quads);
		VERTEX = vec3(grid.x * spacing_m, sample_at(ivec2(grid)).r, grid.y * spacing_m);
		vec2 rise = rise_at(ivec2(grid));
		NORMAL = normalize(vec3(-rise.x, 1.0, -rise.y));
	}
	own_normal = NORMAL;
	place = VERTEX + vec3(corner_m.x, 0.0, corner_m.y);
}

void fragment() {
	vec3 across_px = dFdx(place);
	vec3 down_px = dFdy(place);
	vec2 at = clamp(grid, vec2(0.0), quads - vec2(0.001));
	vec3 normal = normalize(own_normal);
	if (kind.y < 0.5) {
		ivec2 cell = ivec2(at);
		if (sample_at(cell).g < -0.5) {
			discard;
		}
		// From the samples, so that a coarse level of the grid is lit as the finest is.
		vec2 on = fract(at);
		vec2 north = mix(rise_at(cell), rise_at(cell + ivec2(1, 0)), on.x);
		vec2 south = mix(rise_at(cell + ivec2(0, 1)), rise_at(cell + ivec2(1, 1)), on.x);
		vec2 rise = mix(north, south, on.y);
		normal = normalize(vec3(-rise.x, 1.0, -rise.y));
	}

	// A texture lies on the planes that face the ground best.
	vec3 facing = normal * normal * vec3(1.7, 1.0, 1.7);
	vec3 planes = max(facing - vec3(0.62 * max(facing.x, max(facing.y, facing.z))), vec3(0.0));
	planes = planes * planes / dot(planes, planes);
	float patches = noise_at(place.xz / (3.0 * spacing_m));
	float tone = 0.72 + 0.34 * noise_at(place.xz / (47.0 * spacing_m)) + 0.22 * noise_at(place.xz / (11.0 * spacing_m));
	vec2 page_size = quads + vec2(1.0);
	vec2 atlas_size = vec2(textureSize(weights, 0));

	vec3 colour = vec3(0.0);
	vec3 tilt = vec3(0.0);
	vec2 finish = vec2(0.0);
	float total = 0.0;
	for (int layer = 0; layer < layer_count; layer++) {
		int page = layer / 4;
		vec4 four = textureLod(weights, (at + vec2(0.5, 0.5 + page_size.y * float(page))) / atlas_size, 0.0);
		int channel = layer - 4 * page;
		float weight = dot(four, vec4(equal(ivec4(channel), ivec4(0, 1, 2, 3))));
		if (kind.x > 0.5) {
			weight = layer == 0 ? 1.0 : 0.0;
		}
		if (weight < 0.004) {
			continue;
		}
		vec4 placing = placings[layer];
		vec4 look = looks[layer];
		for (int plane = 0; plane < 3; plane++) {
			float share = plane == 0 ? planes.x : (plane == 1 ? planes.y : planes.z);
			if (share <= 0.0) {
				continue;
			}
			vec3 across = plane == 0 ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.0);
			vec3 along = plane == 1 ? vec3(0.0, 0.0, 1.0) : vec3(0.0, -1.0, 0.0);
			vec3 right = across * placing.z + along * placing.w;
			vec3 down = along * placing.z - across * placing.w;
			vec3 uv = vec3(dot(place, right), dot(place, down), plane == 1 ? placing.x : placing.y);
			vec2 uv_across = vec2(dot(across_px, right), dot(across_px, down));
			vec2 uv_down = vec2(dot(down_px, right), dot(down_px, down));
			vec4 texel = textureGrad(colours, uv, uv_across, uv_down);
			vec4 surface = textureGrad(surfaces, uv, uv_across, uv_down);

			// A much larger copy hides the repeats.
			vec3 broad = textureGrad(colours, uv * vec3(0.137, 0.137, 1.0), uv_across * 0.137, uv_down * 0.137).rgb;
			vec3 mean = textureLod(colours, uv, 16.0).rgb + vec3(0.001);
			vec3 shade = mix(vec3(1.0), mix(vec3(1.0), broad / mean, 0.55) * tone, look.y);

			// Of two materials the higher shows, so that stones stand out of sand.
			float lean = (patches - 0.5) * cos(placing.x * 2.4);
			float height = (texel.a - 0.5) * 4.0 + lean * 2.0;
			share *= exp2((1.0 + 5.0 * look.x) * (log2(weight) + height * look.x));
			vec2 bump = surface.xy * 2.0 - vec2(1.0);
			colour += texel.rgb * shade * share;
			tilt += (normalize(right) * bump.x - normalize(down) * bump.y) * share;
			finish += surface.zw * share;
			total += share;
		}
	}
	total = max(total, 1e-30);
	tilt /= total;
	normal = normalize(normal * (1.0 - dot(tilt, normal)) + tilt);
	ALBEDO = min(colour / total, vec3(1.0));
	NORMAL = normalize((VIEW_MATRIX * (MODEL_MATRIX * vec4(normal, 0.0))).xyz);
	ROUGHNESS = finish.x / total;
	AO = finish.y / total;
	SPECULAR = 0.25;
}
