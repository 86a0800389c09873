// Puts the parts together, and draws a frame whenever something has changed.

import { readUrl, state, writeUrl } from "./address.js";
import { atlasesView } from "./atlases.js";
import { updateControls, bindControls } from "./controls.js";
import { byId } from "./dom.js";
import { List } from "./list.js";
import { Output, get } from "./output.js";
import { Renderer } from "./renderer.js";
import { spritesView } from "./sprites.js";
import { Stage, orDefault } from "./stage.js";
import { worldsView } from "./worlds.js";

/**
 * @typedef {import("./address.js").State} State
 * @typedef {import("./dom.js").Facts} Facts
 * @typedef {{ title: string, facts: Facts, probe: Facts, probeTitle?: string, moves?: boolean, canWipe?: boolean,
 *   playback?: { number: number, count: number } }} Drawn What a view reports about the frame that it drew.
 * @typedef {{ key: "sprite" | "page" | "world", emptyMessage: string, items: () => import("./list.js").Item[],
 *   bounds: () => number[], draw: () => Drawn, click: (x: number, y: number) => void }} View
 */

const SECONDS_IN_A_DAY = 16;
/** Positions belong to one picture, so they are reset when another is chosen. */
const RESET = { x: NaN, y: NaN, zoom: NaN, lampX: NaN, lampY: NaN, height: NaN, object: "", frame: 0 };

export class App {
  /** The key of the item that is shown. */ chosen = "";
  seconds = 0;
  /** Each view's items, for the current index. @type {Map<View, import("./list.js").Item[]>} */ #items = new Map();
  #requested = false;
  #wasMoving = false;
  #builds = 0;

  /** @param {Renderer} renderer @param {{ hour: number, lamp: string }} defaults */
  constructor(renderer, defaults) {
    this.renderer = renderer;
    this.defaults = defaults;
    this.output = new Output(renderer, (isNewIndex) => {
      if (isNewIndex) this.#items.clear();
      this.#builds += Number(isNewIndex);
      this.#redraw();
    });
    this.stage = new Stage(
      (changes) => this.update(changes),
      (x, y) => this.click(x, y),
    );
    this.list = new List((key) => this.update({ ...RESET, [this.view.key]: key }));
    this.views = new Map([
      ["sprites", spritesView(this)],
      ["atlases", atlasesView(this)],
      ["worlds", worldsView(this)],
    ]);
    bindControls(this);
    addEventListener("popstate", () => {
      readUrl();
      this.#redraw();
    });
  }

  get view() {
    return /** @type {View} */ (this.views.get(state.view) ?? this.views.get("sprites"));
  }

  get hour() {
    return Math.min(24, Math.max(0, orDefault(state.hour, this.defaults.hour)));
  }

  get tint() {
    return /^[0-9a-f]{6}$/i.test(state.tint) ? state.tint : this.defaults.lamp;
  }

  /** @param {Partial<State>} changes */
  update(changes) {
    Object.assign(state, changes);
    if (Object.keys(changes).length > 0) writeUrl(false);
    this.#redraw();
  }

  /** Goes to another view, as a step that the Back button undoes. @param {string} view @param {Partial<State>} changes */
  open(view, changes) {
    if (view === state.view) return;
    Object.assign(state, RESET, { view, search: "" }, changes);
    writeUrl(true);
    this.#redraw();
  }

  /** @param {number} x @param {number} y */
  click(x, y) {
    if (this.chosen) this.view.click(x, y);
  }

  /** A colour page's URL and size. @param {string} atlas @param {number} number */
  pageImage(atlas, number) {
    const { color = "", width = 1, height = 1 } = this.output.atlases.get(atlas)?.pages[number] ?? {};
    // With fixed file names, only the URL can tell the browser that the picture is new.
    return { url: `output/${color}${/\.[0-9a-f]{16}\./.test(color) ? "" : `?${this.#builds}`}`, page: [width, height] };
  }

  #redraw() {
    if (!this.#requested) requestAnimationFrame((time) => this.#draw(time / 1000));
    this.#requested = true;
  }

  /** @param {number} seconds */
  #draw(seconds) {
    if (state.day && this.#wasMoving)
      state.hour = (this.hour + (24 * (seconds - this.seconds)) / SECONDS_IN_A_DAY) % 24;
    this.seconds = seconds;
    this.#requested = false;
    const { view, stage } = this;
    const items = this.#items.get(view) ?? view.items();
    this.#items.set(view, items);
    // A sprite that was removed stays in the URL, and is shown again if it comes back.
    const wanted = state[view.key];
    this.chosen = wanted && items.some((item) => item.key === wanted) ? wanted : (items[0]?.key ?? "");
    this.list.show(items, state.search, this.chosen);

    stage.frame(this.chosen ? view.bounds() : [0, 0, 1, 1]);
    this.renderer.begin({
      x: stage.x,
      y: stage.y,
      zoom: stage.zoom,
      lamp: stage.lamp,
      layer: state.layer,
      hour: this.hour,
      tint: this.tint,
    });
    const lacksTiles = view.key === "world" && !this.output.worlds.get(this.chosen)?.cells;
    const hasGround = state.background === "earth" || (state.background === "auto" && lacksTiles);
    if (this.chosen && hasGround && state.layer === "lit") this.renderer.ground(stage.view);
    const drawn = this.chosen ? view.draw() : undefined;
    Object.assign(byId("empty"), { hidden: Boolean(drawn) || !this.output.report?.ok, textContent: view.emptyMessage });
    updateControls(this, drawn);
    this.#wasMoving = state.day || Boolean(drawn?.moves);
    if (this.#wasMoving) this.#redraw();
  }
}

const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("picture"));
const gl = canvas.getContext("webgl2", { antialias: false, depth: false });
if (gl) {
  const [vertex, fragment, light] = await Promise.all(
    ["sprite.vert", "sprite.frag", "light.json"].map(async (url) => (await get(url)).text()),
  );
  const { day, ...defaults } = JSON.parse(light);
  // The URL holds the whole view, so reloading loses nothing.
  canvas.addEventListener("webglcontextlost", () => location.reload());
  readUrl();
  new App(new Renderer(gl, { vertex, fragment, day }), defaults);
} else {
  Object.assign(byId("empty"), {
    hidden: false,
    textContent: "The preview needs WebGL 2, which this browser does not offer. `assetc render` draws without it.",
  });
}
