// Buttons, sliders and keys: wiring them to the state, and showing the state on them.

import { state } from "./address.js";
import { byId, capitalised, counted, element, showFacts } from "./dom.js";

/** @typedef {import("./main.js").App} App */

const MAX_DIAGNOSTICS = 100;
const FIT = { x: NaN, y: NaN, zoom: NaN };
const tabs = [...byId("tabs").querySelectorAll("button")];

/** @param {App} app */
export function bindControls(app) {
  const { stage, list } = app;
  const cycleLayer = (/** @type {number} */ step) => {
    const { layers } = app.renderer;
    app.update({ layer: layers[(Math.max(0, layers.indexOf(state.layer)) + step + layers.length) % layers.length] });
  };
  const togglePlay = () => app.update({ play: !state.play, frame: byId("frame").valueAsNumber });
  /** @type {Record<string, () => void>} */
  const keys = {
    "/": () => byId("search").select(),
    "?": () => byId("help").togglePopover(),
    j: () => list.move(1),
    k: () => list.move(-1),
    l: () => cycleLayer(1),
    L: () => cycleLayer(-1),
    "+": () => stage.step(1),
    "=": () => stage.step(1),
    "-": () => stage.step(-1),
    f: () => app.update(FIT),
    "[": () => app.update({ hour: (app.hour + 23) % 24 }),
    "]": () => app.update({ hour: (app.hour + 1) % 24 }),
    d: () => app.update({ day: !state.day }),
    w: () => app.update({ wipe: state.wipe ? 0 : 0.5 }),
    g: () => app.update({ guides: !state.guides }),
  };
  for (const [number, tab] of tabs.entries()) {
    const open = () => app.open(tab.dataset.view ?? "", {});
    tab.onclick = open;
    keys[number + 1] = open;
  }
  for (const [id, key] of Object.entries({ "zoom-in": "+", "zoom-out": "-", fit: "f", "play-day": "d" }))
    byId(id).onclick = keys[key];
  byId("play").onclick = togglePlay;

  /** @type {Record<string, (input: HTMLInputElement) => Partial<import("./address.js").State>>} */
  const inputs = {
    search: ({ value }) => ({ search: value }),
    hour: ({ valueAsNumber }) => ({ hour: valueAsNumber, day: false }),
    frame: ({ valueAsNumber }) => ({ frame: valueAsNumber, play: false }),
    wipe: ({ valueAsNumber }) => ({ wipe: valueAsNumber }),
    height: ({ valueAsNumber }) => ({ height: 2 ** valueAsNumber }),
    tint: ({ value }) => ({ tint: value.slice(1) }),
    background: ({ value }) => ({ background: value }),
    guides: ({ checked }) => ({ guides: checked }),
  };
  for (const [id, read] of Object.entries(inputs)) byId(id).oninput = () => app.update(read(byId(id)));

  /** @type {Record<string, number[]>} */
  const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  /** @type {Record<string, number>} */
  const rows = { ArrowUp: -1, ArrowDown: 1, PageUp: -12, PageDown: 12, Home: -Infinity, End: Infinity };
  /** @param {KeyboardEvent} event */
  const actionFor = ({ key, shiftKey, target }) => {
    const { id, tagName } = /** @type {HTMLElement} */ (target);
    if (id === "search" && ["Enter", "Escape"].includes(key))
      return () => {
        if (key === "Enter") list.move(0);
        byId("list").focus();
      };
    if (id === "search") return key in arrows && key in rows ? () => list.move(rows[key]) : undefined;
    if (id === "list" && key in rows) return () => list.move(rows[key]);
    const isControl = ["INPUT", "SELECT", "BUTTON"].includes(tagName);
    if (key in arrows && (!isControl || id === "lamp"))
      return () => stage.nudge(arrows[key][0], arrows[key][1], shiftKey || id === "lamp");
    if (key === " " && !isControl) return togglePlay;
    if (key === "Enter" && !isControl) return () => app.click(stage.x, stage.y);
    return tagName === "SELECT" ? undefined : keys[key];
  };
  addEventListener("keydown", (event) => {
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actionFor(event);
    if (action) event.preventDefault();
    action?.();
  });
}

