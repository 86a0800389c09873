// Decodes this project's material pages. Written by assetc: edits will be lost.
//
// assetc_decode_NAME(texel) reads one texel. assetc_sample_NAME(page, uv) filters bilinearly, by
// decoding four texels and then mixing, because the hardware's filter would mix packed bits.
// Upload a page as linear RGBA8, not premultiplied.

// For Godot 4, with #include, or for Godot 3 with GLES3, pasted in.
// Import the page as lossless, with "Fix Alpha Border" off, and give its uniform no colour hint.

vec2 assetc_size(sampler2D page) {
    return vec2(textureSize(page, 0));
}

vec4 assetc_fetch(sampler2D page, vec2 at) {
    return texelFetch(page, ivec2(clamp(at, vec2(0.0), assetc_size(page) - 1.0)), 0);
}

vec3 assetc_decode_normal(vec4 texel) {
    vec2 xy = vec2(texel.r, texel.g) * 2.0 - 1.0;
    return vec3(xy, sqrt(max(1.0 - dot(xy, xy), 0.0)));
}

vec3 assetc_sample_normal(sampler2D page, vec2 uv) {
    vec2 place = uv * assetc_size(page) - 0.5;
    vec2 corner = floor(place);
    vec2 part = place - corner;
    vec3 upper = mix(
        assetc_decode_normal(assetc_fetch(page, corner + vec2(0.0, 0.0))),
        assetc_decode_normal(assetc_fetch(page, corner + vec2(1.0, 0.0))),
        part.x);
    vec3 lower = mix(
        assetc_decode_normal(assetc_fetch(page, corner + vec2(0.0, 1.0))),
        assetc_decode_normal(assetc_fetch(page, corner + vec2(1.0, 1.0))),
        part.x);
    return normalize(mix(upper, lower, part.y));
}

float assetc_decode_shininess(vec4 texel) {
    return floor((texel.b * 255.0 + 0.5) / 16.0) / 15.0;
}

float assetc_sample_shininess(sampler2D page, vec2 uv) {
    vec2 place = uv * assetc_size(page) - 0.5;
    vec2 corner = floor(place);
    vec2 part = place - corner;
    float upper = mix(
        assetc_decode_shininess(assetc_fetch(page, corner + vec2(0.0, 0.0))),
        assetc_decode_shininess(assetc_fetch(page, corner + vec2(1.0, 0.0))),
        part.x);
    float lower = mix(
        assetc_decode_shininess(assetc_fetch(page, corner + vec2(0.0, 1.0))),
        assetc_decode_shininess(assetc_fetch(page, corner + vec2(1.0, 1.0))),
        part.x);
    return mix(upper, lower, part.y);
}

float assetc_decode_emission(vec4 texel) {
    return (floor((texel.b * 255.0 + 0.5) / 1.0) - floor((texel.b * 255.0 + 0.5) / 16.0) * 16.0) / 15.0;
}

float assetc_sample_emission(sampler2D page, vec2 uv) {
    vec2 place = uv * assetc_size(page) - 0.5;
    vec2 corner = floor(place);
    vec2 part = place - corner;
    float upper = mix(
        assetc_decode_emission(assetc_fetch(page, corner + vec2(0.0, 0.0))),
        assetc_decode_emission(assetc_fetch(page, corner + vec2(1.0, 0.0))),
        part.x);
    float lower = mix(
        assetc_decode_emission(assetc_fetch(page, corner + vec2(0.0, 1.0))),
        assetc_decode_emission(assetc_fetch(page, corner + vec2(1.0, 1.0))),
        part.x);
    return mix(upper, lower, part.y);
}

float assetc_decode_translucency(vec4 texel) {
    return floor((texel.a * 255.0 + 0.5) / 16.0) / 15.0;
}

float assetc_sample_translucency(sampler2D page, vec2 uv) {
    vec2 place = uv * assetc_size(page) - 0.5;
    vec2 corner = floor(place);
    vec2 part = place - corner;
    float upper = mix(
        assetc_decode_translucency(assetc_fetch(page, corner + vec2(0.0, 0.0))),
        assetc_decode_translucency(assetc_fetch(page, corner + vec2(1.0, 0.0))),
        part.x);
    float lower = mix(
        assetc_decode_translucency(assetc_fetch(page, corner + vec2(0.0, 1.0))),
        assetc_decode_translucency(assetc_fetch(page, corner + vec2(1.0, 1.0))),
        part.x);
    return mix(upper, lower, part.y);
}

float assetc_decode_reflectivity(vec4 texel) {
    return (floor((texel.a * 255.0 + 0.5) / 1.0) - floor((texel.a * 255.0 + 0.5) / 16.0) * 16.0) / 15.0;
}

float assetc_sample_reflectivity(sampler2D page, vec2 uv) {
    vec2 place = uv * assetc_size(page) - 0.5;
    vec2 corner = floor(place);
    vec2 part = place - corner;
    float upper = mix(
        assetc_decode_reflectivity(assetc_fetch(page, corner + vec2(0.0, 0.0))),
        assetc_decode_reflectivity(assetc_fetch(page, corner + vec2(1.0, 0.0))),
        part.x);
    float lower = mix(
        assetc_decode_reflectivity(assetc_fetch(page, corner + vec2(0.0, 1.0))),
        assetc_decode_reflectivity(assetc_fetch(page, corner + vec2(1.0, 1.0))),
        part.x);
    return mix(upper, lower, part.y);
}
