// The source view: the user's text with each loop's verdict, and the inspector beside it.

import { dependenceArrows, linesWithRoom } from "./arrows.js";
import { CodePane, LINE_HEIGHT } from "./code.js";
import { files, loopsByFile, selection } from "./data.js";
import { duration, fill, h } from "./dom.js";
import { inspect } from "./inspector.js";
import { badge, fileChooser } from "./widgets.js";

const MOST_RAILS = 7;
/** How much of a loop is brought into sight. */
const LINES_IN_SIGHT = 12;

/** For each line's number, the loops that it lies in, from the outermost. */
function nesting(file) {
  const around = [];
  for (const loop of loopsByFile.get(file.path) ?? []) {
    for (let line = loop.line; line <= loop.last_line; line++) (around[line] ??= []).push(loop);
  }
  return around;
}

function verdictNote(loop) {
  const cost = loop.cost && h("span.cost", duration(loop.cost.seconds));
  return h("span.verdict", { "data-loop": loop.id }, badge(loop), cost);
}

export class SourceView {
  file = null;
  /** The loop in the inspector. It stays when a link leads to a line that is no loop. */
  loop = null;
  /** The lines that have an empty row below them, in order. */
  roomy = [];
  pane = new CodePane("Source", (index) => this.row(index));
  chooser = fileChooser([...files.keys()], (path) => selection.set({ file: path, line: 1 }, "link"));
  inspector = h("aside", { "aria-label": "The chosen loop", tabindex: 0 }, inspect(null));
  element = h("div.source", h("div.pane", h("div.bar", this.chooser), this.pane.scroller), this.inspector);

  rowOf = (line) => line - 1 + this.roomy.filter((it) => it < line).length;

  row(index) {
    const line = index + 1 - this.roomy.filter((it) => this.rowOf(it) < index).length;
    const loops = this.around[line] ?? [];
    const element = this.rowOf(line) === index ? this.textRow(line, loops) : this.emptyRow(line, loops);
    element.classList.toggle("within", loops.includes(this.loop));
    element.addEventListener("click", ({ target }) => {
      const id = Number(target.closest("[data-loop]")?.dataset.loop);
      const chosen = loops.find((loop) => loop.id === id) ?? loops.at(-1);
      if (chosen && getSelection().isCollapsed) selection.set(chosen, "source");
    });
    return element;
  }

  textRow(line, loops) {
    const notes = loops.filter((loop) => loop.line === line).map(verdictNote);
    const element = this.pane.line(line, this.rails(loops, line), notes);
    element.classList.toggle("current", line === selection.current?.line);
    return element;
  }

  emptyRow(above, loops) {
    const rails = this.rails(loops.filter((loop) => loop.last_line > above));
    return h("div.line", h("span.gutter", h("span.line-number"), rails));
  }

  rails(loops, line) {
    const rail = (loop) => {
      const classes = [
        loop.status,
        line === loop.line && "opens",
        line === loop.last_line && "closes",
        loop === this.loop && "chosen",
      ];
      return h(`i.rail.${classes.filter(Boolean).join(".")}`, { "data-loop": loop.id });
    };
    return h("span.rails", loops.slice(0, MOST_RAILS).map(rail));
  }

  open(file) {
    Object.assign(this, { file, around: nesting(file), roomy: [] });
    const depth = this.around.reduce((most, loops) => Math.max(most, loops.length), 0);
    this.pane.scroller.style.setProperty("--rails", Math.min(depth, MOST_RAILS));
    this.pane.show(file.lines, file.language, file.lines.length);
    this.chooser.value = file.path;
  }

  /** Lays the rows out for the inspected loop, keeping a line where it is on the screen. */
  makeRoom(steadyLine) {
    const { pane } = this;
    const offset = pane.scroller.scrollTop - this.rowOf(steadyLine) * LINE_HEIGHT;
    this.roomy = this.loop ? linesWithRoom(this.loop, this.file) : [];
    pane.reset(this.file.lines.length + this.roomy.length);
    pane.scroller.scrollTop = offset + this.rowOf(steadyLine) * LINE_HEIGHT;
  }

  refresh(cause) {
    const { current, loop } = selection;
    if (loop && loop !== this.loop) {
      this.loop = loop;
      fill(this.inspector, inspect(loop)).scrollTop = 0;
    }
    const file = files.get(current?.file) ?? this.file ?? files.values().next().value;
    if (!file) return;
    if (file !== this.file) this.open(file);
    this.makeRoom(current?.line ?? 1);
    if (current && cause !== "source") {
      const last = Math.min(current.last_line ?? current.line, current.line + LINES_IN_SIGHT);
      this.pane.reveal(this.rowOf(current.line), this.rowOf(last), 0.3);
    }
    this.arrows?.remove();
    const text = this.pane.rows.querySelector(".text");
    if (!this.loop || !text) return;
    this.arrows = dependenceArrows(this.loop, file, this.rowOf, text);
    this.pane.extent.append(this.arrows);
  }
}
