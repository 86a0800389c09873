// The page on engines shows only code that the other tests run.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { repository } from "../browser/support.js";

const read = (file) => readFileSync(join(repository, file), "utf8");
const lines = (text) => text.split("\n").map((line) => line.trim());

for (const [heading, game] of [
  ["PixiJS", "pixi.js"],
  ["Phaser", "phaser.js"],
  ["LÖVE", "love/main.lua"],
  ["Godot 4", "godot4/draw.gd"],
  ["Godot 3", "godot3/draw.gd"],
]) {
  test(`the lines for ${heading} are those of its game`, () => {
    const [, code] = read("docs/engines.md").match(RegExp(`^##+ ${heading}\\n.*?^\`\`\`\\w+\\n(.+?)^\`\`\``, "ms"));
    const known = lines(read(`tests/engines/games/${game}`));
    const strangers = lines(code).filter((line) => !known.includes(line) && !/^(\/\/|--|#) /.test(line));
    assert.deepEqual(strangers, []);
  });
}
