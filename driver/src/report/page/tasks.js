// The tasks view: each graph of macro tasks, and its predicted schedule.

import { placeOf, report, selection } from "./data.js";
import { arrow, drawing, duration, h, plural, section, size, svg } from "./dom.js";
import { facts, link, reasonCard, some } from "./widgets.js";

const NODE = { width: 150, height: 44, across: 20, down: 46 };
const CHART = { left: 56, width: 640, lane: 26 };

const seconds = (nanoseconds) => duration(nanoseconds / 1e9);
const titleOf = (task) => `T${task.number} ${task.callee ?? task.kind}`;
const clipped = (text, letters) => (text.length > letters ? `${text.slice(0, letters - 1)}…` : text);

/** A task's shape in either picture: it leads to the source, and has the same colour in both. */
function taskShape(task, position, ...children) {
  const go = () => selection.set({ file: task.file, line: task.line }, "link");
  const onkeydown = (event) => event.key === "Enter" && go();
  const words = `${titleOf(task)}, ${placeOf(task)}, ${seconds(task.time)} (${task.timing})`;
  return svg(
    `g.task.rank${position % 6}`,
    { tabindex: 0, role: "link", onclick: go, onkeydown },
    svg("title", words),
    children,
  );
}

/** Each task lies one layer below the last one that it follows. Tasks come in source order. */
function layered(tasks) {
  const [depths, layers] = [new Map(), []];
  for (const task of tasks) {
    const depth = Math.max(0, ...task.edges.map((edge) => (depths.get(edge.from) ?? -1) + 1));
    depths.set(task.number, depth);
    (layers[depth] ??= []).push(task);
  }
  return layers;
}

function graphPicture(tasks) {
  const layers = layered(tasks);
  const [stride, drop] = [NODE.width + NODE.across, NODE.height + NODE.down];
  const width = Math.max(...layers.map((layer) => layer.length)) * stride + 80;
  const middles = new Map();
  layers.forEach((layer, depth) => {
    const left = (width - (layer.length - 1) * stride) / 2;
    layer.forEach((task, at) => middles.set(task.number, [left + at * stride, depth * drop + 2]));
  });
  const edge = (task, { from, kind, data, bytes }, at) => {
    const [[x0, top], [middle, y1]] = [middles.get(from), middles.get(task.number)];
    const [y0, x1] = [top + NODE.height, middle + ((at + 0.5) / task.edges.length - 0.5) * NODE.width * 0.6];
    // An edge that skips a layer swings out, so as not to hide behind the tasks there.
    const swing = y1 - top > drop ? (x0 + x1 >= width ? 1 : -1) * NODE.width * 0.75 : 0;
    const bend = Math.min((y1 - y0) / 2, 50);
    const shape = arrow(`.${kind}`, [
      [x0, y0],
      [x0 + swing, y0 + bend],
      [x1 + swing, y1 - bend],
      [x1, y1 - 1],
    ]);
    shape.append(svg("title", `${data.join(", ")}${bytes ? `: ${size(bytes)}` : ""}`));
    return shape;
  };
  const node = (task, position) => {
    const [x, y] = middles.get(task.number);
    return taskShape(
      task,
      position,
      svg("rect", { x: x - NODE.width / 2, y, width: NODE.width, height: NODE.height, rx: 8 }),
      svg("text.name", { x, y: y + 19 }, clipped(titleOf(task), 19)),
      svg("text.caption", { x, y: y + 35 }, `line ${task.line} · ${seconds(task.time)}`),
    );
  };
  const known = (task) => task.edges.filter((it) => middles.has(it.from));
  const edges = tasks.map((task) => known(task).map((it, at) => edge(task, it, at)));
  return drawing(width, layers.length * drop - NODE.down + 4, "The task graph", edges, tasks.map(node));
}

function schedulePicture({ ranks, time }, tasks) {
  const { left, width, lane } = CHART;
  const end = Math.max(1, time, ...tasks.map((task) => task.slot?.finish ?? 0));
  const x = (moment) => left + (moment / end) * width;
  const lanes = Array.from({ length: ranks }, (_, rank) => [
    svg("text.legend", { x: 0, y: rank * lane + 16 }, `rank ${rank}`),
    svg("rect.cell", { x: left, y: rank * lane, width, height: lane - 3, rx: 4 }),
  ]);
  const bar = (task, position) => {
    if (!task.slot) return null;
    const { first_rank: first, ranks: count, start, finish } = task.slot;
    const box = {
      x: x(start),
      y: first * lane,
      width: Math.max(2, x(finish) - x(start) - 2),
      height: count * lane - 3,
    };
    const letters = Math.floor(box.width / 8);
    const label = letters > titleOf(task).length ? titleOf(task) : letters > 2 && `T${task.number}`;
    const middle = { x: box.x + box.width / 2, y: box.y + box.height / 2 + 4 };
    return taskShape(task, position, svg("rect", { ...box, rx: 4 }), svg("text.name", middle, label));
  };
  const tick = (share) =>
    svg("text.caption", { x: x(share * end), y: ranks * lane + 13 }, seconds(share * end));
  return drawing(
    left + width + 30,
    ranks * lane + 18,
    "The schedule",
    lanes,
    tasks.map(bar),
    [0, 0.25, 0.5, 0.75, 1].map(tick),
  );
}

function graphCard(graph) {
  const { schedule, tasks } = graph;
  const key = "A solid arrow carries data; a dashed one only keeps two tasks in order.";
  return h(
    "article.card",
    h(
      "h2",
      `${plural(tasks.length, "task")} in `,
      h("code", graph.procedure),
      " ",
      h("span.place", link(graph)),
    ),
    h("figure.wide", h("figcaption", key), graphPicture(tasks)),
    schedule &&
      section(
        `Predicted on ${plural(schedule.ranks, "rank")}`,
        h("figure.wide", schedulePicture(schedule, tasks)),
        facts([
          ["as tasks", seconds(schedule.time)],
          ["one after another", seconds(schedule.time_in_step)],
        ]),
      ),
    section(
      "Tasks that run in step on all ranks",
      tasks.map((task) => task.pinned && reasonCard(task.pinned)),
    ),
  );
}

export function tasksView() {
  const { task_graphs: graphs, task_refusals: refusals } = report;
  if (graphs.length + refusals.length === 0) return null;
  const element = h("div.sheet", { tabindex: 0 });
  const inOrder = some(refusals, 20, reasonCard);
  const body = () =>
    h("div.stack", some(graphs, 10, graphCard), section("Long statements that stay in order", inOrder));
  return { element, refresh: () => element.firstChild ?? element.append(body()) };
}
