// PixiJS, and Phaser 3 and 4, with WebGL in headless Chromium.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after, test } from "node:test";

import { PNG } from "pngjs";

import { launch, repository } from "../browser/support.js";
import { CHECKER, PLACED, SMOOTH, WORLDS, pagesOf, project } from "./project.js";
import { assertIsHard, gallery, lamp, shrunk, stills } from "./scene.js";

const TYPES = {
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".png": "image/png",
  ".webp": "image/webp",
  ".jpg": "image/jpeg",
  ".wasm": "application/wasm",
};
/** The export that each engine loads. */
const EXPORTS = { pixi: "pixi", phaser: "phaser", phaser4: "phaser" };
const browser = await launch();
after(() => browser.close());

async function draw(t, engine, folder, scene, requests = []) {
  const scripts = {
    "/game.js": join(repository, `tests/engines/games/${EXPORTS[engine]}.js`),
    "/pixi.mjs": join(repository, "node_modules/pixi.js/dist/pixi.min.mjs"),
    "/libktx.js": join(repository, "node_modules/pixi.js/transcoders/ktx/libktx.js"),
    "/libktx.wasm": join(repository, "node_modules/pixi.js/transcoders/ktx/libktx.wasm"),
    "/phaser.js": join(repository, `node_modules/${engine}/dist/phaser.esm.min.js`),
  };
  const server = createServer(async ({ url }, response) => {
    if (url === "/") return response.setHeader("content-type", "text/html").end("<link rel=icon href=data:,>");
    requests.push(url);
    response.setHeader("content-type", TYPES[extname(url)] ?? "application/json");
    response.end(await readFile(scripts[url] ?? join(folder, decodeURIComponent(url))));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const page = await browser.newPage();
  t.after(() => page.close().then(() => server.close()));
  const warnings = [];
  page.on("console", (message) => {
    const isTheEngines = !/GL Driver Message|software WebGL|No available adapters/.test(message.text());
    if (["warning", "error"].includes(message.type()) && isTheEngines) warnings.push(message.text());
  });
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const drawing = page.evaluate(async (scene) => (await import("/game.js")).draw(scene), scene);
  const url = await Promise.race([drawing, new Promise((_, reject) => page.on("pageerror", reject))]);
  assert.deepEqual(warnings, []);
  return PNG.sync.read(Buffer.from(url.split(",")[1], "base64"));
}

for (const [engine, profile, rotate] of [
  ["pixi", "plain", false],
  ["pixi", "plain", true],
  ["pixi", "double", true],
  ["pixi", "webp", false],
  ["phaser", "plain", false],
  ["phaser", "double", false],
  ["phaser", "webp", false],
  ["phaser4", "plain", false],
  ["phaser4", "double", false],
  ["phaser4", "webp", false],
]) {
  test(`${engine} draws the source pictures: ${profile}${rotate ? ", rotated" : ""}`, async (t) => {
    const { folder, build } = project([EXPORTS[engine]], { rotate });
    build(profile);
    assertIsHard(join(folder, "assets"), { rotated: rotate });
    const { scene, check } = gallery({ nineSlice: true });
    check(await draw(t, engine, folder, scene));
  });
}

for (const engine of ["phaser", "phaser4"]) {
  test(`${engine} lights a sphere on the side of the light`, async (t) => {
    const { folder, build } = project(["phaser"]);
    build();
    const { scene, check } = lamp();
    check(await draw(t, engine, folder, scene));
  });
}

for (const [engine, profile, tolerance, grey] of [
  ["pixi", "premultiplied", 2],
  ["pixi", "lossy", 8],
  ["pixi", "palette", 8],
  ["pixi", "jpeg", 6],
  ["pixi", "mipmaps", 2, 128],
  ["pixi", "ktx2", 2, 188],
  ["pixi", "basis", 6, 188],
  ["pixi", "dds", 2, 188],
  ["pixi", "dds-bc7", 6, 188],
  ["phaser", "lossy", 8],
  ["phaser", "palette", 8],
  ["phaser", "jpeg", 6],
  ["phaser4", "lossy", 8],
  ["phaser4", "palette", 8],
  ["phaser4", "jpeg", 6],
]) {
  test(`${engine} draws the profile ${profile}`, async (t) => {
    const { folder, build } = project([EXPORTS[engine]], {
      sprites: { ...SMOOTH, checker: CHECKER },
      settings: "atlas.ui.scale = 0.5",
    });
    build(profile);
    const bundles = engine === "pixi" ? ["all"] : undefined;
    for (const { scene, check } of [stills(SMOOTH, tolerance), ...(grey ? [shrunk("checker", grey)] : [])]) {
      check(await draw(t, engine, folder, { ...scene, bundles }));
    }
  });
}

for (const [engine, profile] of [
  ["pixi", "basis"],
  ["pixi", "lossy"],
  ["phaser", "plain"],
  ["phaser4", "plain"],
]) {
  test(`${engine} fetches only the pages of the world that it shows: ${profile}`, async (t) => {
    const { folder, build } = project([EXPORTS[engine]], { sprites: PLACED, settings: WORLDS });
    build(profile);
    const { scene, check } = stills({ near: PLACED.near }, 8);
    const requests = [];
    check(await draw(t, engine, folder, { ...scene, bundles: ["world/town"] }, requests));
    const [near, ...others] = pagesOf(join(folder, "assets"), "near", "far", "title");
    assert.ok(!others.includes(near));
    assert.deepEqual(
      requests.filter((url) => url.startsWith("/assets/") && !url.endsWith(".json")),
      [`/assets/${near}`],
    );
  });
}

test("pixi loads a page once for all the bundles that have it", async (t) => {
  const { folder, build } = project(["pixi"], { sprites: PLACED, settings: WORLDS });
  build();
  const { scene, check } = stills(PLACED, 2);
  const requests = [];
  const bundles = ["world/Dark Cave", "atlas/ui", "all"];
  check(await draw(t, "pixi", folder, { ...scene, bundles }, requests));
  assert.equal(requests.filter((url) => url.endsWith(".png")).length, 3);
});
