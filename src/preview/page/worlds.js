// The view of a world. The server sends the draw list and the objects for what is in view.

import { state } from "./address.js";
import { bytes, capitalised, counted, link, tuple } from "./dom.js";
import { get } from "./output.js";
import { parseDrawList, texelAt } from "./quads.js";
import { contains, outline } from "./stage.js";

/**
 * @typedef {{ id: string, sprite: string | null, x: number, y: number, basis: number[], box: number[],
 *   shape: string, points: number[][] }} Placed An object as the screen has it, with y down.
 * @typedef {{ area: number[], zoom: number, count: number, objects: Placed[], density?: HTMLCanvasElement,
 *   reach?: number[], list?: import("./quads.js").DrawList, seconds: number }} Found
 * @typedef {import("./dom.js").Facts} Facts
 */

/** How often an animated view asks for its next frame. */
const FRAME_SECONDS = 1 / 30;

/** @param {import("./main.js").App} app @returns {import("./main.js").View} */
export function worldsView(app) {
  const { output, renderer, stage } = app;
  /** @type {{ name: string, extent: Record<string, number> | null, levels: { box: number[] }[], y_axis: string,
   *   bytes: number } | undefined} */
  let about;
  /** @type {Found | undefined} */
  let found;
  /** @type {{ id: string, facts: Facts, box?: number[] } | undefined} */
  let selected;
  let busy = false;
  let isStale = true;

  const request = async (/** @type {string} */ endpoint, /** @type {Record<string, string>} */ query) =>
    (await get(`world/${endpoint}?${new URLSearchParams(query)}`)).json();
  /** Turns a box between the world's y and the screen's, either way. @param {number[]} box */
  const upright = ([left, top, right, bottom]) =>
    about?.y_axis === "up" ? [left, -bottom, right, -top] : [left, top, right, bottom];

  const animationTime = () => (state.play ? app.seconds : 0);

  /** @param {string} name @param {number[]} area @param {number} seconds */
  async function requestDrawList(name, area, seconds) {
    const query = new URLSearchParams({ name, box: upright(area).join(), seconds: String(seconds) });
    return parseDrawList(await (await get(`world/quads?${query}`)).arrayBuffer(), area);
  }

  /** Asks for whatever is missing, one thing at a time, so that a drag never builds up a queue. */
  async function refresh() {
    const name = app.chosen;
    const view = stage.view;
    const covers =
      found &&
      view.every((edge, side) => (side < 2 ? edge >= (found?.area[side] ?? 0) : edge <= (found?.area[side] ?? 0)));
    if (isStale || about?.name !== name) {
      isStale = false;
      const next = { name, ...(await request("about", { name })) };
      found = about?.name === name && found ? { ...found, area: [NaN, NaN, NaN, NaN] } : undefined;
      about = next;
      selected = undefined;
    } else if (!covers || ((found?.density || found?.list?.isTooLarge) && found.zoom !== stage.zoom)) {
      const margin = [view[2] - view[0], view[3] - view[1]].map((side) => side * 0.2 + 1);
      const zoom = stage.zoom;
      const area = view.map((edge, side) => edge + (side < 2 ? -1 : 1) * margin[side % 2]);
      const { count, objects = [], density } = await request("view", { name, box: upright(area).join() });
      const seconds = animationTime();
      const list = density ? undefined : await requestDrawList(name, area, seconds);
      const [left, top] = upright(area);
      const reach =
        density && upright([left, top, left + density.columns * density.cell, top + density.rows * density.cell]);
      found = {
        area,
        zoom,
        count,
        objects: objects.map(place),
        density: density && heatMap(density, about?.y_axis === "up"),
        reach,
        list,
        seconds,
      };
    } else if (state.object && selected?.id !== state.object) {
      const id = state.object;
      const object = await request("object", { name, id }).catch(() => undefined);
      selected = object
        ? { id, facts: describe(object), box: upright(object.bounds) }
        : { id, facts: [["Id", `${id} is not in this world`]] };
    } else if (found?.list?.isAnimated && isTimeForFrame(found.seconds)) {
      const seconds = animationTime();
      found = { ...found, seconds, list: await requestDrawList(name, found.area, seconds) };
    } else return;
    app.update({});
  }

  /** Far out, animations would be too small to see, and their lists long. @param {number} shown */
  function isTimeForFrame(shown) {
    return state.play ? stage.zoom > 0.25 && app.seconds - shown >= FRAME_SECONDS : shown !== 0;
  }

  /** @param {any[]} row @returns {Placed} */
  function place([id, sprite, [x, y], rotation, [across, scaleY], , box, shape, points]) {
    const sign = about?.y_axis === "up" ? -1 : 1;
    const [sin, cos] = [Math.sin((rotation * Math.PI) / 180), Math.cos((rotation * Math.PI) / 180)];
    const down = scaleY * sign;
    const basis = [cos * across, sin * across, -sin * down, cos * down];
    return { id, sprite, x, y: y * sign, basis, box: upright(box), shape, points };
  }

  /** @param {any} object @returns {Facts} */
  function describe({ id, sprite, shape, name, position, rotation, scale, layer, source, properties }) {
    /** @type {[string, string | Node | null][]} */
    const facts = [
      ["Id", id],
      ["Name", name],
      sprite ? ["Sprite", link(sprite, () => app.open("sprites", { sprite }))] : ["Shape", capitalised(shape)],
      ["Position", tuple(position)],
      ["Rotation", rotation ? `${rotation}°` : null],
      [sprite ? "Scale" : "Size", scale.some((/** @type {number} */ factor) => factor !== 1) ? tuple(scale) : null],
      ["Layer", layer],
      ["Placed by", source],
    ];
    return /** @type {Facts} */ ([...facts.filter(([, value]) => value), ...properties]);
  }

  /** Whether a quad's own picture, and not just its box, is at a place.
   * @param {import("./quads.js").Quad} quad @param {number} x @param {number} y */
  function isOpaqueAt(quad, x, y) {
    const picture = output.picture(quad.sprite);
    const texel = picture && texelAt(quad, picture.sprite, x, y);
    return Boolean(picture && texel && renderer.texel(picture.textures, texel[0], texel[1])[0][3] > 0);
  }

  /** The lines of an object that has no sprite. @param {Placed} object */
  function trace({ x, y, basis: [a, b, c, d], shape, points }) {
    const dot = (4 * devicePixelRatio) / stage.zoom;
    if (shape === "point")
      return [
        [x - dot, y],
        [x, y - dot],
        [x + dot, y],
        [x, y + dot],
        [x - dot, y],
      ];
    const ring = () =>
      Array.from({ length: 49 }, (_, step) =>
        [Math.cos, Math.sin].map((wave) => 0.5 + 0.5 * wave((step * Math.PI) / 24)),
      );
    let local = points;
    if (shape === "rectangle") local = outline([0, 0, 1, 1]);
    else if (shape === "ellipse") local = ring();
    else if (shape === "polygon") local = [...points, points[0]];
    return local.map(([u, v]) => [x + u * a + v * c, y + u * b + v * d]);
  }

  return {
    key: "world",
    emptyMessage: "There are no worlds yet. Add a [world.NAME] table to assets.toml.",
    items() {
      isStale = true;
      return [...output.worlds].map(([name, { objects, cells }]) => ({
        key: name,
        label: name,
        note: cells && !objects ? counted(cells, "cell") : counted(objects, "object"),
      }));
    },
    bounds() {
      const { min_x = -100, min_y = -100, max_x = 100, max_y = 100 } = about?.extent ?? {};
      return upright([min_x, min_y, max_x, max_y]);
    },
    draw() {
      if (!busy) {
        busy = true;
        refresh()
          .catch(console.warn)
          .finally(() => (busy = false));
      }
      const [left, top, right, bottom] = stage.view;
      const visible = (found?.objects ?? []).filter(
        ({ box }) => box[2] >= left && box[0] <= right && box[3] >= top && box[1] <= bottom,
      );
      for (const { sprite, x, y, basis, part, color } of found?.list?.quads ?? []) {
        const picture = output.picture(sprite);
        if (picture) renderer.add(picture, x, y, basis, part, color);
      }
      const moves = state.play && stage.zoom > 0.25 && Boolean(found?.list?.isAnimated);
      renderer.flush();
      if (found?.density && found.reach) {
        const [[x, y], [endX, endY]] = [
          stage.toPixel(found.reach[0], found.reach[1]),
          stage.toPixel(found.reach[2], found.reach[3]),
        ];
        stage.context.fillStyle = "#14121f";
        stage.context.fillRect(0, 0, stage.size[0], stage.size[1]);
        stage.context.drawImage(found.density, x, y, endX - x, endY - y);
      }
      if (state.guides) stage.stroke(visible.filter((object) => object.sprite === null).map(trace), "#62c4ffaa");
      const isOmitted = found?.density || found?.list?.isTooLarge;
      if (state.guides || isOmitted)
        stage.stroke(about?.levels.map(({ box }) => outline(upright(box))) ?? [], "#ffffff66", 4);
      const chosen = selected?.id === state.object ? selected : undefined;
      if (chosen?.box) stage.stroke([outline(chosen.box)], "#f5b342");

      const [x, y] = stage.probe ?? [];
      const { objects = 0, cells = 0 } = output.worlds.get(app.chosen) ?? {};
      let inView = visible.length.toLocaleString("en");
      if (found?.density) inView = "too many: showing density";
      else if (found?.list?.isTooLarge) inView = "too many tiles: zoom in";
      /** @type {Facts} */
      const facts = [
        ["Objects", objects.toLocaleString("en")],
        ["Cells", cells.toLocaleString("en")],
        ["File", about ? bytes(about.bytes) : ""],
        ["In view", inView],
        ["Pointer", x === undefined ? "" : tuple([x, upright([0, y, 0, y])[1]].map(Math.round))],
      ];
      return {
        title: app.chosen,
        facts,
        probe: chosen?.facts ?? [["", "Click one to see its properties"]],
        probeTitle: "Object",
        moves,
      };
    },
    click(x, y) {
      const slack = 5 / stage.zoom;
      const under = (found?.objects ?? []).filter(({ box }) =>
        contains([box[0] - slack, box[1] - slack, box[2] + slack, box[3] + slack], x, y),
      );
      const area = (/** @type {Placed} */ { box }) => (box[2] - box[0]) * (box[3] - box[1]);
      const ids = new Set(under.map(({ id }) => id));
      const quad = found?.list?.quads.findLast((quad) => ids.has(quad.object ?? "") && isOpaqueAt(quad, x, y));
      app.update({ object: quad?.object ?? under.sort((a, b) => area(a) - area(b))[0]?.id ?? "" });
    },
  };
}

/** @param {{ columns: number, rows: number, levels: number[] }} density @param {boolean} isUpsideDown */
function heatMap({ columns, rows, levels: intensities }, isUpsideDown) {
  const image = new ImageData(columns, rows);
  intensities.forEach((intensity, bin) => {
    const row = Math.floor(bin / columns);
    const at = (isUpsideDown ? rows - 1 - row : row) * columns + (bin % columns);
    image.data.set(
      [110 + intensity * 1.1, 50 + intensity * 0.8, 150 - intensity * 0.35, intensity ? 40 + intensity * 2 : 0],
      4 * at,
    );
  });
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
