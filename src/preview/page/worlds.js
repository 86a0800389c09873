// The view of a world. The server searches the world file for what is in view.

import { state } from "./address.js";
import { bytes, capitalised, counted, link, tuple } from "./dom.js";
import { frameAt, get } from "./output.js";
import { contains, outline } from "./stage.js";

/**
 * @typedef {{ id: string, sprite: string | null, x: number, y: number, basis: number[], flip: boolean[], box: number[],
 *   shape: string, points: number[][] }} Placed An object as the screen has it, with y down.
 * @typedef {{ area: number[], zoom: number, count: number, objects: Placed[], density?: HTMLCanvasElement, reach?: number[] }} Found
 * @typedef {import("./dom.js").Facts} Facts
 */

/** @param {import("./main.js").App} app @returns {import("./main.js").View} */
export function worldsView(app) {
  const { output, renderer, stage } = app;
  /** @type {{ name: string, bounds: Record<string, number> | null, y_axis: string, bytes: number } | undefined} */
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
    } else if (!covers || (found?.density && found.zoom !== stage.zoom)) {
      const margin = [view[2] - view[0], view[3] - view[1]].map((side) => side * 0.2 + 1);
      const zoom = stage.zoom;
      const area = view.map((edge, side) => edge + (side < 2 ? -1 : 1) * margin[side % 2]);
      const { count, objects = [], density } = await request("view", { name, box: upright(area).join() });
      // What stands further down the screen is nearer, and so is drawn later.
      const placed = objects
        .map(place)
        .sort((/** @type {Placed} */ a, /** @type {Placed} */ b) => a.y - b.y || (a.id < b.id ? -1 : 1));
      const [left, top] = upright(area);
      const reach =
        density && upright([left, top, left + density.columns * density.cell, top + density.rows * density.cell]);
      found = {
        area,
        zoom,
        count,
        objects: placed,
        density: density && heatMap(density, about?.y_axis === "up"),
        reach,
      };
    } else if (state.object && selected?.id !== state.object) {
      const id = state.object;
      const object = await request("object", { name, id }).catch(() => undefined);
      selected = object
        ? { id, facts: describe(object), box: upright(object.bounds) }
        : { id, facts: [["Id", `${id} is not in this world`]] };
    } else return;
    app.update({});
  }

  /** @param {any[]} row @returns {Placed} */
  function place([id, sprite, [x, y], rotation, [scaleX, scaleY], flip, box, shape, points]) {
    const sign = about?.y_axis === "up" ? -1 : 1;
    const [sin, cos] = [Math.sin((rotation * Math.PI) / 180), Math.cos((rotation * Math.PI) / 180)];
    // A picture is upright whichever way y grows, but a shape is measured along y.
    const texel = sprite === null ? 1 : 1 / output.scale;
    const [across, down] = [scaleX * texel, sprite === null ? scaleY * sign : scaleY * texel];
    return {
      id,
      sprite,
      x,
      y: y * sign,
      basis: [cos * across, sin * across, -sin * down, cos * down],
      flip,
      box: upright(box),
      shape,
      points,
    };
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

  /** An object's current picture, where its frame's top left is, and the basis with its flips. @param {Placed} object */
  function pose({ sprite: name, x, y, basis: [a, b, c, d], flip }) {
    const animation = output.animation(name ?? "") ?? { frames: [], fps: 0 };
    const { frames, fps } = animation;
    const picture = output.picture(frames[state.play ? frameAt(animation, app.seconds) : 0]);
    if (!picture) return undefined;
    const { pivot, frame_width, frame_height } = picture.sprite;
    const [u, v] = [(Number(flip[0]) - pivot[0]) * frame_width, (Number(flip[1]) - pivot[1]) * frame_height];
    const [across, down] = flip.map((isFlipped) => (isFlipped ? -1 : 1));
    return {
      picture,
      fps,
      x: x + u * a + v * c,
      y: y + u * b + v * d,
      basis: [a * across, b * across, c * down, d * down],
    };
  }

  /** Whether an object's own picture, and not just its box, is at a place. @param {Placed} object @param {number} x @param {number} y */
  function isOpaqueAt(object, x, y) {
    const posed = pose(object);
    if (!posed) return false;
    const {
      picture: { sprite, textures },
      basis: [a, b, c, d],
    } = posed;
    const [dx, dy, area] = [x - posed.x, y - posed.y, a * d - b * c];
    const [u, v] = [
      Math.floor((dx * d - dy * c) / area) - sprite.trim_x,
      Math.floor((dy * a - dx * b) / area) - sprite.trim_y,
    ];
    const [across, down] = sprite.rotated ? [sprite.height - 1 - v, u] : [u, v];
    return (
      contains([0, 0, sprite.width, sprite.height], u, v) &&
      renderer.texel(textures, sprite.x + across, sprite.y + down)[0][3] > 0
    );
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
      return [...output.worlds].map(([name, { objects }]) => ({
        key: name,
        label: name,
        note: counted(objects, "object"),
      }));
    },
    bounds() {
      const { min_x = -100, min_y = -100, max_x = 100, max_y = 100 } = about?.bounds ?? {};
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
      let moves = false;
      for (const object of visible) {
        const posed = object.sprite === null ? undefined : pose(object);
        if (posed) renderer.add(posed.picture, posed.x, posed.y, posed.basis);
        moves ||= state.play && stage.zoom > 0.25 && Boolean(posed?.fps);
      }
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
      const chosen = selected?.id === state.object ? selected : undefined;
      if (chosen?.box) stage.stroke([outline(chosen.box)], "#f5b342");

      const [x, y] = stage.probe ?? [];
      /** @type {Facts} */
      const facts = [
        ["Objects", (output.worlds.get(app.chosen)?.objects ?? 0).toLocaleString("en")],
        ["File", about ? bytes(about.bytes) : ""],
        ["In view", found?.density ? "too many: showing density" : visible.length.toLocaleString("en")],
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
      const object =
        under.slice(-32).findLast((object) => isOpaqueAt(object, x, y)) ?? under.sort((a, b) => area(a) - area(b))[0];
      app.update({ object: object?.id ?? "" });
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
