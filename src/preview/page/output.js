// The build's output as the page knows it, kept current by the server's events.

/**
 * @typedef {{ name: string, channel: string, shift: number, bits: number }} Field
 * @typedef {{ width: number, height: number, color: string, material?: string }} Page
 * @typedef {{ left: number, top: number, right: number, bottom: number }} Borders
 * @typedef {{ vertices: number[][], triangles: number[][] }} Mesh
 * @typedef {{ atlas: string, page: number, x: number, y: number, width: number, height: number, rotated: boolean,
 *   trim_x: number, trim_y: number, frame_width: number, frame_height: number, pivot: number[], borders?: Borders,
 *   mesh?: Mesh }} Sprite
 * @typedef {{ frames: string[], fps: number, durations?: number[] }} Animation
 * @typedef {{ severity: string, message: string, file: string | null, line: number | null, hint: string | null,
 *   excerpt?: { text: string } }} Diagnostic
 * @typedef {{ ok: boolean, seconds: number, diagnostics: Diagnostic[], changed?: { sprites: string[], pages: { atlas: string, page: number }[] },
 *    layout: { atlas: string, bytes: number }[] }} Report
 * @typedef {{ url: string, outline: Record<string, number> }} Repaint
 * @typedef {import("./renderer.js").Textures} Textures
 * @typedef {{ sprite: Sprite, textures: Textures }} Picture A sprite and the textures that hold it.
 * @typedef {import("./renderer.js").Renderer} Renderer
 */

