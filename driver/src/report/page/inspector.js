// The panel that says all that is known about one loop.

import { emphasize } from "./arrows.js";
import { groupBy, report } from "./data.js";
import { duration, h, percent, prose, section, sentence, size } from "./dom.js";
import { notation } from "./layouts.js";
import { distancePicture, orderPicture } from "./pictures.js";
import { transferFigures } from "./transfers.js";
import { badge, facts, link, meter, reasonCard } from "./widgets.js";

const OUTCOMES = {
  partitioned: "Its iterations are independent, and are divided.",
  parallel: "Its iterations are independent, but this loop is not divided.",
  pipeline: "Its dependences have constant distances, so its iterations can overlap as a wavefront.",
  serial: "Its iterations keep their order.",
};

const VERBS = {
  flow: ["written", "read"],
  anti: ["read", "overwritten"],
  output: ["written", "overwritten"],
};

const ORDERS = {
  concurrent: "All ranks run their blocks at once",
  pipelined: "Each rank runs once it has what the one before it computed",
  owner: "The rank that holds the data runs all of it",
};

function dependenceCard({ kind, on, vector, source, sink }, position) {
  const access = (it) => (it ? link(it, h("code", it.text)) : h("code", on));
  const distance = parseInt(vector.slice(1));
  const later =
    { 1: "in the next iteration", NaN: "in a later iteration" }[distance] ?? `${distance} iterations later`;
  const [enter, leave] = [() => emphasize(position), () => emphasize(null)];
  return h(
    `div.dependence-card.${kind}`,
    { onmouseenter: enter, onmouseleave: leave, onfocusin: enter, onfocusout: leave },
    h(
      "div.top",
      h("span", h("b", kind), " on ", h("code", on), " ", h("span.vector", vector)),
      distancePicture(distance),
    ),
    h(
      "p",
      `What is ${VERBS[kind][0]} at `,
      access(source),
      ` is ${VERBS[kind][1]} at `,
      access(sink),
      ` ${later}.`,
    ),
  );
}

function roles(loop) {
  const names = (all) => all.map((role) => h("code.chip", role.of));
  return facts([...groupBy(loop.roles, (role) => role.is)].map(([is, all]) => [is, names(all)]));
}

function placement({ template, offset, key, order, inner }) {
  const arrays = report.templates.find((it) => it.name === template)?.arrays ?? [];
  const followed = arrays.find((it) => it.id === key);
  const levels = inner.filter((level) => level.template).length;
  return [
    h("figure", h("figcaption", ORDERS[order]), orderPicture(order)),
    facts([
      ["follows", followed && h("code", notation(followed, template))],
      ["template", `${template}${offset ? `, at offset ${offset}` : ""}`],
      ["grid", levels > 0 && `up to ${levels + 1} dimensions; the run chooses its shape`],
    ]),
  ];
}

function measured(cost) {
  const share = (seconds) => seconds / (report.profile.seconds || 1);
  return [
    meter([
      ["busy", share(cost.seconds - cost.wait)],
      ["waiting", share(cost.wait)],
    ]),
    facts([
      ["time", `${duration(cost.seconds)}, ${percent(share(cost.seconds))} of the run`],
      ["waiting", duration(cost.wait)],
      ["imbalance", percent(cost.imbalance)],
      ["runs", `${cost.calls.toLocaleString("en")}, of which ${cost.divided.toLocaleString("en")} divided`],
      ["sent", `${size(cost.bytes)} in ${cost.messages.toLocaleString("en")} messages`],
    ]),
  ];
}

export function inspect(loop) {
  if (!loop) return h("p.empty", "Choose a loop to see its verdict.");
  const whyTitle = loop.class === "parallel" ? "Why it is not divided" : "What keeps it in order";
  return [
    h("div.headline", badge(loop), h("span.place", link(loop))),
    h("h2", `${loop.noun === "loop" ? "Loop" : "Array operation"} in `, h("code", loop.procedure)),
    h("p.outcome", OUTCOMES[loop.status]),
    section("Measured", loop.cost && measured(loop.cost)),
    section(
      "Tested at run time",
      loop.conditions.map((condition) => h("p.condition", sentence(condition))),
    ),
    section(whyTitle, loop.reasons.map(reasonCard)),
    section("Dependences", loop.dependences.map(dependenceCard)),
    section("Variables", roles(loop)),
    section(
      "Threads",
      loop.threads.map((clause) => h("code.chip", clause)),
    ),
    section("Locality", loop.restructured && h("p", prose(loop.restructured))),
    section("Placement", loop.placement && placement(loop.placement)),
    section("Transfers", transferFigures(loop.transfers)),
  ];
}
