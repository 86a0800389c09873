// The view of one sprite or animation. Its frame has its top left at (0, 0).

import { state } from "./address.js";
import { capitalised, counted, link, tuple } from "./dom.js";
import { frameAt } from "./output.js";
import { contains, outline } from "./stage.js";

/**
 * @typedef {import("./main.js").App} App
 * @typedef {import("./main.js").View} View
 * @typedef {import("./output.js").Sprite} Sprite
 * @typedef {import("./output.js").Picture} Picture
 * @typedef {import("./dom.js").Facts} Facts
 */

/** A sprite's box on its page, as x, y, width and height. @param {Sprite} sprite */
export const region = ({ x, y, width, height, rotated }) => (rotated ? [x, y, height, width] : [x, y, width, height]);

/** The edges of a sprite's mesh, if it has one. @param {Sprite} sprite @param {(vertex: number[]) => number[]} place */
export const meshEdges = ({ mesh }, place) =>
  mesh?.triangles.map(([a, b, c]) => [a, b, c, a].map((number) => place(mesh.vertices[number]))) ?? [];
export const MESH_COLOR = "#c792eacc";

/** @param {App} app @returns {View} */
export function spritesView(app) {
  const { output, renderer, stage } = app;
  /** The frames of what is chosen, the one that is shown, and where their pivots meet. */
  const scene = () => {
    const animation = output.animation(app.chosen) ?? { frames: [], fps: 0 };
    const { frames, fps } = animation;
    const number =
      state.play && fps ? frameAt(animation, app.seconds) : Math.abs(Math.floor(state.frame)) % frames.length;
    const sprites = frames.flatMap((id) => output.unpublished.get(id)?.sprite ?? output.sprites.get(id) ?? []);
    const reach = (/** @type {(sprite: Sprite) => number} */ measure) =>
      sprites.reduce((most, sprite) => Math.max(most, measure(sprite)), -Infinity);
    const pivot = [reach((s) => s.pivot[0] * s.frame_width), reach((s) => s.pivot[1] * s.frame_height)];
    const size = [
      pivot[0] + reach((s) => (1 - s.pivot[0]) * s.frame_width),
      pivot[1] + reach((s) => (1 - s.pivot[1]) * s.frame_height),
    ];
    /** @type {(sprite: Sprite) => [number, number]} */
    const corner = (s) => [
      Math.round(pivot[0] - s.pivot[0] * s.frame_width),
      Math.round(pivot[1] - s.pivot[1] * s.frame_height),
    ];
    return { frames, fps, number, id: frames[number], pivot, size, corner };
  };

  /** @param {Sprite} sprite @param {number[]} corner @param {number[]} pivot */
  function guides(sprite, [x, y], [pivotX, pivotY]) {
    const [right, bottom, left, top] = [
      x + sprite.frame_width,
      y + sprite.frame_height,
      x + sprite.trim_x,
      y + sprite.trim_y,
    ];
    stage.stroke([outline([left, top, left + sprite.width, top + sprite.height])], "#62c4ff99", 4);
    stage.stroke([outline([x, y, right, bottom])], "#8b93a780");
    stage.stroke(
      meshEdges(sprite, ([across, down]) => [left + across, top + down]),
      MESH_COLOR,
    );
    if (sprite.borders) {
      const columns = [x + sprite.borders.left, right - sprite.borders.right].map((at) => [
        [at, y],
        [at, bottom],
      ]);
      const rows = [y + sprite.borders.top, bottom - sprite.borders.bottom].map((at) => [
        [x, at],
        [right, at],
      ]);
      stage.stroke([...columns, ...rows], "#6fcf8e");
    }
    const arm = (9 * devicePixelRatio) / stage.zoom;
    stage.stroke(
      [
        [
          [pivotX - arm, pivotY],
          [pivotX + arm, pivotY],
        ],
        [
          [pivotX, pivotY - arm],
          [pivotX, pivotY + arm],
        ],
      ],
      "#ff5d8f",
    );
  }

  return {
    key: "sprite",
    emptyMessage: "There are no sprites yet. Add a [[sprites]] rule to assets.toml.",
    items() {
      const thumbnail = (/** @type {string} */ id) => () => {
        const sprite = output.sprites.get(id);
        return (
          sprite && { ...app.pageImage(sprite.atlas, sprite.page), region: region(sprite), rotated: sprite.rotated }
        );
      };
      const sprites = [...output.sprites].map(([id, s]) => ({
        key: id,
        label: id,
        note: `${s.frame_width} × ${s.frame_height}`,
        thumbnail: thumbnail(id),
      }));
      const animations = [...output.animations]
        .filter(([name]) => !output.sprites.has(name))
        .map(([name, { frames, fps }]) => {
          return {
            key: name,
            label: name,
            note: `▶ ${counted(frames.length, "frame")}, ${Number(fps.toFixed(2))} fps`,
            thumbnail: thumbnail(frames[0]),
          };
        });
      const order = new Intl.Collator("en", { numeric: true });
      return [...animations, ...sprites].sort((a, b) => order.compare(a.label, b.label));
    },
    bounds: () => [0, 0, ...scene().size],
    draw() {
      const { frames, fps, number, id, pivot, size, corner } = scene();
      const picture = output.picture(id);
      const previous = output.previous(id);
      const sprite = picture?.sprite ?? /** @type {Sprite} */ (output.sprites.get(id));
      const wipe = previous && state.wipe > 0 ? state.wipe * size[0] : undefined;
      const split = wipe === undefined ? 0 : Math.max(0, Math.round(stage.toPixel(wipe, 0)[0]));
      /** @type {[Picture | undefined, number[]][]} */
      const halves = [
        [previous, [0, split]],
        [picture, [split, stage.size[0]]],
      ];
      for (const [half, columns] of halves) {
        if (half) renderer.add(half, ...corner(half.sprite));
        renderer.flush(columns);
      }
      if (state.guides) guides(sprite, corner(sprite), pivot);
      if (wipe !== undefined) {
        stage.stroke(
          [
            [
              [wipe, stage.view[1]],
              [wipe, stage.view[3]],
            ],
          ],
          "#f5b342",
        );
        Object.assign(stage.context, {
          fillStyle: "#f5b342",
          font: `${12 * devicePixelRatio}px system-ui`,
          textAlign: "center",
        });
        stage.context.fillText("previous      latest    ", split, 20 * devicePixelRatio);
      }

      const [x, y] = stage.probe ?? [NaN, NaN];
      const probed = wipe !== undefined && x < wipe ? previous : picture;
      const [left, top] = corner(probed?.sprite ?? sprite);
      /** @type {Facts} */
      const facts = [
        ["Frame", `${sprite.frame_width} × ${sprite.frame_height}`],
        ["Trimmed", `${sprite.width} × ${sprite.height} at ${tuple([sprite.trim_x, sprite.trim_y])}`],
        ["Pivot", tuple(sprite.pivot)],
        [
          "Page",
          link(`${sprite.atlas} · ${sprite.page}`, () =>
            app.open("atlases", { page: `${sprite.page}:${sprite.atlas}` }),
          ),
        ],
      ];
      if (sprite.borders) facts.push(["Borders", tuple(Object.values(sprite.borders))]);
      if (sprite.mesh) facts.push(["Mesh", `${sprite.mesh.vertices.length} vertices`]);
      if (fps) facts.unshift(["Showing", id]);
      const playback = fps ? { number, count: frames.length } : undefined;
      const probe = probed ? decode(app, probed, Math.floor(x - left), Math.floor(y - top)) : [];
      return {
        title: app.chosen,
        facts,
        probe,
        playback,
        canWipe: previous !== undefined,
        moves: state.play && fps > 0,
      };
    },
    click() {},
  };
}

