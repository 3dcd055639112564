// A list of rows of one height, of which only those in sight exist. That keeps 100,000 lines quick.

import { h } from "./dom.js";

const SPARE_ROWS = 12;

export class VirtualRows {
  count = 0;
  /** The rows that exist are `first..end`. */
  first = 0;
  end = 0;
  rows = h("div.rows");
  extent = h("div.extent", this.rows);

  constructor(scroller, rowHeight, render) {
    Object.assign(this, { scroller, rowHeight, render });
    scroller.append(this.extent);
    scroller.addEventListener("scroll", () => this.update());
    new ResizeObserver(() => this.update()).observe(scroller);
  }

  reset(count = this.count) {
    this.count = count;
    this.extent.style.height = `${count * this.rowHeight}px`;
    this.rows.replaceChildren();
    this.end = this.first;
    this.update();
  }

  /** Rows that stay in sight are kept, and with them the user's selection of text. */
  update() {
    const { scrollTop, clientHeight } = this.scroller;
    const end = Math.min(this.count, Math.ceil((scrollTop + clientHeight) / this.rowHeight) + SPARE_ROWS);
    const first = Math.min(end, Math.max(0, Math.floor(scrollTop / this.rowHeight) - SPARE_ROWS));
    if (first >= this.end || end <= this.first) {
      this.rows.replaceChildren();
      this.first = this.end = first;
    }
    for (; this.first < first; this.first++) this.rows.firstChild.remove();
    for (; this.end > end; this.end--) this.rows.lastChild.remove();
    while (this.first > first) this.rows.prepend(this.render(--this.first));
    while (this.end < end) this.rows.append(this.render(this.end++));
    this.rows.style.top = `${first * this.rowHeight}px`;
  }

  /** Scrolls, if need be, so that the rows are in sight with a share of the height above them. */
  reveal(first, last, share) {
    const { scrollTop, clientHeight } = this.scroller;
    const [top, bottom] = [first * this.rowHeight, (last + 1) * this.rowHeight];
    if (top < scrollTop || bottom > scrollTop + clientHeight) {
      this.scroller.scrollTop = top - share * Math.max(0, clientHeight - (bottom - top));
    }
    this.update();
  }
}