/** @param {string} url */
export async function get(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: ${await response.text()}`);
  return response;
}

/** Names are the user's, so they go in maps, where `__proto__` is a name like any other. */
const mapOf = (/** @type {object} */ object) => new Map(Object.entries(object));

export class Output {
  /** Texels for each world unit. */ scale = 1;
  /** @type {Field[]} */ material = [];
  /** @type {Map<string, { pages: Page[] }>} */ atlases = new Map();
  /** @type {Map<string, Sprite>} */ sprites = new Map();
  /** @type {Map<string, Animation>} */ animations = new Map();
  /** @type {Map<string, { file: string, objects: number, cells?: number }>} */ worlds = new Map();
  /** @type {Report | undefined} */ report;
  /** @type {Report["layout"]} */ layout = [];
  /** Sprites that are ready, but not yet on a published page. @type {Map<string, Picture>} */ unpublished = new Map();
  /** Sprites as they were before their last save. @type {Map<string, Repaint>} */ #previous = new Map();
  /** By a page's key, or a repaint's URL. @type {Map<string, { version: string, textures?: Textures }>} */ #textureCache =
    new Map();
  /** The sprites that were announced ahead of the coming build. */ #announced = new Set();
  #queue = Promise.resolve();
  connected = false;

  /**
   * @param {Renderer} renderer
   * @param {(isNewIndex: boolean) => void} onChange
   */
  constructor(renderer, onChange) {
    this.renderer = renderer;
    this.onChange = onChange;
    const events = new EventSource("events");
    events.onerror = () => {
      this.connected = false;
      // Anything may be built before the connection is back.
      for (const entry of this.#textureCache.values()) entry.version = "";
      onChange(false);
    };
    /** Events are handled in turn, so that an index never overtakes the one before it. */
    const on = (/** @type {string} */ name, /** @type {(data: any) => unknown} */ handle) =>
      events.addEventListener(name, (event) => {
        // What fails here was superseded while it loaded, and the next event brings its successor.
        this.#queue = this.#queue.then(() => handle(JSON.parse(event.data))).then(() => {}, console.warn);
      });
    on("build", (report) => this.#built(report));
    on("sprite", ({ id, now, before }) => this.#repainted(id, now, before));
    on("earlier", ({ id, before }) => {
      if (before) this.#previous.set(id, before);
      onChange(false);
    });
  }

  /** @param {Report} report */
  async #built(report) {
    const isBack = !this.connected;
    Object.assign(this, { report, connected: true });
    this.onChange(false);
    if (!report.ok && !isBack) return;
    if (isBack) this.#previous.clear();
    const response = await fetch("output/index.json");
    if (!response.ok) return;
    const index = await response.json();
    const decoders = index.shaders ? await (await get(`output/${index.shaders.glsl}`)).text() : "";

    // Pages in use are fetched before the swap, so that the picture never blinks.
    /** @type {Output["atlases"]} */
    const atlases = mapOf(index.atlases);
    const pages = new Map(
      [...atlases].flatMap(([name, { pages }]) => pages.map((page, number) => [`${number}:${name}`, page])),
    );
    // With fixed file names, only the report can tell that a page is new.
    const changed = new Set(report.changed?.pages.map(({ atlas, page }) => `${page}:${atlas}`));
    const isStale = (/** @type {string} */ key, /** @type {Page} */ page) =>
      this.#textureCache.get(key)?.version !== version(page) || changed.has(key);
    const reload = [...pages].filter(([key, page]) => this.#textureCache.has(key) && isStale(key, page));
    const loaded = await Promise.all(reload.map(([, page]) => this.#loadPage(page)));

    for (const id of report.changed?.sprites ?? []) if (!this.#announced.has(id)) this.#previous.delete(id);
    const kept = new Set([...this.#previous.values()].map((repaint) => repaint.url));
    for (const key of this.#textureCache.keys()) if (!pages.has(key) && !kept.has(key)) this.#drop(key);
    reload.forEach(([key, page], number) => {
      this.#drop(key);
      this.#textureCache.set(key, { version: version(page), textures: loaded[number] });
    });
    this.unpublished.forEach(({ textures }) => this.renderer.release(textures));
    this.unpublished.clear();
    this.#announced.clear();
    this.renderer.useMaterial(decoders, index.material);
    const { scale, material, sprites, animations, worlds } = index;
    Object.assign(this, {
      scale,
      material,
      atlases,
      sprites: mapOf(sprites),
      animations: mapOf(animations),
      worlds: mapOf(worlds),
    });
    if (report.ok) this.layout = report.layout;
    this.onChange(true);
  }

  /** @param {string} id @param {Repaint} now @param {Repaint | null} before */
  async #repainted(id, now, before) {
    this.#announced.add(id);
    if (before) this.#previous.set(id, before);
    const sprite = this.sprites.get(id);
    if (!sprite) return;
    const picture = { sprite: repaintedSprite(sprite, now), textures: await this.#loadRepaint(now) };
    this.renderer.release(this.unpublished.get(id)?.textures);
    this.unpublished.set(id, picture);
    this.onChange(false);
  }

  /** @param {Page} page */
  async #loadPage({ width, height, color, material }) {
    // The defaults would multiply by alpha and apply a colour profile, and the material is data.
    const decode = async (/** @type {string} */ file) =>
      createImageBitmap(await (await get(`output/${file}`)).blob(), {
        premultiplyAlpha: "none",
        colorSpaceConversion: "none",
      });
    const bitmaps = await Promise.all([color, material].flatMap((file) => (file ? [decode(file)] : [])));
    const textures = this.renderer.upload(width, height, bitmaps);
    bitmaps.forEach((bitmap) => bitmap.close());
    return textures;
  }

  /** @param {Repaint} repaint */
  async #loadRepaint({ url, outline: { width, height } }) {
    const texels = new Uint8Array(await (await get(url)).arrayBuffer());
    const size = 4 * width * height;
    return this.renderer.upload(
      width,
      height,
      [texels.subarray(0, size), texels.subarray(size)].filter((plane) => plane.length),
    );
  }

  /** @param {string} key */
  #drop(key) {
    this.renderer.release(this.#textureCache.get(key)?.textures);
    this.#textureCache.delete(key);
  }

  /** Returns textures, or nothing until they have loaded. @param {string} key @param {string} version @param {() => Promise<Textures>} load */
  #textures(key, version, load) {
    if (!this.#textureCache.has(key)) {
      /** @type {{ version: string, textures?: Textures }} */
      const entry = { version, textures: undefined };
      this.#textureCache.set(key, entry);
      load().then(
        (textures) => {
          if (this.#textureCache.get(key) !== entry) return this.renderer.release(textures);
          entry.textures = textures;
          this.onChange(false);
        },
        () => (entry.version = "failed"),
      );
    }
    return this.#textureCache.get(key)?.textures;
  }

  /** @param {string} atlas @param {number} number */
  page(atlas, number) {
    const page = this.atlases.get(atlas)?.pages[number];
    return page && this.#textures(`${number}:${atlas}`, version(page), () => this.#loadPage(page));
  }

  /** The newest picture of a sprite. @param {string} id @returns {Picture | undefined} */
  picture(id) {
    const sprite = this.sprites.get(id);
    const textures = sprite && this.page(sprite.atlas, sprite.page);
    return this.unpublished.get(id) ?? (sprite && textures && { sprite, textures });
  }

  /** A sprite as it was before its last save. @param {string} id @returns {Picture | undefined} */
  previous(id) {
    const sprite = this.sprites.get(id);
    const repaint = this.#previous.get(id);
    const textures = repaint && this.#textures(repaint.url, "", () => this.#loadRepaint(repaint));
    return sprite && repaint && textures && { sprite: repaintedSprite(sprite, repaint), textures };
  }

  /** The frames that a name stands for: a sprite's id wins over an animation's.
   * @param {string} name @returns {Animation | undefined} */
  animation(name) {
    return this.sprites.has(name) ? { frames: [name], fps: 0 } : this.animations.get(name);
  }
}

/** @param {Page} page */
const version = (page) => `${page.color} ${page.material}`;

/** A sprite's entry for a repaint, which has textures of its own. @param {Sprite} sprite @param {Repaint} repaint @returns {Sprite} */
function repaintedSprite(sprite, { outline: { x, y, width, height, frame_width, frame_height } }) {
  // The index's mesh is for other texels.
  const place = { x: 0, y: 0, rotated: false, mesh: undefined };
  return { ...sprite, ...place, trim_x: x, trim_y: y, width, height, frame_width, frame_height };
}

/** The number of the frame shown after some seconds. @param {Animation} animation @param {number} seconds */
export function frameAt({ frames, fps, durations }, seconds) {
  if (!durations) return Math.floor(seconds * fps) % frames.length;
  let left = (seconds % (frames.length / fps)) * 1000;
  const number = durations.findIndex((duration) => (left -= duration) < 0);
  return Math.max(number, 0);
}
