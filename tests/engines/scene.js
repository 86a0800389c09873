// What the engines are told to draw, and what that should look like, from the source pictures alone.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { ANIMATIONS, FPS, REPEATS, SPRITES, paint, pixel } from "./project.js";

const SIZE = 384;
const CELL = 48;
const BACKGROUND = [51, 102, 153];
const STRETCH = 3;

/** A nine-slice picture with a larger centre. */
function stretched({ picture, borders }) {
  const along = (size, before, after) => {
    const times = (at) => (at < before || at >= size - after ? 1 : STRETCH);
    return Array.from({ length: size }, (_, at) => Array(times(at)).fill(at)).flat();
  };
  const columns = along(picture.width, borders.left, borders.right);
  const rows = along(picture.height, borders.top, borders.bottom);
  return paint(columns.length, rows.length, (x, y) => pixel(picture, columns[x], rows[y]));
}

/** In a cell each: every sprite, a few mirrored, and every animation at each frame and after it has looped or stopped. */
export function gallery({ nineSlice = false } = {}) {
  const entries = Object.entries(SPRITES).map(([id, sprite]) => [{ id }, sprite]);
  for (const [animation, frames] of Object.entries(ANIMATIONS)) {
    const plays = REPEATS[animation];
    const shown = plays ? [...Array(plays).fill(frames).flat(), frames.at(-1)] : [...frames, frames[0]];
    shown.forEach((id, at) => entries.push([{ animation, seconds: (at + 0.5) / FPS }, SPRITES[id]]));
  }
  for (const id of ["trimmed", "askew", "wide"]) {
    const { picture, pivot } = SPRITES[id];
    const mirror = paint(picture.width, picture.height, (x, y) => pixel(picture, picture.width - 1 - x, y));
    entries.push([
      { id, isMirrored: true },
      { picture: mirror, pivot: [1 - pivot[0], pivot[1]] },
    ]);
  }
  for (const [id, sprite] of Object.entries(SPRITES).filter(([, { borders }]) => nineSlice && borders)) {
    const picture = stretched(sprite);
    entries.push([
      { id, width: picture.width, height: picture.height },
      { ...sprite, picture },
    ]);
  }
  return arrange(entries, 2);
}

/** Some sprites, for a format that may be this many codes off. */
export function stills(sprites, tolerance) {
  return arrange(
    Object.entries(sprites).map(([id, sprite]) => [{ id }, sprite]),
    tolerance,
  );
}

/** A checkerboard at a quarter of its size. Only a mip level is this grey there. */
export function shrunk(id, grey) {
  const check = (drawn) => {
    for (const at of [22, 23, 24, 25]) {
      const found = pixel(drawn, at, 24)[0];
      assert.ok(Math.abs(found - grey) <= 6, `${found} is not ${grey}`);
    }
  };
  return { scene: { size: SIZE, background: BACKGROUND, items: [{ id, x: 24, y: 24, zoom: 0.25 }] }, check };
}

function arrange(entries, tolerance) {
  const cells = entries.map(([what, { picture, pivot = [0.5, 0.5] }], at) => {
    const [left, top] = [at % (SIZE / CELL), Math.floor(at / (SIZE / CELL))].map((cell) => cell * CELL);
    const item = { ...what, x: left + 2 + pivot[0] * picture.width, y: top + 2 + pivot[1] * picture.height };
    return { item, picture, left, top };
  });
  const isWrong = (drawn, { picture, left, top }) => {
    for (let y = -2; y < CELL - 2; y++) {
      for (let x = -2; x < CELL - 2; x++) {
        const isInside = x >= 0 && y >= 0 && x < picture.width && y < picture.height;
        const source = isInside ? pixel(picture, x, y) : [0, 0, 0, 0];
        const wanted = BACKGROUND.map((under, channel) => under + ((source[channel] - under) * source[3]) / 255);
        const found = pixel(drawn, left + 2 + x, top + 2 + y);
        if (wanted.some((value, channel) => !(Math.abs(value - found[channel]) <= tolerance))) return true;
      }
    }
    return false;
  };
  const check = (drawn) => {
    const wrong = cells.filter((cell) => isWrong(drawn, cell)).map(({ item }) => item);
    assert.deepEqual(wrong, []);
  };
  return { scene: { size: SIZE, background: BACKGROUND, items: cells.map(({ item }) => item) }, check };
}

/** Four spheres around a light. Each must be far brighter on the side that faces it. */
export function lamp() {
  const sides = { left: [-1, 0], right: [1, 0], above: [0, -1], below: [0, 1] };
  const at = (side, distance) => side.map((part) => SIZE / 2 + part * distance);
  const items = Object.values(sides).map((side) => {
    const [x, y] = at(side, 120);
    return side.includes(1) ? { id: "sphere", x, y } : { animation: "orb", seconds: 1.5 / FPS, x, y };
  });
  const check = (drawn) => {
    for (const [name, side] of Object.entries(sides)) {
      const [near, far] = [109, 131].map((distance) => pixel(drawn, ...at(side, distance))[0]);
      assert.ok(near > 100 && far < near / 3, `the sphere ${name} has ${near} toward the light and ${far} away`);
    }
  };
  return { scene: { size: SIZE, background: [0, 0, 0], items, light: { x: SIZE / 2, y: SIZE / 2 } }, check };
}

/** A gallery proves little unless the packer made the hard cases. */
export function assertIsHard(output, { rotated = false } = {}) {
  const { sprites } = JSON.parse(readFileSync(join(output, "index.json")));
  assert.ok(new Set(ANIMATIONS.walk.map((id) => sprites[id].page)).size > 1, "an animation spans pages");
  assert.ok(sprites.trimmed.width < sprites.trimmed.frame_width, "sprites are trimmed");
  const isTurned = (sprite) => sprite.rotated && sprite.width < sprite.frame_width;
  assert.equal(Object.values(sprites).some(isTurned), rotated);
  assert.equal(sprites.bar.rotated || sprites.post.rotated, rotated);
}
