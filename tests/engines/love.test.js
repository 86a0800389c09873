// LÖVE 11, under Xvfb.

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PNG } from "pngjs";

import { game, runOnDisplay } from "./desktop.js";
import { CHECKER, PLACED, SMOOTH, SPRITES, WORLDS, named, pagesOf, project, write } from "./project.js";
import { assertIsHard, gallery, shrunk, stills } from "./scene.js";

function lua(value) {
  if (typeof value !== "object") return JSON.stringify(value);
  const field = ([key, item]) => (Array.isArray(value) ? "" : `${key} = `) + lua(item);
  return `{${Object.entries(value).map(field)}}`;
}

function drawsTheGallery(profile, options) {
  const folder = game("love");
  project(["love"], options).build(profile, join(folder, "assets"));
  assertIsHard(join(folder, "assets"), { rotated: options.rotate });
  draws(folder, gallery());
}

function draws(folder, { scene, check }, more = {}) {
  runOnDisplay(write(folder, { "scene.lua": `return ${lua({ ...scene, ...more })}` }), ["love", "."]);
  check(PNG.sync.read(readFileSync(join(folder, "drawn.png"))));
}

for (const [profile, rotate] of [
  ["plain", false],
  ["plain", true],
  ["double", true],
  ["premultiplied", false],
]) {
  test(`love draws the source pictures: ${profile}${rotate ? ", rotated" : ""}`, () =>
    drawsTheGallery(profile, { rotate }));
}

test("love loads a module that is too long for one function", () => {
  const more = named(Array.from({ length: 2500 }, (_, number) => `more/${number}x`));
  drawsTheGallery("plain", { sprites: { ...SPRITES, ...more } });
});

for (const [profile, tolerance, grey] of [
  ["palette", 8],
  ["jpeg", 6],
  ["mipmaps", 2, 188],
  ["dds", 2, 128],
  ["dds-bc7", 6, 188],
]) {
  test(`love draws the profile ${profile}`, () => {
    const folder = game("love");
    const settings = "atlas.ui.scale = 0.5";
    project(["love"], { sprites: { ...SMOOTH, checker: CHECKER }, settings }).build(profile, join(folder, "assets"));
    draws(folder, stills(SMOOTH, tolerance));
    if (grey) draws(folder, shrunk("checker", grey));
  });
}

test("love loads and frees the pages of one world", () => {
  const folder = game("love");
  const assets = join(folder, "assets");
  project(["love"], { sprites: PLACED, settings: WORLDS }).build("plain", assets);
  rmSync(join(assets, ...pagesOf(assets, "title")));
  draws(folder, stills({ near: PLACED.near }, 2), { bundles: true });
});
