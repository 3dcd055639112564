// The profile view: where a run's time and bytes went, with the costliest places first.

import { report } from "./data.js";
import { duration, h, percent, plural, size } from "./dom.js";
import { link, meter } from "./widgets.js";

const HEADINGS = ["Place", "Share of the run", "Time", "Waiting", "Imbalance", "Runs", "Messages", "Bytes"];

export function profileView() {
  if (!report.profile) return null;
  const { seconds, ranks, sites } = report.profile;
  const share = (part) => part / (seconds || 1);
  const total = (field) => sites.reduce((sum, site) => sum + site[field], 0);
  const figure = (value, name) => h("div.figure", h("b", value), name);
  const row = (site) => {
    const bar = meter([
      ["busy", share(site.seconds - site.wait)],
      ["waiting", share(site.wait)],
    ]);
    const counts = [site.calls, site.messages].map((count) => count.toLocaleString("en"));
    const values = [
      duration(site.seconds),
      duration(site.wait),
      percent(site.imbalance),
      ...counts,
      size(site.bytes),
    ];
    const warning =
      site.gathers_repeatedly && h("span.badge.serial", "gathers a whole array again and again");
    const place = h("th", { scope: "row" }, link(site), " ", warning);
    return h(
      "tr",
      place,
      h("td.share", h("div", bar, percent(share(site.seconds)))),
      values.map((it) => h("td", it)),
    );
  };
  const element = h("div.sheet", { tabindex: 0 });
  const body = () =>
    h(
      "div.stack",
      h(
        "div.figures",
        figure(duration(seconds), `on ${plural(ranks, "rank")}`),
        figure(percent(share(total("wait"))), "of it waiting"),
        figure(total("messages").toLocaleString("en"), "messages"),
        figure(size(total("bytes")), "sent"),
      ),
      h(
        "table",
        h(
          "thead",
          h(
            "tr",
            HEADINGS.map((name) => h("th", { scope: "col" }, name)),
          ),
        ),
        h("tbody", sites.map(row)),
      ),
    );
  return { element, refresh: () => element.firstChild ?? element.append(body()) };
}
