// The data view: how arrays are spread over the ranks, and what moves between them.

import { groupBy, loops, report } from "./data.js";
import { fill, h, section } from "./dom.js";
import { layoutPicture } from "./pictures.js";
import { transferFigures } from "./transfers.js";
import { link, reasonCard, some } from "./widgets.js";

const templateNamed = (name) => report.templates.find((it) => it.name === name);

function spread({ cyclic }) {
  return cyclic === null ? "BLOCK" : `CYCLIC${cyclic > 0 ? `(${cyclic})` : ""}`;
}

/** An array as HPF would describe it: `u(:, BLOCK)`, or in C `u[BLOCK][:]`. */
export function notation({ array, dimensions, dim, language }, template) {
  const subscripts = Array.from({ length: dimensions }, (_, at) =>
    at + 1 === dim ? spread(templateNamed(template)) : ":",
  );
  return language === "c" ? `${array}[${subscripts.join("][")}]` : `${array}(${subscripts.join(", ")})`;
}

function templateCard(template, placed) {
  const isInner = (level) => level.template && level.template !== template.name;
  const partners = new Set(
    placed.flatMap((loop) => loop.placement.inner.filter(isInner).map((it) => it.template)),
  );
  const rows = template.arrays.length > 0 && template.arrays.every((it) => it.dimensions === 1) ? 1 : 8;
  const names = [...new Set(template.arrays.map((it) => notation(it, template.name)))];
  const transfers = placed.flatMap((loop) => loop.transfers);
  const cut = { cyclic: template.cyclic, grid: false };
  const how = template.cyclic === null ? "One block for each rank" : "Blocks are dealt to the ranks in turn";
  const gridWords = `With ${[...partners].join(" and ")}, the run can lay the ranks out as a grid`;
  return h(
    "article.card",
    h("h2", "Template ", h("code", template.name)),
    h(
      "div.gallery",
      h("figure", h("figcaption", how), layoutPicture(cut, rows)),
      partners.size > 0 && h("figure", h("figcaption", gridWords), layoutPicture({ ...cut, grid: true }, 8)),
    ),
    section(
      "Arrays",
      some(names, 12, (name) => h("code.chip", name)),
    ),
    section("Transfers", transfers.length > 0 && h("div.gallery", transferFigures(transfers))),
    section(
      "Loops",
      some(placed, 12, (loop) => h("span.chip", link(loop))),
    ),
  );
}

function runtimeNote(obstacles) {
  if (obstacles.length === 0)
    return section("Plain MPI", "The generated source needs nothing of pcc's runtime.");
  return section("Why the generated source needs the runtime", some(obstacles, 10, reasonCard));
}

export function layoutsView() {
  const placed = groupBy(
    loops.filter((loop) => loop.placement),
    (loop) => loop.placement.template,
  );
  const used = report.templates.filter((it) => it.arrays.length > 0 || placed.has(it.name));
  if (used.length === 0) return null;
  const element = h("div.sheet", { tabindex: 0 });
  const intro = `Arrays and loops that share a template share its blocks, so data stays in place between them. In a
    picture of a transfer, a rank's own block is pale, and what it receives has the colour of its sender.`;
  const cards = () =>
    h(
      "div.stack",
      some(used, 24, (it) => templateCard(it, placed.get(it.name) ?? [])),
    );
  return {
    element,
    refresh: () =>
      element.firstChild ??
      fill(element, h("p.intro", intro), cards(), report.needs_runtime && runtimeNote(report.needs_runtime)),
  };
}
