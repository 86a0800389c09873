// Godot 3 and 4, under Xvfb. Their editors import the output, as they would for a user.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";

import { PNG } from "pngjs";

import { program } from "../browser/support.js";
import { game, runOnDisplay } from "./desktop.js";
import { CHECKER, PLACED, SMOOTH, WORLDS, pagesOf } from "./project.js";
import { paint, pixel, project, random, run, scratch, write } from "./project.js";
import { assertIsHard, gallery, lamp, shrunk, stills } from "./scene.js";

const SCALES = { plain: 1, double: 2, webp: 1 };
/** For each engine: a profile, how many codes off it may be, and the grey of a shrunk checkerboard. */
const FORMATS = {
  godot3: [
    ["lossy", 8],
    ["palette", 8],
    ["jpeg", 6],
  ],
  godot4: [
    ["lossy", 8],
    ["palette", 8],
    ["jpeg", 6],
    ["mipmaps", 2, 128],
    ["basis", 6, 188],
    ["bc7", 6, 188],
    ["etc2", 12, 188],
    ["astc", 6, 188],
    ["dds", 2, 188],
    ["dds-bc7", 6, 188],
  ],
};
const OF_THE_DISPLAY = /V-Sync|not supported by hardware/;
const LIT = ["basis", "bc7"];
const SIZE = 16;
const PAGES = ["main-0.png", "main-0.material.png"];
const ENGINES = {
  // Godot 3 has no `--import`, but imports before it exports.
  godot3: { command: "godot3", imports: ["--video-driver", "GLES2", "--export-pack", "pack", "game.pck"] },
  godot4: { command: process.env.GODOT4 ?? "godot4", imports: ["--headless", "--import"] },
};

/** Noise in every channel, of which some has next to no alpha. */
const color = paint(SIZE, SIZE, () => [random(), random(), random(), random() < 128 ? 9 : 255]);
const normal = paint(SIZE, SIZE, () => [96 + (random() % 64), 96 + (random() % 64), 250, 255]);
const reflectivity = paint(SIZE, SIZE, () => [...Array(3).fill(random() < 128 ? 0 : 255), 255]);

/**
 * A project with every kind of file that a build writes.
 * @param {string} engine
 * @returns {(profile: string, out: string) => string[]} Builds it, and gives the files that were written.
 */
function dataProject(engine) {
  const folder = write(scratch(), {
    "art/a.png": PNG.sync.write(color),
    "normal.png": PNG.sync.write(normal),
    "reflectivity.png": PNG.sync.write(reflectivity),
    "assets.toml": `
      project = { file_names = "fixed" }
      material = { r = "normal.x:8", g = "normal.y:8", b = [], a = "reflectivity:8" }
      sprites = [{ color = "art/{id}.png", normal = "normal.png", reflectivity = "reflectivity.png" }]
      world.yard.objects = [{ sprite = "a", x = 0, y = 0 }]
      profile.default.exports = ["${engine}"]
      profile.webp.format = "webp"
      profile.mipmaps = { mipmaps = 1, mipmap_files = true }`,
  });
  return (profile, out) => {
    const output = run(folder, [program, "build", "--json", "--profile", profile, "--out", out]);
    return JSON.parse(output.split("\n")[0]).written;
  };
}

