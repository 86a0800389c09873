// A world's draw list, as `quads.rs` sends it.

/**
 * @typedef {{ sprite: string, object: string | undefined, x: number, y: number, basis: number[], part: number[],
 *   color: number[] }} Quad A part of a sprite's frame, in the world with y down.
 * @typedef {{ quads: Quad[], isAnimated: boolean, isTooLarge: boolean }} DrawList
 */

const FLOATS = 16;

/** @param {ArrayBuffer} bytes @param {number[]} area The box that was asked for. @returns {DrawList} */
export function parseDrawList(bytes, [left, top]) {
  const length = new DataView(bytes).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  const floats = new Float32Array(bytes, 4 + length);
  const quads = [];
  for (let at = 0; at < floats.length; at += FLOATS) {
    const [sprite, object, x, y, ...rest] = floats.subarray(at, at + FLOATS);
    quads.push({
      sprite: header.sprites[sprite],
      object: header.objects[object],
      x: left + x,
      y: top + y,
      basis: rest.slice(0, 4),
      part: rest.slice(4, 8),
      color: rest.slice(8),
    });
  }
  return { quads, isAnimated: header.animated, isTooLarge: header.too_large };
}

/**
 * The texel of a quad's page that is at a position, if there is one.
 * @param {Quad} quad @param {import("./output.js").Sprite} sprite @param {number} x @param {number} y
 */
export function texelAt(quad, sprite, x, y) {
  const [a, b, c, d] = quad.basis;
  const [dx, dy, area] = [x - quad.x, y - quad.y, a * d - b * c];
  const [frameX, frameY] = [(dx * d - dy * c) / area, (dy * a - dx * b) / area];
  const [left, top, right, bottom] = quad.part;
  if (!(frameX >= left && frameX < right && frameY >= top && frameY < bottom)) return undefined;
  const [u, v] = [Math.floor(frameX) - sprite.trim_x, Math.floor(frameY) - sprite.trim_y];
  if (u < 0 || u >= sprite.width || v < 0 || v >= sprite.height) return undefined;
  return sprite.rotated ? [sprite.x + sprite.height - 1 - v, sprite.y + u] : [sprite.x + u, sprite.y + v];
}
