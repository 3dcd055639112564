// A scrolling pane of source lines.

import { h } from "./dom.js";
import { expandTabs, highlighter } from "./highlight.js";
import { VirtualRows } from "./virtual.js";

export const LINE_HEIGHT = 22;

export class CodePane extends VirtualRows {
  constructor(label, render) {
    super(h("div.code", { tabindex: 0, role: "region", "aria-label": label }), LINE_HEIGHT, render);
    this.scroller.style.setProperty("--line", `${LINE_HEIGHT}px`);
  }

  show(lines, language, rowCount) {
    this.highlight = highlighter(lines, language);
    const longest = lines.reduce((most, line) => Math.max(most, expandTabs(line).length), 0);
    this.extent.style.minWidth = `${longest + 12}ch`;
    this.scroller.scrollTo(0, 0);
    this.reset(rowCount);
  }

  /** The row of a line, which is counted from 1. `margin` goes before its text, and `notes` after. */
  line(number, margin, notes) {
    const gutter = h("span.gutter", h("span.line-number", String(number)), margin);
    return h("div.line", { "data-line": number }, gutter, h("span.text", this.highlight(number - 1)), notes);
  }
}