for (const [engine, { command, imports }] of Object.entries(ENGINES)) {
  describe(engine, () => {
    const folder = game(engine);
    const assets = (...names) => join(folder, "assets", ...names);
    const picture = (file) => PNG.sync.read(readFileSync(file));
    const buildData = dataProject(engine);

    function godot(...args) {
      const output = runOnDisplay(folder, [command, "--audio-driver", "Dummy", ...args]);
      const errors = output.split("\n").filter((line) => /ERROR|WARNING/.test(line) && !OF_THE_DISPLAY.test(line));
      assert.deepEqual(errors, []);
    }

    function drawWith(script, ...args) {
      rmSync(join(folder, ".drawn.png"), { force: true });
      godot(...args, "--fixed-fps", "48", "--resolution", "64x64", "--script", script);
      return picture(join(folder, ".drawn.png"));
    }

    function draw(profile, scene, ...args) {
      const place = { folder: `res://assets/${profile}`, scale: SCALES[profile] ?? 1 };
      write(folder, { "scene.json": JSON.stringify({ ...scene, ...place }) });
      return drawWith("draw.gd", ...args);
    }

    /** Of some files under `assets`, those that the game does not get as they were built. */
    function changed(files) {
      write(folder, { "files.json": JSON.stringify(files.map((file) => `res://assets/${file}`)) });
      godot("--script", "read.gd");
      return files.filter((file, number) => {
        const png = file.replace(/^data-webp(.*)webp$/, "data$1png");
        const built = file.endsWith(".world") ? readFileSync(assets(file)) : picture(assets(png)).data;
        // Any mip levels that Godot has made come after the texels.
        const found = readFileSync(join(folder, `${number}.bytes`));
        return !found.subarray(0, built.length).equals(built);
      });
    }

    before(() => {
      const { build } = project([engine]);
      for (const profile of Object.keys(SCALES)) build(profile, assets(profile));
      if (engine === "godot4") for (const profile of LIT) build(profile, assets(`lit-${profile}`));
      const smooth = project([engine], { sprites: { ...SMOOTH, checker: CHECKER } });
      for (const [profile] of FORMATS[engine]) smooth.build(profile, assets(profile));
      project([engine], { sprites: PLACED, settings: WORLDS }).build("plain", assets("worlds"));
      buildData("default", assets("data"));
      buildData("webp", assets("data-webp"));
      buildData("mipmaps", assets("data-mipmaps"));
      buildData("default", assets("bare"));
      for (const page of PAGES) rmSync(assets("bare", `${page}.import`));
      godot(...imports);
    });

    for (const profile of Object.keys(SCALES)) {
      test(`draws the source pictures: ${profile}`, () => {
        assertIsHard(assets(profile));
        const { scene, check } = gallery();
        check(draw(profile, scene));
      });
    }

    for (const [profile, tolerance, grey] of FORMATS[engine]) {
      test(`draws the profile ${profile}`, () => {
        for (const { scene, check } of [stills(SMOOTH, tolerance), ...(grey ? [shrunk("checker", grey)] : [])]) {
          check(draw(profile, scene));
        }
      });
    }

    test("loads the pages of one world", () => {
      const file = `${engine}-sprites.world-town.tres`;
      const named = readFileSync(assets("worlds", file), "utf8").match(/(?<=path=")[^"]+/g);
      assert.deepEqual(named, pagesOf(assets("worlds"), "near"));
      const { scene, check } = stills({ near: PLACED.near }, 2);
      check(draw("worlds", { ...scene, items: scene.items.map((item) => ({ ...item, file })) }));
    });

    for (const args of engine === "godot3" ? [["--video-driver", "GLES2"], []] : [[]]) {
      test(`lights a sphere on the side of the light${args.length ? `: ${args[1]}` : ""}`, () => {
        const { scene, check } = lamp();
        check(draw("plain", scene, ...args));
      });
    }

    test("gets pages and worlds as they were built, which its default import would not", () => {
      const files = ["data", "data-webp", "data-mipmaps", "bare"].flatMap((output) =>
        readdirSync(assets(output))
          .filter((file) => /\.(png|webp|world)$/.test(file))
          .map((file) => `${output}/${file}`),
      );
      assert.equal(files.length, 19);
      assert.deepEqual(changed(files).sort(), ["bare/main-0.material.png", "bare/main-0.png"]);
    });

    // Godot drops the settings that it does not know, and a build would put them back.
    test("keeps our import settings, and a build keeps its edits", () => {
      assert.match(readFileSync(assets("data/main-0.material.png.import"), "utf8"), /^dest_files=/m);
      assert.deepEqual(buildData("default", assets("data")), []);
    });

    test("imports again the pages that it had imported with its own settings", () => {
      const sidecars = PAGES.map((page) => `${page}.import`);
      assert.deepEqual(buildData("default", assets("bare")).sort(), sidecars.sort());
      godot(...imports);
      assert.deepEqual(changed(PAGES.map((page) => `bare/${page}`)), []);
    });

    if (engine === "godot3") {
      test("applies the project's import defaults to a colour page", () => {
        assert.match(readFileSync(assets("data/main-0.png.import"), "utf8"), /^compress\/lossy_quality=0.5$/m);
      });
    } else {
      for (const profile of LIT) {
        test(`lights a sphere with compressed normals: ${profile}`, () => {
          const { scene, check } = lamp();
          check(draw(`lit-${profile}`, scene));
        });
      }

      // Its error would be in a dialog, and is not printed.
      test("does not compile the GLSL functions as a shader", () => {
        const imported = readdirSync(join(folder, ".godot/imported"));
        assert.deepEqual(
          imported.filter((file) => file.includes(".glsl")),
          [],
        );
      });

      test("decodes a material with the included functions", () => {
        const drawn = drawWith("decode.gd");
        const { x, y } = JSON.parse(readFileSync(assets("data/index.json"))).sprites.a;
        for (let v = 0; v < SIZE; v++) {
          for (let u = 0; u < SIZE; u++) {
            const direction = pixel(normal, u, v)
              .slice(0, 3)
              .map((code) => code / 127.5 - 1);
            const [right, up] = direction.map((part) => 127.5 * (1 + part / Math.hypot(...direction)));
            const wanted = [right, up, pixel(reflectivity, u, v)[0]];
            const found = pixel(drawn, x + u, y + v);
            assert.ok(
              wanted.every((code, at) => Math.abs(code - found[at]) <= 2),
              `${found} is not ${wanted}`,
            );
          }
        }
      });
    }
  });
}
