// Joins the views: their tabs, the keys, the theme, and the address that remembers the chosen line.

import { compareView } from "./compare.js";
import { files, page, report, selection } from "./data.js";
import { byId, fill, h, sentence } from "./dom.js";
import { layoutsView } from "./layouts.js";
import { LoopList } from "./list.js";
import { profileView } from "./profile.js";
import { SourceView } from "./source.js";
import { tasksView } from "./tasks.js";
import { link } from "./widgets.js";

// A view is an `element` and a function to `refresh` it, or `null` if it has nothing to show.
const views = Object.entries({
  Source: new SourceView(),
  Generated: compareView(),
  Data: layoutsView(),
  Tasks: tasksView(),
  Profile: profileView(),
})
  .filter(([, view]) => view)
  .map(([name, view], position) => Object.assign(view, { name, tab: tabButton(name, position) }));

let active = 0;
const list = new LoopList();

function tabButton(name, position) {
  const onkeydown = ({ key }) => {
    const step = { ArrowRight: 1, ArrowLeft: views.length - 1 }[key];
    if (!step) return;
    activate((position + step) % views.length);
    views[active].tab.focus();
  };
  return h("button", { type: "button", role: "tab", onclick: () => activate(position), onkeydown }, name);
}

function activate(position, cause) {
  active = position;
  views.forEach(({ tab, element }, at) => {
    tab.setAttribute("aria-selected", at === position);
    tab.tabIndex = at === position ? 0 : -1;
    element.hidden = at !== position;
  });
  views[position].refresh(cause);
}

function toggleTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

function onShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, dialog")) return;
  const action = {
    j: () => list.step(1),
    k: () => list.step(-1),
    s: () => list.nextSerial(),
    t: toggleTheme,
    "/": () => byId("search").focus(),
    "?": () => byId("help").showModal(),
  }[event.key];
  if (action) action();
  else if (views[event.key - 1]) activate(event.key - 1);
  else return;
  event.preventDefault();
}

/** The place that the address names, as in `report.html#at=heat.f90:12`. */
function placeInAddress() {
  const [, file, line] = /^(.*):(\d+)$/s.exec(new URLSearchParams(location.hash.slice(1)).get("at")) ?? [];
  return files.has(file) ? { file, line: Number(line) } : null;
}

function onSelection(cause) {
  activate(views[active].name === "Generated" && cause === "list" ? active : 0, cause);
  const { file, line } = selection.current;
  history.replaceState(null, "", `#at=${encodeURIComponent(file)}:${line}`);
}

function start() {
  document.title = `${page.title} · pcc report`;
  fill(byId("program"), page.title, h("span.target", page.target));
  if (report.alone) {
    const { message, remedy, file } = report.alone;
    const words = [sentence(message), " ", file && link(report.alone), " ", sentence(remedy)];
    fill(byId("alone"), h("b", "The program is not parallelized. "), words).hidden = false;
  }
  for (const { name, element } of views) {
    element.setAttribute("role", "tabpanel");
    element.setAttribute("aria-label", name);
  }
  fill(
    byId("tabs"),
    views.map((view) => view.tab),
  );
  fill(
    document.querySelector("main"),
    views.map((view) => view.element),
  );
  byId("theme").addEventListener("click", toggleTheme);
  byId("keys").addEventListener("click", () => byId("help").showModal());
  addEventListener("keydown", onShortcut);
  addEventListener("hashchange", () => placeInAddress() && selection.set(placeInAddress(), "link"));
  selection.listeners.push(onSelection);

  const first = placeInAddress() ?? list.shown[0];
  if (first) selection.set(first, "link");
  else activate(0);
}

start();
