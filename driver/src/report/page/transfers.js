// What moves between ranks before a loop, in words and pictures.

import { groupBy } from "./data.js";
import { h, plural } from "./dom.js";
import { transferPicture } from "./pictures.js";

const MEANINGS = {
  bcast: "one rank's part goes to all",
  allgatherv: "every block goes to every rank",
  gatherv: "every block goes to rank 0",
  alltoallv: "the blocks are cut anew",
};

/** Joins an array's two halos into one transfer, and then the arrays that move alike. */
function merged(transfers) {
  const each = [...groupBy(transfers, (it) => `${it.array} ${it.kind} ${it.dim}`).values()].map((parts) => {
    const from = (side) => parts.filter((it) => it.kind === "halo" && (it.direction ?? side) === side);
    const width = (side) => Math.max(0, ...from(side).map((it) => it.width ?? 1));
    const isKnown = parts.every((it) => it.width !== null);
    return { ...parts[0], left: width("left"), right: width("right"), isKnown };
  });
  const alike = groupBy(each, (it) => [it.kind, it.dim, it.left, it.right, it.isKnown].join());
  return [...alike.values()].map((all) => ({ ...all[0], arrays: all.map((it) => it.array) }));
}

function meaning({ kind, left, right, isKnown }) {
  if (kind !== "halo") return MEANINGS[kind] ?? "";
  const planes = (width) => (isKnown ? plural(width, "plane") : "planes");
  if (left === right) return `${planes(left)} from each neighbour`;
  const sides = [left > 0 && `${planes(left)} from the left`, right > 0 && `${planes(right)} from the right`];
  return sides.filter(Boolean).join(", ");
}

export function transferFigures(transfers) {
  const figure = (transfer) => {
    const names = transfer.arrays.map((name, at) => [at > 0 && ", ", h("code", name)]);
    const where = transfer.dim ? ` (dimension ${transfer.dim})` : "";
    const words = h("figcaption", h("b", transfer.kind), " of ", names, `${where}: ${meaning(transfer)}`);
    return h("figure", words, transferPicture(transfer));
  };
  return merged(transfers).map(figure);
}
