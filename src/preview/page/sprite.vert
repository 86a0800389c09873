// One quad for each instance. Positions are world units from the centre of the view, with y down.
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 sides;  // the quad's top side, and then its left side
layout(location = 2) in vec4 region; // x, y, upright width and height, in texels of the page
layout(location = 3) in float rotated;
layout(location = 4) in vec4 tint;

uniform vec2 unitsToClip;

out vec2 place;
out vec2 within;
flat out vec4 vRegion;
flat out vec4 vSides;
flat out float vRotated;
flat out vec4 vTint;

void main() {
    vec2 part = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    place = corner + part.x * sides.xy + part.y * sides.zw;
    within = part * region.zw;
    vRegion = region;
    vSides = sides;
    vRotated = rotated;
    vTint = tint;
    gl_Position = vec4(place * unitsToClip, 0.0, 1.0);
}