/** @param {App} app @param {import("./main.js").Drawn | undefined} drawn */
export function updateControls(app, drawn) {
  const { stage } = app;
  const { layers } = app.renderer;
  const text = (/** @type {string} */ id, /** @type {string} */ words) => {
    if (byId(id).textContent !== words) byId(id).textContent = words;
  };
  const press = (/** @type {Element} */ button, /** @type {boolean} */ isOn) => (button.ariaPressed = String(isOn));
  for (const tab of tabs) press(tab, tab.dataset.view === state.view);
  const names = layers.map((layer) => (layer === "color" ? "Colour" : capitalised(layer)));
  if (byId("layers").textContent !== names.join("")) {
    byId("layers").replaceChildren(
      ...layers.map((layer, at) => element("button", { onclick: () => app.update({ layer }) }, names[at])),
    );
  }
  const layer = Math.max(0, layers.indexOf(state.layer));
  [...byId("layers").children].forEach((button, at) => press(button, at === layer));
  press(byId("play-day"), state.day);
  press(byId("play"), state.play);

  const minutes = Math.round(app.hour * 60);
  text("clock", [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":"));
  text(
    "fit",
    stage.zoom >= 1 ? `${stage.zoom}×` : `1 : ${Number((1 / stage.zoom).toPrecision(2)).toLocaleString("en")}`,
  );
  const { number = 0, count = 1 } = drawn?.playback ?? {};
  byId("frame").max = String(count - 1);
  text("frame-number", `${number + 1} / ${count}`);
  const values = {
    search: state.search,
    hour: app.hour,
    frame: number,
    wipe: state.wipe,
    height: Math.log2(stage.lamp[2]),
    tint: `#${app.tint}`,
    background: state.background,
  };
  for (const [id, value] of Object.entries(values))
    if (byId(id).value !== String(value)) byId(id).value = String(value);
  byId("guides").checked = state.guides;
  stage.element.dataset.background = state.background;
  byId("lamp").style.setProperty("--lamp", `#${app.tint}`);

  byId("lamp").hidden = !drawn || layer !== 0;
  byId("playback").hidden = !drawn?.playback;
  byId("compare").hidden = !drawn?.canWipe;
  text("title", drawn?.title ?? "");
  document.title = drawn ? `${drawn.title} – assetc` : "assetc";
  text("probe-title", drawn?.probeTitle ?? "Under the pointer");
  byId("probe-section").hidden = !drawn?.probe.length;
  showFacts("facts", drawn?.facts ?? []);
  showFacts("probe", drawn?.probe ?? []);
  showStatus(app.output);
}

/** @type {import("./output.js").Report | undefined} */
let shownReport;

/** Returns the status line's class and text. @param {import("./output.js").Output} output */
function describeStatus({ report, connected, unpublished }) {
  if (!report) return ["busy", "Building…"];
  if (!connected) return ["bad", "assetc watch has stopped"];
  if (!report.ok) {
    const errors = report.diagnostics.filter(({ severity }) => severity === "error").length;
    return ["bad", errors ? counted(errors, "error") : "Warnings are denied"];
  }
  if (unpublished.size) return ["busy", "Packing…"];
  return ["good", `Built in ${Math.round(report.seconds * 1000)} ms`];
}

/** @param {import("./output.js").Output} output */
function showStatus(output) {
  const { report } = output;
  const [className, textContent] = describeStatus(output);
  if (byId("status").textContent !== textContent) Object.assign(byId("status"), { className, textContent });
  if (report === shownReport) return;
  shownReport = report;

  const diagnostics = report?.diagnostics ?? [];
  const cards = diagnostics.slice(0, MAX_DIAGNOSTICS).map(({ severity, message, file, line, hint, excerpt }) => {
    const place = element("p", {}, [file, line].filter(Boolean).join(":"));
    const quoted = excerpt ? [element("pre", {}, excerpt.text)] : [];
    return element(
      "article",
      { className: severity },
      element("b", {}, message),
      place,
      ...quoted,
      element("p", {}, hint ?? ""),
    );
  });
  if (diagnostics.length > cards.length)
    cards.push(element("article", {}, `${diagnostics.length - cards.length} more are in the terminal.`));
  byId("diagnostics").replaceChildren(...cards);
  byId("diagnostics").hidden = cards.length === 0;
}
