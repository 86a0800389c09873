// The view of one page, with the outline of each sprite on it.

import { state } from "./address.js";
import { bytes, counted } from "./dom.js";
import { MESH_COLOR, decode, region, meshEdges } from "./sprites.js";
import { contains, outline } from "./stage.js";

/**
 * @typedef {import("./output.js").Sprite} Sprite
 * @typedef {{ atlas: string, number: number, width: number, height: number, occupancy: string, bytes?: number,
 *   count: number, spots: Map<string, { ids: string[], sprite: Sprite, box: number[] }> }} Summary
 */

/** @param {import("./main.js").App} app @returns {import("./main.js").View} */
export function atlasesView(app) {
  const { output, renderer, stage } = app;
  /** @type {Map<string, Summary>} */
  const pages = new Map();
  const page = () => /** @type {Summary} */ (pages.get(app.chosen));
  const spotAt = (/** @type {number} */ x, /** @type {number} */ y) =>
    [...page().spots.values()].find(({ box }) => contains(box, x, y));

  return {
    key: "page",
    emptyMessage: "There are no pages yet.",
    items() {
      pages.clear();
      for (const [atlas, own] of output.atlases) {
        const sizes = output.layout.filter((summary) => summary.atlas === atlas);
        own.pages.forEach(({ width, height }, number) => {
          pages.set(`${number}:${atlas}`, {
            atlas,
            number,
            width,
            height,
            occupancy: "",
            bytes: sizes[number]?.bytes,
            count: 0,
            spots: new Map(),
          });
        });
      }
      for (const [id, sprite] of output.sprites) {
        const page = /** @type {Summary} */ (pages.get(`${sprite.page}:${sprite.atlas}`));
        const [x, y, width, height] = region(sprite);
        const spot = page.spots.get(`${x},${y}`) ?? { ids: [], sprite, box: [x, y, x + width, y + height] };
        spot.ids.push(id);
        page.spots.set(`${x},${y}`, spot);
        page.count++;
      }
      return [...pages].map(([key, page]) => {
        const used = [...page.spots.values()].reduce((sum, { sprite }) => sum + sprite.width * sprite.height, 0);
        page.occupancy = `${((100 * used) / (page.width * page.height)).toFixed(1)}%`;
        const thumbnail = () => ({
          ...app.pageImage(page.atlas, page.number),
          region: [0, 0, page.width, page.height],
        });
        return {
          key,
          label: `${page.atlas} · ${page.number}`,
          note: `${page.width} × ${page.height}, ${page.occupancy}`,
          thumbnail,
        };
      });
    },
    bounds: () => [0, 0, page().width, page().height],
    draw() {
      const { atlas, number, width, height, occupancy, count, spots } = page();
      const textures = output.page(atlas, number);
      const all = [...spots.values()];
      if (textures)
        renderer.add(
          { sprite: { ...all[0].sprite, x: 0, y: 0, trim_x: 0, trim_y: 0, width, height, rotated: false }, textures },
          0,
          0,
        );
      renderer.flush();
      stage.stroke([outline([0, 0, width, height])], "#8b93a780");
      if (state.guides) {
        stage.stroke(
          all.map(({ box }) => outline(box)),
          "#62c4ff55",
        );
        const meshes = all.flatMap(({ sprite, box: [left, top, right] }) =>
          meshEdges(sprite, ([x, y]) => (sprite.rotated ? [right - y, top + x] : [left + x, top + y])),
        );
        stage.stroke(meshes, MESH_COLOR);
      }

      const [x, y] = (stage.probe ?? [NaN, NaN]).map(Math.floor);
      const spot = spotAt(x, y);
      /** @type {import("./dom.js").Facts} */
      const probe = [];
      if (spot && textures) {
        const { ids, sprite, box } = spot;
        const [across, down] = sprite.rotated
          ? [y - sprite.y, sprite.height - 1 - (x - sprite.x)]
          : [x - sprite.x, y - sprite.y];
        stage.stroke([outline(box)], "#f5b342");
        probe.push(["Sprite", ids[0] + (ids.length > 1 ? ` and ${ids.length - 1} the same` : "")]);
        probe.push(...decode(app, { sprite, textures }, sprite.trim_x + across, sprite.trim_y + down));
      }
      const size = page().bytes;
      /** @type {import("./dom.js").Facts} */
      const facts = [
        ["Size", `${width} × ${height}`],
        ["Holds", counted(count, "sprite")],
        ["Occupancy", occupancy],
        ["Files", size === undefined ? "not known" : bytes(size)],
        ["On the GPU", bytes(4 * width * height * (output.atlases.get(atlas)?.pages[number].material ? 2 : 1))],
      ];
      return { title: `${atlas} · ${number}`, facts, probe };
    },
    click(x, y) {
      const spot = spotAt(x, y);
      if (spot) app.open("sprites", { sprite: spot.ids[0] });
    },
  };
}
