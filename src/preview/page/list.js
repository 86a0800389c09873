// The searchable list. Only the rows in view exist, so its length costs nothing.

import { byId, counted, element } from "./dom.js";

/**
 * @typedef {{ url: string, page: number[], region: number[], rotated?: boolean }} Thumbnail
 * @typedef {{ key: string, label: string, note: string, thumbnail?: () => Thumbnail | undefined }} Item
 */

const ROW = 44;
const THUMB = 32;

export class List {
  /** @type {Item[]} */ #items = [];
  /** @type {Item[]} */ #shown = [];
  #search = "";
  #chosen = "";
  #list = byId("list");

  /** @param {(key: string) => void} choose */
  constructor(choose) {
    this.choose = choose;
    this.#list.onscroll = () => this.#draw();
    new ResizeObserver(() => this.#draw()).observe(this.#list);
  }

  /** @param {Item[]} items @param {string} search @param {string} chosen */
  show(items, search, chosen) {
    if (items === this.#items && search === this.#search && chosen === this.#chosen) return;
    const words = search.toLowerCase().split(/\s+/);
    const mustScroll = chosen !== this.#chosen || search !== this.#search;
    this.#shown = items.filter((item) => words.every((word) => item.label.toLowerCase().includes(word)));
    this.#items = items;
    this.#search = search;
    this.#chosen = chosen;
    byId("rows").style.height = `${this.#shown.length * ROW}px`;
    byId("tally").textContent =
      `${search ? `${this.#shown.length.toLocaleString("en")} of ` : ""}${counted(items.length, "item")}`;
    if (mustScroll) {
      const top = Math.max(0, this.#chosenIndex()) * ROW;
      this.#list.scrollTop = Math.min(top, Math.max(this.#list.scrollTop, top + ROW - this.#list.clientHeight));
    }
    this.#draw();
  }

  #chosenIndex() {
    return this.#shown.findIndex((item) => item.key === this.#chosen);
  }

  /** Chooses the item that is some rows further on. @param {number} rows */
  move(rows) {
    const item = this.#shown[Math.max(0, Math.min(this.#shown.length - 1, this.#chosenIndex() + rows))];
    if (!item) return;
    this.show(this.#items, this.#search, item.key);
    this.choose(item.key);
  }

  #draw() {
    const first = Math.max(0, Math.floor(this.#list.scrollTop / ROW) - 4);
    const rows = this.#shown.slice(first, first + Math.ceil(this.#list.clientHeight / ROW) + 8).map((item, offset) => {
      const words = element(
        "span",
        { className: "words" },
        element("b", {}, item.label),
        element("small", {}, item.note),
      );
      const isChosen = item.key === this.#chosen;
      const properties = { id: isChosen ? "chosen" : "", role: "option", ariaSelected: isChosen, title: item.label };
      const row = element(
        "div",
        { ...properties, onclick: () => this.choose(item.key) },
        thumbnail(item.thumbnail?.()),
        words,
      );
      row.style.top = `${(first + offset) * ROW}px`;
      return row;
    });
    byId("rows").replaceChildren(...rows);
    this.#list.setAttribute("aria-activedescendant", "chosen");
  }
}

/** A part of a colour page, which the browser loads once for all the rows. @param {Thumbnail | undefined} part */
function thumbnail(part) {
  if (!part) return element("span", { className: "thumb" }, "◍");
  const scale = Math.min(2, THUMB / Math.max(part.region[2], part.region[3]));
  const [x, y, width, height, pageWidth, pageHeight] = [...part.region, ...part.page].map(
    (texels) => `${texels * scale}px`,
  );
  const picture = element("i", {});
  const background = `url(${JSON.stringify(part.url)}) -${x} -${y} / ${pageWidth} ${pageHeight}`;
  Object.assign(picture.style, {
    width,
    height,
    background,
    rotate: part.rotated ? "-90deg" : "",
    imageRendering: scale < 1 ? "auto" : "",
  });
  return element("span", { className: "thumb" }, picture);
}
