// Makes elements. Strings only ever become text nodes, so nothing in a user's program can turn into markup.

const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);

/** Sets an element's children. Arrays are flattened, and `null`, `false` and the like are left out. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

function build(element, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length > 0) element.setAttribute("class", classes.join(" "));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return fill(element, rest);
}

/** `h("a.link", { href }, "text")`. The attributes are optional. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, rest);
}

/** The same for SVG. */
export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS(SVG, tag), classes, rest);
}

/** A drawing that shrinks to fit, with words for those who cannot see it. */
export function drawing(width, height, label, ...children) {
  const attributes = { viewBox: `0 0 ${width} ${height}`, width, role: "figure", "aria-label": label };
  return svg("svg.drawing", attributes, children);
}

/** An arrow along a cubic curve, given as four points. */
export function arrow(classes, [start, leaving, arriving, end]) {
  const angle = (Math.atan2(end[1] - arriving[1], end[0] - arriving[0]) * 180) / Math.PI;
  return svg(
    `g.arrow${classes}`,
    svg("path.shaft", { d: `M${start} C${leaving} ${arriving} ${end}` }),
    svg("path.head", { d: "M1,0 L-6,3.2 L-6,-3.2 Z", transform: `translate(${end}) rotate(${angle})` }),
  );
}

/** One of pcc's sentences, in which backquotes mark code. */
export function prose(text) {
  return text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));
}

export function sentence(text) {
  return prose(`${text.charAt(0).toUpperCase()}${text.slice(1)}.`);
}

/** A titled part of a panel, or nothing if it would be empty. */
export function section(title, ...children) {
  return children.flat(Infinity).some(Boolean) && h("section", h("h3", title), children);
}

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function scaled(value, units) {
  let unit = 0;
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  return `${Number(value.toPrecision(3))}\u00a0${units[unit]}`;
}

export const duration = (seconds) => (seconds ? scaled(seconds * 1e9, ["ns", "µs", "ms", "s"]) : "0");
export const size = (bytes) => scaled(bytes, ["B", "kB", "MB", "GB", "TB"]);
export const percent = (share) => `${Math.round(share * 100)}%`;
