// Pictures of where data lies and how it moves. They show four ranks, whatever the run has.

import { arrow, drawing, svg } from "./dom.js";

const RANKS = [0, 1, 2, 3];
const COLUMNS = 16;
const BLOCK = COLUMNS / RANKS.length;

const range = (count) => Array.from({ length: count }, (_, at) => at);
const caption = (x, y, text) => svg("text.caption", { x, y }, text);

/** An array, in which `look(column, row)` gives the classes of each cell. */
function cells(left, top, rows, side, look) {
  const gap = side > 8 ? 2 : 0.7;
  const cell = (column, row) => {
    const box = { x: left + column * side, y: top + row * side, width: side - gap, height: side - gap };
    return svg(`rect.cell${look(column, row)}`, { ...box, rx: side / 8 });
  };
  return range(rows).map((row) => range(COLUMNS).map((column) => cell(column, row)));
}

/** The rank that holds a cell, where `cut` may have `cyclic` and `grid`. */
function holder(cut, column, row, rows) {
  const [across, down] = cut.grid ? [2, Math.floor((2 * row) / rows)] : [RANKS.length, 0];
  const run = cut.cyclic === null ? COLUMNS / across : Math.min(cut.cyclic || 1, 2);
  return (Math.floor(column / run) % across) + across * down;
}

/** One array, coloured by the ranks that hold it. */
export function layoutPicture(cut, rows) {
  const side = 18;
  const key = (rank) => [
    svg(`rect.cell.rank${rank}`, { x: 72 * rank, y: rows * side + 9, width: 10, height: 10, rx: 2 }),
    svg("text.legend", { x: 72 * rank + 15, y: rows * side + 18 }, `rank ${rank}`),
  ];
  const look = (column, row) => `.rank${holder(cut, column, row, rows)}`;
  const label = `An array, ${cut.cyclic === null ? "in blocks" : "dealt out in turn"}${cut.grid ? ", on a grid" : ""}`;
  return drawing(COLUMNS * side, rows * side + 22, label, cells(0, 0, rows, side, look), RANKS.map(key));
}

/** Whether a rank gets a cell that another holds, for each kind of transfer. */
const RECEIVES = {
  halo: ({ left, right }, rank, column) =>
    column >= rank * BLOCK - Math.min(left, BLOCK) && column < (rank + 1) * BLOCK + Math.min(right, BLOCK),
  bcast: (_, rank, column) => column === BLOCK + 1,
  allgatherv: () => true,
  gatherv: (_, rank) => rank === 0,
  alltoallv: (_, rank, column, row) => Math.floor(row / 2) === rank,
};

/** Each rank's view of an array: its own block, and in the senders' colours what it receives. */
export function transferPicture(transfer) {
  const [side, rows, stride] = [5, 8, 88];
  const receives = RECEIVES[transfer.kind];
  const view = (rank) => {
    const look = (column, row) => {
      const owner = Math.floor(column / BLOCK);
      if (owner === rank) return `.rank${rank}.own`;
      return receives(transfer, rank, column, row) ? `.rank${owner}` : "";
    };
    return [cells(rank * stride, 0, rows, side, look), caption(rank * stride + 40, 53, `rank ${rank}`)];
  };
  return (
    receives && drawing(4 * stride - 8, 57, `What each rank receives in a ${transfer.kind}`, RANKS.map(view))
  );
}

/** When each rank works on a loop. */
export function orderPicture(order) {
  const [left, width] = [48, 296];
  const spans = {
    concurrent: () => [[0, 1]],
    pipelined: (rank) => range(6).map((tile) => [(rank + tile) / 9, 1 / 9]),
    owner: (rank) => (rank === 1 ? [[0, 1]] : []),
  };
  const lane = (rank) => {
    const bar = (classes, [start, length]) =>
      svg(`rect.cell${classes}`, {
        x: left + start * width,
        y: 13 * rank,
        width: length * width - 2,
        height: 10,
        rx: 2,
      });
    const label = svg("text.legend", { x: 0, y: 13 * rank + 9 }, `rank ${rank}`);
    return [label, bar("", [0, 1]), spans[order](rank).map((span) => bar(`.rank${rank}`, span))];
  };
  return (
    spans[order] &&
    drawing(
      left + width,
      64,
      `Ranks over time: ${order}`,
      RANKS.map(lane),
      caption(left + width / 2, 62, "time →"),
    )
  );
}

/** A row of iterations, with the arrows of a dependence at this distance, or at a varying one. */
export function distancePicture(distance) {
  const [count, stride, y] = [7, 15, 22];
  const x = (iteration) => 5 + iteration * stride;
  const pairs =
    distance >= 1 && distance < count
      ? range(count - distance).map((from) => [from, from + distance])
      : [
          [0, 2],
          [1, 5],
          [3, 6],
        ];
  const arc = ([from, to]) => {
    const peak = y - 12 - 3 * (to - from);
    return arrow("", [
      [x(from) + 1, y - 4],
      [x(from) + 2, peak],
      [x(to) - 4, peak],
      [x(to) - 1, y - 5],
    ]);
  };
  const dots = range(count).map((iteration) => svg("circle.iteration", { cx: x(iteration), cy: y, r: 2.6 }));
  return drawing(x(count - 1) + 5, 26, "Iterations, and those that they wait for", pairs.map(arc), dots);
}
