// Building the page from elements and text nodes. Nothing is ever parsed as markup.

/** @typedef {[string, string | Node][]} Facts */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {Record<string, unknown>} properties
 * @param {(string | Node)[]} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} text @param {() => void} onclick */
export const link = (text, onclick) => element("button", { onclick }, text);

/**
 * Fills a description list. One that would read the same is left alone, and so keeps its focus.
 * @param {string} id
 * @param {Facts} facts
 */
export function showFacts(id, facts) {
  const entries = facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  if (entries.map((entry) => entry.textContent).join("") !== byId(id).textContent) byId(id).replaceChildren(...entries);
}

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} count */
export const bytes = (count) =>
  count < 2 ** 20 ? `${(count / 1024).toFixed(1)} KiB` : `${(count / 2 ** 20).toFixed(1)} MiB`;

/** @param {number[]} numbers */
export const tuple = (numbers) => numbers.map((number) => Number(number.toFixed(2))).join(", ");

/** @param {string} word */
export const capitalised = (word) => word.charAt(0).toUpperCase() + word.slice(1);
