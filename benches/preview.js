// The time from a save until Chromium has drawn it, on a project that `cargo bench --bench watch` made.
//
//     ASSETC=target/release/assetc node benches/preview.js target/tmp/watch-plain 000/s000000x 000/s000000x.png

import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { PNG } from "pngjs";

import { launch, watch } from "../tests/browser/support.js";

const [folder, id, name] = process.argv.slice(2);
const file = join(folder, "art", name);
const [server, browser] = await Promise.all([watch(folder), launch()]);
const page = await browser.newPage();
// The first draw after the upload of a lone tile is the one that shows the save.
await page.addInitScript(() => {
  const { texImage2D, drawArraysInstanced } = WebGL2RenderingContext.prototype;
  let isNew = false;
  Object.assign(WebGL2RenderingContext.prototype, {
    texImage2D(...given) {
      isNew ||= given.at(-1) instanceof Uint8Array;
      texImage2D.apply(this, given);
    },
    drawArraysInstanced(...given) {
      drawArraysInstanced.apply(this, given);
      if (isNew) window.drawn ??= Date.now();
      isNew = false;
    },
  });
});
await page.goto(`${server.url}#sprite=${id}`);

const times = [];
for (let save = 0; save < 21; save++) {
  await page.waitForTimeout(700);
  await page.evaluate(() => (window.drawn = undefined));
  const png = PNG.sync.read(readFileSync(file));
  png.data.set([Math.random() * 255, Math.random() * 255, 0, png.data[3] ^ 255]);
  writeFileSync(`${file}.tmp`, PNG.sync.write(png));
  const saved = Date.now();
  renameSync(`${file}.tmp`, file);
  await server.nextBuild();
  times.push((await (await page.waitForFunction(() => window.drawn, null, { polling: 50 })).jsonValue()) - saved);
}
console.log(
  `From a save that changes the outline to its drawing: ${times.sort((a, b) => a - b)[times.length >> 1]} ms`,
);
server.stop();
await browser.close();
