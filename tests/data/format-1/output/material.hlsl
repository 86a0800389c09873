// Decodes this project's material pages. Written by assetc: edits will be lost.
//
// assetc_decode_NAME(texel) reads one texel. assetc_sample_NAME(page, uv) filters bilinearly, by
// decoding four texels and then mixing, because the hardware's filter would mix packed bits.
// Upload a page as linear RGBA8, not premultiplied.

// For shader model 4 and later.

float2 assetc_size(Texture2D page) {
    uint width, height;
    page.GetDimensions(width, height);
    return float2(width, height);
}

float4 assetc_fetch(Texture2D page, float2 at) {
    return page.Load(int3(clamp(int2(at), int2(0, 0), int2(assetc_size(page)) - 1), 0));
}

float3 assetc_decode_normal(float4 texel) {
    float2 xy = float2(texel.r, texel.g) * 2.0 - 1.0;
    return float3(xy, sqrt(max(1.0 - dot(xy, xy), 0.0)));
}

float3 assetc_sample_normal(Texture2D page, float2 uv) {
    float2 place = uv * assetc_size(page) - 0.5;
    float2 corner = floor(place);
    float2 part = place - corner;
    float3 upper = lerp(
        assetc_decode_normal(assetc_fetch(page, corner + float2(0.0, 0.0))),
        assetc_decode_normal(assetc_fetch(page, corner + float2(1.0, 0.0))),
        part.x);
    float3 lower = lerp(
        assetc_decode_normal(assetc_fetch(page, corner + float2(0.0, 1.0))),
        assetc_decode_normal(assetc_fetch(page, corner + float2(1.0, 1.0))),
        part.x);
    return normalize(lerp(upper, lower, part.y));
}

float assetc_decode_shininess(float4 texel) {
    return floor((texel.b * 255.0 + 0.5) / 16.0) / 15.0;
}

float assetc_sample_shininess(Texture2D page, float2 uv) {
    float2 place = uv * assetc_size(page) - 0.5;
    float2 corner = floor(place);
    float2 part = place - corner;
    float upper = lerp(
        assetc_decode_shininess(assetc_fetch(page, corner + float2(0.0, 0.0))),
        assetc_decode_shininess(assetc_fetch(page, corner + float2(1.0, 0.0))),
        part.x);
    float lower = lerp(
        assetc_decode_shininess(assetc_fetch(page, corner + float2(0.0, 1.0))),
        assetc_decode_shininess(assetc_fetch(page, corner + float2(1.0, 1.0))),
        part.x);
    return lerp(upper, lower, part.y);
}

float assetc_decode_emission(float4 texel) {
    return (floor((texel.b * 255.0 + 0.5) / 1.0) - floor((texel.b * 255.0 + 0.5) / 16.0) * 16.0) / 15.0;
}

float assetc_sample_emission(Texture2D page, float2 uv) {
    float2 place = uv * assetc_size(page) - 0.5;
    float2 corner = floor(place);
    float2 part = place - corner;
    float upper = lerp(
        assetc_decode_emission(assetc_fetch(page, corner + float2(0.0, 0.0))),
        assetc_decode_emission(assetc_fetch(page, corner + float2(1.0, 0.0))),
        part.x);
    float lower = lerp(
        assetc_decode_emission(assetc_fetch(page, corner + float2(0.0, 1.0))),
        assetc_decode_emission(assetc_fetch(page, corner + float2(1.0, 1.0))),
        part.x);
    return lerp(upper, lower, part.y);
}

float assetc_decode_translucency(float4 texel) {
    return floor((texel.a * 255.0 + 0.5) / 16.0) / 15.0;
}

float assetc_sample_translucency(Texture2D page, float2 uv) {
    float2 place = uv * assetc_size(page) - 0.5;
    float2 corner = floor(place);
    float2 part = place - corner;
    float upper = lerp(
        assetc_decode_translucency(assetc_fetch(page, corner + float2(0.0, 0.0))),
        assetc_decode_translucency(assetc_fetch(page, corner + float2(1.0, 0.0))),
        part.x);
    float lower = lerp(
        assetc_decode_translucency(assetc_fetch(page, corner + float2(0.0, 1.0))),
        assetc_decode_translucency(assetc_fetch(page, corner + float2(1.0, 1.0))),
        part.x);
    return lerp(upper, lower, part.y);
}

float assetc_decode_reflectivity(float4 texel) {
    return (floor((texel.a * 255.0 + 0.5) / 1.0) - floor((texel.a * 255.0 + 0.5) / 16.0) * 16.0) / 15.0;
}

float assetc_sample_reflectivity(Texture2D page, float2 uv) {
    float2 place = uv * assetc_size(page) - 0.5;
    float2 corner = floor(place);
    float2 part = place - corner;
    float upper = lerp(
        assetc_decode_reflectivity(assetc_fetch(page, corner + float2(0.0, 0.0))),
        assetc_decode_reflectivity(assetc_fetch(page, corner + float2(1.0, 0.0))),
        part.x);
    float lower = lerp(
        assetc_decode_reflectivity(assetc_fetch(page, corner + float2(0.0, 1.0))),
        assetc_decode_reflectivity(assetc_fetch(page, corner + float2(1.0, 1.0))),
        part.x);
    return lerp(upper, lower, part.y);
}
