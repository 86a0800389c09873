// The build's own decoding functions come before this, and then a read_NAME for each field.
// The lighting is that of light.rs.
in vec2 place;
in vec2 within;
flat in vec4 vRegion;
flat in vec4 vSides;
flat in float vRotated;
flat in vec4 vTint;

uniform sampler2D colors;
uniform int layer; // 0 lit, 1 colour, 2 alpha, 3 normal, and then each field
uniform vec3 toward, direct, ambient, sky, lampPlace, lampColor;

out vec4 result;

vec3 toLinear(vec3 code) {
    return mix(code / 12.92, pow((code + 0.055) / 1.055, vec3(2.4)), step(0.04045, code));
}

vec3 toCode(vec3 linear) {
    linear = clamp(linear, 0.0, 1.0);
    return mix(linear * 12.92, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

// The three parts of `finish` are shininess, translucency and reflectivity.
vec3 litBy(vec3 direction, vec3 color, vec3 albedo, vec3 normal, vec3 finish) {
    vec3 light = normalize(direction);
    float facing = dot(normal, light);
    float scattered = (max(facing, 0.0) * (1.0 - finish.y) + 1.25 * finish.y) * (1.0 - 0.4 * finish.z);
    vec3 halfway = normalize(light + vec3(0.0, 0.0, 1.0));
    float sharpness = 8.0 + 120.0 * finish.x * finish.x;
    float highlight = 0.7 * finish.x * pow(max(dot(normal, halfway), 1e-6), sharpness) * clamp(4.0 * facing, 0.0, 1.0);
    return color * (albedo * scattered + highlight);
}

vec3 shade(vec3 albedo, vec3 normal, vec3 finish, vec3 toLamp) {
    float falloff = 1.6 / (1.0 + dot(toLamp, toLamp) / (4.0 * toLamp.z * toLamp.z));
    float upward = clamp((2.0 * normal.z * normal.y + 0.15) / 0.5, 0.0, 1.0);
    vec3 reflection = finish.z * mix(ambient * 0.5, sky, upward) * (0.15 + 0.6 * albedo);
    return albedo * ambient + reflection + litBy(toward, direct, albedo, normal, finish)
        + litBy(toLamp, lampColor * falloff, albedo, normal, finish);
}

void main() {
    // Enlarged, a texel is lit once, at its centre, as a game at scale 1 would light it.
    vec2 at = max(min(filtered ? within : floor(within) + 0.5, ceil(vRegion.zw) - 0.5), 0.5);
    vec2 shift = (at - within) / vRegion.zw;
    vec2 centre = place + shift.x * vSides.xy + shift.y * vSides.zw;
    vec2 stored = vRegion.xy + (vRotated > 0.5 ? vec2(vRegion.w - at.y, at.x) : at);
    vec2 uv = stored / vec2(textureSize(colors, 0));
    vec4 color = filtered ? textureLod(colors, uv, 0.0) : texelFetch(colors, ivec2(stored), 0);

    // A normal is mirrored and turned with its sprite. Its y points up.
    vec3 normal = read_normal(uv);
    vec2 turned = normal.x * normalize(vSides.xy) - normal.y * normalize(vSides.zw);
    normal.xy = vec2(turned.x, -turned.y);

    vec3 shown = color.rgb;
    if (layer == 0) {
        vec3 finish = vec3(read_shininess(uv), read_translucency(uv), read_reflectivity(uv));
        vec3 toLamp = vec3(lampPlace.x - centre.x, centre.y - lampPlace.y, lampPlace.z);
        shown = toCode(shade(toLinear(color.rgb), normal, finish, toLamp));
    } else if (layer == 2) {
        shown = vec3(color.a);
    } else if (layer == 3) {
        shown = normal * 0.5 + 0.5;
    } else if (layer > 3) {
        shown = vec3(readField(layer - 4, uv));
    }
    if (layer < 2) shown *= vTint.rgb;
    // Data is shown at full strength wherever it counts, so that a bad edge texel stands out.
    float alpha = layer == 2 ? 1.0 : layer > 2 ? step(0.5 / 255.0, color.a) : color.a * vTint.a;
    result = vec4(shown * alpha, alpha);
}
