// Draws a loop's dependences over its source, as arrows from the earlier access to the later.

import { LINE_HEIGHT } from "./code.js";
import { arrow, svg } from "./dom.js";
import { expandTabs } from "./highlight.js";

const ruler = document.createElement("canvas").getContext("2d");
const PAD = 2;

const accessesIn = (file, { source, sink }) => [source, sink].filter((access) => access?.file === file.path);

/** The lines that need an empty row below them, where arrows can run without crossing text. */
export function linesWithRoom(loop, file) {
  const pairs = loop.dependences.map((it) => accessesIn(file, it)).filter((ends) => ends.length === 2);
  return [...new Set(pairs.map(([from, to]) => Math.min(from.line, to.line)))].sort((a, b) => a - b);
}

/** The box of an access, whose column counts bytes. */
function boxOf(access, line, row) {
  const bytes = new TextEncoder().encode(line);
  const x = (end) => ruler.measureText(expandTabs(new TextDecoder().decode(bytes.slice(0, end)))).width;
  const [left, right] = [x(access.column - 1), x(access.column - 1 + access.length)];
  return { x: left - PAD, y: row * LINE_HEIGHT + 1, width: right - left + 2 * PAD, height: LINE_HEIGHT - 2 };
}

/** An arrow leaves a box left of its middle and arrives right of it, so that two opposite ones stay apart. */
function curve(from, to) {
  const [x0, x1] = [from.x + from.width * 0.35, to.x + to.width * 0.65];
  const y0 = from.y + (to.y >= from.y ? from.height : 0);
  const y1 = to.y + (to.y <= from.y ? to.height : 0);
  const dip = Math.min(27, 19 + Math.abs(x1 - x0) / 40);
  const [leaving, arriving] = from.y === to.y ? [y0 + dip, y1 + dip] : [y1, y0];
  const widen = from.x === to.x && from.y === to.y ? 7 : 0;
  return [
    [x0, y0],
    [x0 - widen, leaving],
    [x1 + widen, arriving],
    [x1, y1],
  ];
}

/** `rowOf` gives a line's row. `text` is the element of any line's text, for the font and the left edge. */
export function dependenceArrows(loop, file, rowOf, text) {
  const { fontSize, fontFamily } = getComputedStyle(text);
  ruler.font = `${fontSize} ${fontFamily}`;
  const origin = rowOf(loop.line);
  const drawn = loop.dependences.map((dependence, position) => {
    const box = (access) => boxOf(access, file.lines[access.line - 1] ?? "", rowOf(access.line) - origin);
    const boxes = accessesIn(file, dependence).map(box);
    return svg(
      `g.dependence.${dependence.kind}`,
      { "data-dependence": position },
      boxes.map((it) => svg("rect.access", { ...it, rx: 4 })),
      boxes.length === 2 && arrow("", curve(...boxes)),
    );
  });
  const style = `left: ${text.offsetLeft}px; top: ${origin * LINE_HEIGHT}px`;
  return svg("svg.arrows", { style, "aria-hidden": "true" }, drawn);
}

/** Fades all arrows but one; with `null`, none. */
export function emphasize(position) {
  for (const group of document.querySelectorAll("[data-dependence]")) {
    group.classList.toggle("faded", position !== null && group.dataset.dependence !== String(position));
  }
}
