// libGDX is not run. This reads its file by the rules of the engine's own parser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PNG } from "pngjs";

import { ANIMATIONS, REPEATS, SPRITES, paint, pixel, project } from "./project.js";

const { folder, build } = project(["libgdx"]);
build();
const text = (file) => readFileSync(join(folder, "assets", file), "utf8");
const page = (file) => PNG.sync.read(readFileSync(join(folder, "assets", file)));
const numbers = (list) => list.split(",").map(Number);
const pivotOf = ({ picture, pivot = [0.5, 0.5] }) => [pivot[0] * picture.width, pivot[1] * picture.height];
const visible = (color) => (color[3] ? color : [0, 0, 0, 0]);

/** Checks that a region, put at (left, top) in the sprite's frame, makes the source picture. */
function assertShows(id, sheet, [x, y, width, height], [left, top]) {
  const { picture } = SPRITES[id];
  const restored = paint(picture.width, picture.height, (u, v) => {
    const isInside = u >= left && v >= top && u < left + width && v < top + height;
    return isInside ? visible(pixel(sheet, x + u - left, y + v - top)) : [0, 0, 0, 0];
  });
  const source = paint(picture.width, picture.height, (u, v) => visible(pixel(picture, u, v)));
  assert.ok(restored.data.equals(source.data), id);
}

/** A line with a colon is a field of the name above it. The first name after a blank line is a page. */
function libgdxRegions() {
  return text("libgdx.atlas")
    .trimEnd()
    .split("\n\n")
    .flatMap((block) => {
      const entries = [];
      for (const [key, value] of block.split("\n").map((line) => line.split(":"))) {
        if (value === undefined) entries.push({ name: key });
        else entries.at(-1)[key] = value;
      }
      const [{ name, ...fields }, ...regions] = entries;
      const sheet = page(name);
      const size = `${sheet.width},${sheet.height}`;
      assert.deepEqual(fields, { size, format: "RGBA8888", filter: "Linear,Linear", repeat: "none", pma: "false" });
      return regions.map((region) => ({ ...region, sheet }));
    });
}

test("libgdx: regions count from the bottom left, and an animation's are numbered from 0", () => {
  const regions = libgdxRegions();
  const wanted = [
    ...Object.keys(SPRITES).map((id) => [id, -1, id]),
    ...Object.entries(ANIMATIONS).flatMap(([name, ids]) =>
      ids.map((id, index) => [name === "walk" ? "walk.animation" : name, index, id]),
    ),
  ];
  assert.equal(regions.length, wanted.length);
  for (const [name, index, id] of wanted) {
    const region = regions.find((region) => region.name === name && region.index === `${index}`);
    const [bounds, [left, bottom, width, height]] = [region.bounds, region.offsets].map(numbers);
    assert.deepEqual([width, height], [SPRITES[id].picture.width, SPRITES[id].picture.height]);
    assertShows(id, region.sheet, bounds, [left, height - bottom - bounds[3]]);
    const [[x, y], origin] = [pivotOf(SPRITES[id]), numbers(region.origin)];
    assert.ok(Math.abs(origin[0] - x) <= 0.5 && Math.abs(origin[1] - (height - y)) <= 0.5, id);
    assert.equal(region.plays, REPEATS[name]?.toString());
    const { borders } = SPRITES[id];
    assert.equal(region.split, borders && `${[borders.left, borders.right, borders.top, borders.bottom]}`);
  }
});
