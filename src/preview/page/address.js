// The state of the view, which the address records. NaN stands for "whatever suits the picture".

export const state = {
  view: "sprites",
  sprite: "",
  page: "",
  world: "",
  object: "",
  layer: "lit",
  search: "",
  x: NaN,
  y: NaN,
  zoom: NaN,
  lampX: NaN,
  lampY: NaN,
  height: NaN,
  tint: "",
  hour: NaN,
  day: false,
  play: true,
  frame: 0,
  wipe: 0,
  guides: true,
  background: "auto",
};

/** @typedef {typeof state} State */

const defaults = Object.entries(state);
let pending = 0;

export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [key, usual] of defaults) {
    const text = given.get(key);
    const number = text && Math.abs(Number(text)) < 1e18 ? Number(text) : usual;
    const value = typeof usual === "number" ? number : typeof usual === "boolean" ? text === "true" : text;
    Object.assign(state, { [key]: text === null ? usual : value });
  }
}

/** @param {boolean} isStep Whether the Back button should return to the view before this one. */
export function writeAddress(isStep) {
  const write = () => {
    const changed = defaults.filter(([key, usual]) => !Object.is(state[/** @type {keyof State} */ (key)], usual));
    const text = (/** @type {unknown} */ value) =>
      String(
        typeof value === "number" ? Number(value.toPrecision(6 + Math.max(0, Math.log10(Math.abs(value))))) : value,
      );
    const address = `#${new URLSearchParams(changed.map(([key]) => [key, text(state[/** @type {keyof State} */ (key)])]))}`;
    history[isStep ? "pushState" : "replaceState"](null, "", address);
    pending = 0;
  };
  // Browsers limit how often the address may change, and a drag would go past that.
  if (isStep) write();
  else pending ||= setTimeout(write, 300);
}