/**
 * What is stored for the texel at (x, y) of a sprite's frame, decoded as a game would.
 * @param {App} app @param {Picture} picture @param {number} x @param {number} y @returns {Facts}
 */
export function decode({ output, renderer }, { sprite, textures }, x, y) {
  const [across, down] = [x - sprite.trim_x, y - sprite.trim_y];
  if (!contains([0, 0, sprite.width, sprite.height], across, down)) return [];
  const [color, packed] = renderer.texel(
    textures,
    sprite.x + (sprite.rotated ? sprite.height - 1 - down : across),
    sprite.y + (sprite.rotated ? across : down),
  );
  const hex = color
    .slice(0, 3)
    .map((code) => code.toString(16).padStart(2, "0"))
    .join("");
  /** @type {Facts} */
  const facts = [
    ["Texel", `${x}, ${y}`],
    ["Colour", `#${hex}`],
    ["Alpha", String(color[3])],
  ];
  const normal = [];
  for (const { name, channel, shift, bits } of packed ? output.material : []) {
    const max = 2 ** bits - 1;
    const code = (packed["rgba".indexOf(channel)] >> shift) & max;
    if (name.startsWith("normal.")) normal[Number(name === "normal.y")] = (code / max) * 2 - 1;
    else facts.push([capitalised(name), `${(code / max).toFixed(2)} (${code}/${max})`]);
  }
  if (normal.length)
    facts.splice(3, 0, ["Normal", tuple([...normal, Math.sqrt(Math.max(0, 1 - normal[0] ** 2 - normal[1] ** 2))])]);
  return facts;
}
