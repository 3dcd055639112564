// The serial and the generated source, side by side.

import { CodePane } from "./code.js";
import { files, page, selection, splitLines } from "./data.js";
import { h } from "./dom.js";
import { fileChooser } from "./widgets.js";

const LOOK_AHEAD = 200;
const LEAST_LIKENESS = 4;

function likeness(one, other) {
  const [left, right] = [one.trim(), other.trim()];
  let length = 0;
  while (length < left.length && left[length] === right[length]) length++;
  return length;
}

/** Rows of a line number on each side, or 0. A changed line faces the new line that starts most like it. */
function aligned(before, after, changes) {
  const rows = [];
  let [left, right] = [0, 0];
  const keep = (end) => {
    while (left < end) rows.push({ sides: [++left, ++right], isChanged: false });
  };
  const add = (end) => {
    while (right < end) rows.push({ sides: [0, ++right], isChanged: true });
  };
  for (const [start, end, addedEnd] of changes) {
    keep(start);
    while (left < end) {
      const scores = after
        .slice(right, Math.min(addedEnd, right + LOOK_AHEAD))
        .map((it) => likeness(before[left], it));
      const best = scores.indexOf(Math.max(LEAST_LIKENESS, ...scores));
      add(right + best);
      rows.push({ sides: [++left, best < 0 ? 0 : ++right], isChanged: true });
    }
    add(addedEnd);
  }
  keep(before.length);
  return rows;
}

export function compareView() {
  const generated = [...files.values()].filter((file) => file.generated);
  if (generated.length === 0) return null;
  let file, rows;

  const panes = ["Serial source", "Generated source"].map((label, side) => {
    const pane = new CodePane(label, (index) => {
      const { sides, isChanged } = rows[index];
      if (!sides[side]) return h("div.line.absent");
      const row = pane.line(sides[side]);
      row.classList.toggle(side ? "added" : "removed", isChanged);
      row.classList.toggle(
        "current",
        selection.current?.file === file.path && sides[0] === selection.current.line,
      );
      return row;
    });
    return pane;
  });
  panes.forEach(({ scroller }, side) => {
    scroller.addEventListener("scroll", () => (panes[1 - side].scroller.scrollTop = scroller.scrollTop));
  });
  const chooser = fileChooser(
    generated.map((it) => it.path),
    (path) => open(files.get(path)),
  );

  function open(next) {
    const after = splitLines(next.generated.text);
    [file, rows] = [next, aligned(next.lines, after, next.generated.changes)];
    panes.forEach((pane, side) => pane.show(side ? after : file.lines, file.language, rows.length));
    chooser.value = file.path;
  }

  function refresh() {
    const chosen = files.get(selection.current?.file);
    const next = chosen?.generated ? chosen : (file ?? generated[0]);
    if (next !== file) open(next);
    const row = next === chosen ? rows.findIndex((it) => it.sides[0] === selection.current.line) : -1;
    for (const pane of panes) {
      pane.reset();
      if (row >= 0) pane.reveal(row, row + 4, 0.5);
    }
  }

  const bars = [h("div.bar", chooser), h("div.bar", h("span", `Generated for --target=${page.target}`))];
  return {
    element: h(
      "div.compare",
      panes.map((pane, side) => h("div.pane", bars[side], pane.scroller)),
    ),
    refresh,
  };
}
