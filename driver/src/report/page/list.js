// The list of loops, with its summary and filters.

import { STATUSES, groupBy, loops, placeOf, report, selection } from "./data.js";
import { byId, duration, fill, h, plural } from "./dom.js";
import { VirtualRows } from "./virtual.js";
import { meter, verdictOf } from "./widgets.js";

const ROW_HEIGHT = 48;

const timeOf = (loop) => loop.cost?.seconds ?? -1;

function searchText(loop) {
  const reasons = loop.reasons.map((reason) => `${reason.code} ${reason.variable ?? ""}`);
  return `${loop.file}:${loop.line} ${loop.procedure} ${loop.header} ${reasons.join(" ")}`.toLowerCase();
}

export class LoopList {
  shown = [];
  /** The statuses to show; all of them if it is empty. */
  only = new Set();
  box = byId("loops");
  rows = new VirtualRows(this.box, ROW_HEIGHT, (index) => this.row(index));

  constructor() {
    this.summarize();
    byId("order").hidden = !report.profile;
    byId("order").addEventListener("change", () => this.filter());
    byId("search").addEventListener("input", () => this.filter());
    byId("search").addEventListener("keydown", ({ key }) => {
      if (key !== "Enter" && key !== "ArrowDown") return;
      this.box.focus();
      this.choose(0);
    });
    this.box.addEventListener("keydown", (event) => this.onKey(event));
    selection.listeners.push(() => this.follow());
    this.filter();
  }

  summarize() {
    const groups = groupBy(loops, (loop) => loop.status);
    const present = STATUSES.filter((status) => groups.has(status));
    const operations = report.array_operations.length;
    fill(
      byId("summary"),
      h(
        "p",
        h("b", plural(report.loops.length, "loop")),
        operations > 0 && ` and ${plural(operations, "array operation")}`,
      ),
      meter(present.map((status) => [status, groups.get(status).length / loops.length])),
    );
    const toggle = (status) => {
      const onclick = ({ currentTarget }) => {
        if (!this.only.delete(status)) this.only.add(status);
        currentTarget.setAttribute("aria-pressed", this.only.has(status));
        this.filter();
      };
      const count = h("b", groups.get(status).length.toLocaleString("en"));
      return h(
        `button.${status}`,
        { type: "button", "aria-pressed": false, onclick },
        h("i.dot"),
        count,
        status,
      );
    };
    fill(byId("filters"), present.map(toggle));
  }

  filter() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (loop) => words.every((word) => (loop.searchText ??= searchText(loop)).includes(word));
    this.shown = loops.filter(
      (loop) => (this.only.size === 0 || this.only.has(loop.status)) && matches(loop),
    );
    if (byId("order").value === "cost") this.shown.sort((a, b) => timeOf(b) - timeOf(a));
    this.box.classList.toggle("none", this.shown.length === 0);
    this.box.scrollTop = 0;
    this.rows.reset(this.shown.length);
  }

  row(index) {
    const loop = this.shown[index];
    const attributes = {
      id: `loop-${loop.id}`,
      role: "option",
      style: `height: ${ROW_HEIGHT}px`,
      "aria-selected": loop === selection.loop,
      "aria-posinset": index + 1,
      "aria-setsize": this.shown.length,
      onclick: () => this.choose(index),
    };
    const aside = loop.cost ? h("span.cost", duration(loop.cost.seconds)) : h("span.where", loop.procedure);
    return h(
      `div.entry.${loop.status}`,
      attributes,
      h("i.dot", { role: "img", "aria-label": verdictOf(loop) }),
      h("code", loop.header.slice(0, 80) || loop.noun),
      h("span.where", placeOf(loop)),
      aside,
    );
  }

  get position() {
    return this.shown.indexOf(selection.loop);
  }

  choose(index) {
    const loop = this.shown[Math.max(0, Math.min(index, this.shown.length - 1))];
    if (loop) selection.set(loop, "list");
  }

  step(count) {
    this.choose(this.position + count);
  }

  nextSerial() {
    const from = this.position + 1;
    const loop = [...this.shown.slice(from), ...this.shown].find((it) => it.class === "serial");
    if (loop) selection.set(loop, "list");
  }

  onKey(event) {
    const page = Math.floor(this.box.clientHeight / ROW_HEIGHT);
    const steps = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    };
    if (!(event.key in steps)) return;
    event.preventDefault();
    this.step(steps[event.key]);
  }

  follow() {
    const { position } = this;
    this.rows.reset();
    if (position < 0) return this.box.removeAttribute("aria-activedescendant");
    this.rows.reveal(position, position, 0.5);
    this.box.setAttribute("aria-activedescendant", `loop-${selection.loop.id}`);
  }
}
