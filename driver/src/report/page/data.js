// The report as pcc wrote it, with the indexes that the views need.

import { byId } from "./dom.js";

export const page = JSON.parse(byId("data").textContent);
export const report = page.report;

export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
export const placeOf = (item) => `${baseName(item.file)}:${item.line}`;

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

export const splitLines = (text) => text.replace(/\n$/, "").split(/\r?\n/);

export const files = new Map(
  page.files.map((file) => [file.path, { ...file, lines: splitLines(file.text) }]),
);

const costs = new Map((report.profile?.sites ?? []).map((site) => [placeOf(site), site]));

/** Loops and array operations, in source order. The `status` of each picks its colour. */
export const loops = [
  ...report.loops.map((loop) => ({ ...loop, noun: "loop" })),
  ...report.array_operations.map((loop) => ({ ...loop, noun: "array operation" })),
]
  .sort((a, b) => (a.file > b.file) - (a.file < b.file) || a.line - b.line || a.column - b.column)
  .map((loop, id) => ({
    ...loop,
    id,
    status: loop.partitioned && loop.class === "parallel" ? "partitioned" : loop.class,
    header: files.get(loop.file)?.lines[loop.line - 1]?.trim() ?? "",
    cost: costs.get(placeOf(loop)),
  }));

export const loopsByFile = groupBy(loops, (loop) => loop.file);

export const STATUSES = ["partitioned", "parallel", "pipeline", "serial"];

export const selection = {
  /** A loop, or else a place with a `file` and a `line`. */
  current: null,
  listeners: [],

  get loop() {
    return this.current?.status ? this.current : null;
  },

  /** `cause` says where the user chose it: `source`, `list` or `link`. */
  set(target, cause) {
    const atLine = () => loopsByFile.get(target.file)?.find((loop) => loop.line === target.line);
    this.current = target.status ? target : (atLine() ?? target);
    for (const listener of this.listeners) listener(cause);
  },
};
