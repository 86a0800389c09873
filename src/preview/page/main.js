// Puts the parts together, and draws a frame whenever something has changed.

import { readAddress, state, writeAddress } from "./address.js";
import { atlasesView } from "./atlases.js";
import { reflect, wire } from "./controls.js";
import { byId } from "./dom.js";
import { List } from "./list.js";
import { Output, get } from "./output.js";
import { Renderer } from "./renderer.js";
import { spritesView } from "./sprites.js";
import { Stage, or } from "./stage.js";
import { worldsView } from "./worlds.js";

/**
 * @typedef {import("./address.js").State} State
 * @typedef {import("./dom.js").Facts} Facts
 * @typedef {{ title: string, facts: Facts, probe: Facts, probeTitle?: string, moves?: boolean, canWipe?: boolean,
 *   playback?: { number: number, count: number } }} Drawn What a view has to say of the frame that it drew.
 * @typedef {{ key: "sprite" | "page" | "world", nothing: string, items: () => import("./list.js").Item[],
 *   bounds: () => number[], draw: () => Drawn, click: (x: number, y: number) => void }} View
 */

const SECONDS_IN_A_DAY = 16;
/** Places belong to one picture, and are forgotten when another is chosen. */
const FRESH = { x: NaN, y: NaN, zoom: NaN, lampX: NaN, lampY: NaN, height: NaN, object: "", frame: 0 };

export class App {
  /** The key of the item on show. */ chosen = "";
  seconds = 0;
  /** Each view's items, for the current index. @type {Map<View, import("./list.js").Item[]>} */ #items = new Map();
  #requested = false;
  #wasMoving = false;
  #builds = 0;

  /** @param {Renderer} renderer @param {{ hour: number, lamp: string }} usual */
  constructor(renderer, usual) {
    this.renderer = renderer;
    this.usual = usual;
    this.output = new Output(renderer, (isNewIndex) => {
      if (isNewIndex) this.#items.clear();
      this.#builds += Number(isNewIndex);
      this.#redraw();
    });
    this.stage = new Stage(
      (changes) => this.update(changes),
      (x, y) => this.click(x, y),
    );
    this.list = new List((key) => this.update({ ...FRESH, [this.view.key]: key }));
    this.views = new Map([
      ["sprites", spritesView(this)],
      ["atlases", atlasesView(this)],
      ["worlds", worldsView(this)],
    ]);
    wire(this);
    addEventListener("popstate", () => {
      readAddress();
      this.#redraw();
    });
  }

  get view() {
    return /** @type {View} */ (this.views.get(state.view) ?? this.views.get("sprites"));
  }

  get hour() {
    return Math.min(24, Math.max(0, or(state.hour, this.usual.hour)));
  }

  get tint() {
    return /^[0-9a-f]{6}$/i.test(state.tint) ? state.tint : this.usual.lamp;
  }

  /** @param {Partial<State>} changes */
  update(changes) {
    Object.assign(state, changes);
    if (Object.keys(changes).length > 0) writeAddress(false);
    this.#redraw();
  }

  /** Goes to another view, as a step that the Back button undoes. @param {string} view @param {Partial<State>} changes */
  open(view, changes) {
    if (view === state.view) return;
    Object.assign(state, FRESH, { view, search: "" }, changes);
    writeAddress(true);
    this.#redraw();
  }

  /** @param {number} x @param {number} y */
  click(x, y) {
    if (this.chosen) this.view.click(x, y);
  }

  /** A colour page's address and size. @param {string} atlas @param {number} number */
  pageImage(atlas, number) {
    const { color = "", width = 1, height = 1 } = this.output.atlases.get(atlas)?.pages[number] ?? {};
    // With fixed file names, only the address can tell the browser that the picture is new.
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
    [this.seconds, this.#requested] = [seconds, false];
    const { view, stage } = this;
    const items = this.#items.get(view) ?? view.items();
    this.#items.set(view, items);
    // A sprite that has gone stays in the address, and is shown again if it comes back.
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
    const hasGround = state.background === "earth" || (state.background === "auto" && view.key === "world");
    if (this.chosen && hasGround && state.layer === "lit") this.renderer.ground(stage.view);
    const drawn = this.chosen ? view.draw() : undefined;
    Object.assign(byId("empty"), { hidden: Boolean(drawn) || !this.output.report?.ok, textContent: view.nothing });
    reflect(this, drawn);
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
  const { day, ...usual } = JSON.parse(light);
  // The address holds the whole view, so starting again loses nothing.
  canvas.addEventListener("webglcontextlost", () => location.reload());
  readAddress();
  new App(new Renderer(gl, { vertex, fragment, day }), usual);
} else {
  Object.assign(byId("empty"), {
    hidden: false,
    textContent: "The preview needs WebGL 2, which this browser does not offer. `assetc render` draws without it.",
  });
}
