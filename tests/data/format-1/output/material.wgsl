// Decodes this project's material pages. Written by assetc: edits will be lost.
//
// assetc_decode_NAME(texel) reads one texel. assetc_sample_NAME(page, uv) filters bilinearly, by
// decoding four texels and then mixing, because the hardware's filter would mix packed bits.
// Upload a page as linear RGBA8, not premultiplied.

fn assetc_fetch(page: texture_2d<f32>, at: vec2f) -> vec4f {
    return textureLoad(page, clamp(vec2i(at), vec2i(0), vec2i(textureDimensions(page)) - 1), 0);
}

fn assetc_size(page: texture_2d<f32>) -> vec2f {
    return vec2f(textureDimensions(page));
}

fn assetc_decode_normal(texel: vec4f) -> vec3f {
    let xy: vec2f = vec2f(texel.r, texel.g) * 2.0 - 1.0;
    return vec3f(xy, sqrt(max(1.0 - dot(xy, xy), 0.0)));
}

fn assetc_sample_normal(page: texture_2d<f32>, uv: vec2f) -> vec3f {
    let place: vec2f = uv * assetc_size(page) - 0.5;
    let corner: vec2f = floor(place);
    let part: vec2f = place - corner;
    let upper: vec3f = mix(
        assetc_decode_normal(assetc_fetch(page, corner + vec2f(0.0, 0.0))),
        assetc_decode_normal(assetc_fetch(page, corner + vec2f(1.0, 0.0))),
        part.x);
    let lower: vec3f = mix(
        assetc_decode_normal(assetc_fetch(page, corner + vec2f(0.0, 1.0))),
        assetc_decode_normal(assetc_fetch(page, corner + vec2f(1.0, 1.0))),
        part.x);
    return normalize(mix(upper, lower, part.y));
}

fn assetc_decode_shininess(texel: vec4f) -> f32 {
    return floor((texel.b * 255.0 + 0.5) / 16.0) / 15.0;
}

fn assetc_sample_shininess(page: texture_2d<f32>, uv: vec2f) -> f32 {
    let place: vec2f = uv * assetc_size(page) - 0.5;
    let corner: vec2f = floor(place);
    let part: vec2f = place - corner;
    let upper: f32 = mix(
        assetc_decode_shininess(assetc_fetch(page, corner + vec2f(0.0, 0.0))),
        assetc_decode_shininess(assetc_fetch(page, corner + vec2f(1.0, 0.0))),
        part.x);
    let lower: f32 = mix(
        assetc_decode_shininess(assetc_fetch(page, corner + vec2f(0.0, 1.0))),
        assetc_decode_shininess(assetc_fetch(page, corner + vec2f(1.0, 1.0))),
        part.x);
    return mix(upper, lower, part.y);
}

fn assetc_decode_emission(texel: vec4f) -> f32 {
    return (floor((texel.b * 255.0 + 0.5) / 1.0) - floor((texel.b * 255.0 + 0.5) / 16.0) * 16.0) / 15.0;
}

fn assetc_sample_emission(page: texture_2d<f32>, uv: vec2f) -> f32 {
    let place: vec2f = uv * assetc_size(page) - 0.5;
    let corner: vec2f = floor(place);
    let part: vec2f = place - corner;
    let upper: f32 = mix(
        assetc_decode_emission(assetc_fetch(page, corner + vec2f(0.0, 0.0))),
        assetc_decode_emission(assetc_fetch(page, corner + vec2f(1.0, 0.0))),
        part.x);
    let lower: f32 = mix(
        assetc_decode_emission(assetc_fetch(page, corner + vec2f(0.0, 1.0))),
        assetc_decode_emission(assetc_fetch(page, corner + vec2f(1.0, 1.0))),
        part.x);
    return mix(upper, lower, part.y);
}

fn assetc_decode_translucency(texel: vec4f) -> f32 {
    return floor((texel.a * 255.0 + 0.5) / 16.0) / 15.0;
}

fn assetc_sample_translucency(page: texture_2d<f32>, uv: vec2f) -> f32 {
    let place: vec2f = uv * assetc_size(page) - 0.5;
    let corner: vec2f = floor(place);
    let part: vec2f = place - corner;
    let upper: f32 = mix(
        assetc_decode_translucency(assetc_fetch(page, corner + vec2f(0.0, 0.0))),
        assetc_decode_translucency(assetc_fetch(page, corner + vec2f(1.0, 0.0))),
        part.x);
    let lower: f32 = mix(
        assetc_decode_translucency(assetc_fetch(page, corner + vec2f(0.0, 1.0))),
        assetc_decode_translucency(assetc_fetch(page, corner + vec2f(1.0, 1.0))),
        part.x);
    return mix(upper, lower, part.y);
}

fn assetc_decode_reflectivity(texel: vec4f) -> f32 {
    return (floor((texel.a * 255.0 + 0.5) / 1.0) - floor((texel.a * 255.0 + 0.5) / 16.0) * 16.0) / 15.0;
}

fn assetc_sample_reflectivity(page: texture_2d<f32>, uv: vec2f) -> f32 {
    let place: vec2f = uv * assetc_size(page) - 0.5;
    let corner: vec2f = floor(place);
    let part: vec2f = place - corner;
    let upper: f32 = mix(
        assetc_decode_reflectivity(assetc_fetch(page, corner + vec2f(0.0, 0.0))),
        assetc_decode_reflectivity(assetc_fetch(page, corner + vec2f(1.0, 0.0))),
        part.x);
    let lower: f32 = mix(
        assetc_decode_reflectivity(assetc_fetch(page, corner + vec2f(0.0, 1.0))),
        assetc_decode_reflectivity(assetc_fetch(page, corner + vec2f(1.0, 1.0))),
        part.x);
    return mix(upper, lower, part.y);
}
