// Small parts that several views share.

import { baseName, files, page, placeOf, selection } from "./data.js";
import { h, sentence } from "./dom.js";

export function verdictOf(loop) {
  const isDividedAnyway = loop.partitioned && loop.status !== "partitioned";
  return `${loop.status}${isDividedAnyway ? ", partitioned" : ""}${loop.conditional ? " if a test passes" : ""}`;
}

export const badge = (loop) => h(`span.badge.${loop.status}`, verdictOf(loop));

/** Leads to a line of the source. A profile knows files by their base names only. */
export function link(place, label = placeOf(place)) {
  const file = files.has(place.file)
    ? place.file
    : [...files.keys()].find((it) => baseName(it) === place.file);
  if (!file) return label;
  const onclick = () => selection.set({ ...place, file }, "link");
  return h("button.link", { type: "button", onclick }, label);
}

/** A chooser of files. `choose` is called with the path. */
export function fileChooser(paths, choose) {
  const onchange = (event) => choose(event.target.value);
  const options = paths.map((path) => h("option", { value: path }, path));
  return h("select.files", { "aria-label": "File", onchange }, options);
}

/** A line to paste into the source, with a button that copies it. */
export function snippet(text) {
  const code = h("code", text);
  const onclick = async ({ target }) => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      target.textContent = "Copied";
    } catch {
      target.textContent = "Selected";
    }
  };
  return h("div.snippet", code, h("button", { type: "button", onclick }, "Copy"));
}

/** A remedy that ends in a directive is cut before the case in which that is true. */
function remedyOf({ remedy, directive }) {
  const [, advice, when] = (directive && /^(.*); ([^;]*), add the directive/s.exec(remedy)) || [null, remedy];
  const paste = directive && [
    h("p.note", `Or${when ? `, ${when},` : ""} paste this above the loop:`),
    snippet(directive),
  ];
  return h("div.remedy", h("p", h("b", "Remedy "), sentence(advice)), paste);
}

/** What stands in the way, where, and what would help. */
export function reasonCard(reason) {
  const explanation = page.explanations[reason.code];
  const code = h("code", reason.code);
  return h(
    "div.reason",
    h("p", sentence(reason.message), " ", reason.file && link(reason)),
    reason.mendable && remedyOf(reason),
    explanation ? h("details", h("summary", code), h("pre", explanation)) : code,
  );
}

/** Pairs of a name and a value; a pair without a value is left out. */
export function facts(pairs) {
  const rows = pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]);
  return rows.length > 0 && h("dl.facts", rows);
}

/** A bar of coloured parts, each a class and its share of the whole width. */
export function meter(parts) {
  const part = ([name, share]) => share > 0 && h(`i.${name}`, { style: `width: ${100 * share}%` });
  return h("span.meter", { "aria-hidden": "true" }, parts.map(part));
}

/** The first few items, and a button for the rest. */
export function some(items, limit, render) {
  const onclick = ({ target }) =>
    target.replaceWith(h("span.rest", some(items.slice(limit), 4 * limit, render)));
  const more =
    items.length > limit && h("button.more", { type: "button", onclick }, `${items.length - limit} more`);
  return [items.slice(0, limit).map(render), more];
}
