// Settings and names that would go wrong in an engine.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { SPRITES, named, project } from "./project.js";

const ids = (...list) => ({ sprites: named(list) });
const lit = (...list) => ({ sprites: { ...named(list), sphere: SPRITES.sphere } });

for (const [what, exports, options, message] of [
  ["rotation", ["phaser", "libgdx", "godot3", "godot4"], { rotate: true }, /set `rotate = false`/],
  ["premultiplied pages", ["phaser", "godot3", "godot4"], { profile: "premultiplied" }, /premultiplied = false/],
  ["WebP", ["libgdx", "love"], { profile: "webp" }, /cannot load `webp` pages/],
  ["Basis", ["phaser", "libgdx", "love", "godot3"], { profile: "basis" }, /cannot load `ktx2` pages with `basis`/],
  ["ASTC", ["pixi"], { profile: "astc" }, /set `codec = "basis"`/],
  ["KTX2 without a codec", ["godot4"], { profile: "ktx2" }, /set a `codec`/],
  ["a colon", ["libgdx"], ids("a:b"), /cannot read the name `a:b`/],
  ["a space at a name's end", ["libgdx"], ids("a "), /cannot read the name `a `/],
  ["a sprite named as an animation's regions", ["libgdx"], ids("a", "a1", "a2", "a.animation"), /`a.animation`/],
  ["two animations in one name", ["libgdx"], ids("a", "a1", "a2", "a.animation1", "a.animation2"), /`a.animation`/],
  ["two ids with one constant", ["rust", "java"], ids("a-b", "a_b"), /both `a-b` and `a_b` `A_B`/],
  ["two animations with one constant", ["rust", "java"], ids("a-b1", "a-b2", "aB3", "aB4"), /both `a-b` and `aB`/],
  ["a prototype's name", ["pixi", "phaser"], ids("__proto__"), /`__proto__`/],
  ["the name of its whole page", ["phaser"], ids("__BASE"), /`__BASE`/],
  ["a normal map's name", ["godot3"], lit("a", "a_normal"), /`a_normal` for the normal map of `a`/],
]) {
  for (const engine of exports) {
    test(`${engine} refuses ${what}`, () => {
      const { folder, attempt } = project([engine], { ...ids("a"), ...options });
      const { ok, output } = attempt(options.profile);
      assert.equal(ok, false);
      assert.match(output, /bad-export/);
      assert.match(output, message);
      assert.equal(existsSync(join(folder, "assets/index.json")), false);
    });
  }
}
