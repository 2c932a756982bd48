// Make elements, and the small helpers that every part of the explorer uses.

/** An element from "tag.class", its attributes and its children. Strings become text, never markup. */
function make(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const drawn = tag === "svg" || tag === "path";
  const element = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element[key] = value;
    else element.setAttribute(key, value);
  }
  element.append(...children);
  return element;
}

const range = (count) => Array.from({ length: count }, (_, index) => index);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function largestOf(values) {
  let largest = 0;
  for (let i = 0; i < values.length; i++) {
    const size = Math.abs(values[i]);
    if (size > largest && size < Infinity) largest = size;
  }
  return largest;
}

function format(value) {
  if (!Number.isFinite(value)) return "not finite";
  const ordinary = value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e5);
  return (ordinary ? String(Number(value.toPrecision(3))) : value.toExponential(1)).replace("-", "−");
}

/** Where an event fell in an element, as shares of its width and height. */
function placeIn(element, event) {
  const box = element.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height].map((v) =>
    clamp(v, 0, 0.9999),
  );
}

function menu(label, options, onchange) {
  const items = options.map(([value, text]) => make("option", { value }, text));
  return make("select", { "aria-label": label, onchange: (event) => onchange(event.target.value) }, ...items);
}
