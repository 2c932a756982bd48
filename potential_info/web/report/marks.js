// What every chart is made of: elements, numbers in words, axes, and reading a value by pointing at it.

const SVG_TAGS = new Set(["svg", "g", "path", "line", "circle", "rect", "text"]);

/** An element. Strings among its children become text, never markup. */
function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value != null && value !== false) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

const written = (number, options) => number.toLocaleString("en", options).replace("-", "−");

/** As `markup.readable` rounds. */
function readable(number) {
  const size = Math.abs(number);
  if (size >= 100 && size < 1e12) return written(number, { maximumFractionDigits: 0 });
  if (size < 1e-4 || size >= 1e12) return String(Number(number.toPrecision(3))).replace("-", "−");
  const digits = Math.max(3, 2 - Math.floor(Math.log10(size)));
  return written(number, { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** A contribution, as a change or a multiplier. */
const change = (model, size) => (model.link === "log" ? `×${readable(Math.exp(size))}` : `${size > 0 ? "+" : ""}${readable(size)}`);
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

function chance(share) {
  if (share < 1e-5 || share > 0.999) return share < 0.5 ? "<0.001%" : ">99.9%";
  return `${share < 0.01 ? (100 * share).toPrecision(2) : (100 * share).toFixed(1)}%`;
}

const stamp = (days) => new Date(Math.round((days * DAY) / 1000) * 1000).toISOString().slice(0, 19);

/** A knot, a level or a gap. */
function spelled(model, column, value) {
  if (value === null) return column.kind === "levels" ? model.other : model.missing;
  if (column.kind === "levels") return value;
  if (column.kind === "dates") return stamp(clockOf(value, column.zone)).slice(0, column.timed ? 16 : 10).replace("T", " ");
  const digits = Math.abs(value) >= 1e4 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 5 };
  return written(value, { ...digits, useGrouping: "min2" });
}

// Axes

const WIDTH = 360, HEIGHT = 220, MARGIN = { left: 50, right: 16, top: 8, bottom: 24 };
const GAP_WIDTH = 56; // beside a curve, for the point of missing values

function roundTicks(low, high, least = 0) {
  const rough = (high - low) / 5 || 1, power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(least, power * [1, 2, 5, 10].find((factor) => factor * power >= rough));
  const first = Math.ceil(low / step);
  return range(Math.floor(high / step + 1e-9) - first + 1).map((i) => (first + i) * step + 0);
}

function tickLabel(number, ticks) {
  const step = ticks[1] - ticks[0], compact = step >= 1000 && Math.abs(number) >= 1000 && Math.abs(number) < 1000 * step;
  if (number && Math.abs(number) < 1e-4) return readable(number);
  return written(number, { notation: compact ? "compact" : "standard", maximumSignificantDigits: 10, useGrouping: "min2" });
}

const labelled = (ticks) => ticks.map((tick) => [tick, tickLabel(tick, ticks)]);
const shareTicks = (high) => roundTicks(0, high).map((tick) => [tick, `${Number((100 * tick).toPrecision(3))}%`]);

function valueTicks(model, column, low, high) {
  if (column.kind === "dates") return [0.1, 0.5, 0.9].map((f) => low + f * (high - low)).map((x) => [x, spelled(model, column, x).slice(high - low < 3 ? 5 : 0, high - low < 3 ? 16 : 10)]);
  return labelled(roundTicks(low, high, column.points.every(Number.isInteger) ? 1 : 0));
}

function sizeTicks(model, low, high) {
  if (model.link !== "log") return labelled(roundTicks(low, high));
  const digits = high - low < 0.5 ? 4 : 2, factors = roundTicks(low, high).map((log) => Number(Math.exp(log).toPrecision(digits)));
  return factors.map((factor) => [Math.log(factor), `×${factor}`]).filter(([log]) => log >= low && log <= high);
}

/** An empty chart, with its scales. Each axis is `{low, high, ticks}`. */
function frame(across, up, spare = 0) {
  const left = MARGIN.left, right = WIDTH - MARGIN.right - spare, bottom = HEIGHT - MARGIN.bottom;
  const scale = ({ low, high }, from, to) => (value) => from + ((to - from) * (clip(value, low, high) - low)) / (high - low || 1);
  const x = scale(across, left, right), y = scale(up, bottom, MARGIN.top);
  const svg = make("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}` },
    up.ticks.flatMap(([value, label]) => [
      make("line", { class: value ? "rule" : "zero", x1: left, x2: right + spare, y1: y(value), y2: y(value) }),
      make("text", { x: left - 5, y: y(value) + 4, "text-anchor": "end" }, label),
    ]),
    across.ticks.flatMap(([value, label]) => [
      make("line", { class: "zero", x1: x(value), x2: x(value), y1: bottom, y2: bottom + 4 }),
      make("text", { x: x(value), y: bottom + 17, "text-anchor": "middle" }, label),
    ]),
    make("line", { class: "rule", x1: left, x2: right, y1: bottom, y2: bottom }));
  return { svg, x, y, right, bottom };
}

const through = (points) => `M${points.map((point) => point.map((each) => each.toFixed(1))).join("L")}`;
const legend = (entries) => make("p", { class: "legend" }, entries.map(([name, i]) => make("span", { class: `series-${i}` }, make("bdi", {}, name))));

// Pointing

/** `plot`, and a line that reads out the mark under the pointer, the finger or the arrow keys. A mark is `{node, text}`. */
function pointable(plot, marks, { name, columns = 1, byX = false }) {
  const readout = make("output", { class: "readout", "aria-live": "polite" });
  const holder = make("div", { class: "plot", tabindex: 0, role: "group", "aria-label": `${name}. The arrow keys read its values.` }, plot);
  let current = -1;
  const show = (index) => {
    marks[current]?.node.classList.remove("on");
    current = clip(index, 0, marks.length - 1);
    marks[current]?.node.classList.add("on");
    readout.textContent = marks[current]?.text ?? "";
  };
  const point = ({ clientX, clientY }) => {
    const distances = marks.map(({ node }) => {
      const box = node.getBoundingClientRect();
      const outside = (at, low, high) => at - clip(at, low, high);
      if (byX) return Math.abs(clientX - (box.left + box.right) / 2);
      return Math.hypot(outside(clientX, box.left, box.right), outside(clientY, box.top, box.bottom));
    });
    show(distances.indexOf(Math.min(...distances)));
  };
  holder.addEventListener("pointermove", point);
  holder.addEventListener("pointerdown", point);
  holder.addEventListener("focus", () => current < 0 && show(0));
  holder.addEventListener("keydown", (event) => {
    const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -marks.length, End: marks.length };
    if (!(event.key in moves) || event.altKey || event.metaKey) return;
    event.preventDefault();
    show(current + moves[event.key]);
  });
  return [holder, readout];
}

/** Signed bars on one scale. Each is `{label, note, size, low, high, text}`, and gets its `node`. */
function bars(model, rows) {
  const ends = rows.flatMap(({ size, low, high }) => [0, size, low ?? 0, high ?? 0]), least = Math.min(...ends);
  const at = (value) => (100 * (value - least)) / (Math.max(...ends) - least || 1);
  const span = (kind, a, b) => make("i", { class: kind, style: `left: ${at(Math.min(a, b))}%; width: ${Math.abs(at(a) - at(b))}%` });
  for (const row of rows) {
    const track = [span("origin", 0, 0), span(row.size < 0 ? "down" : "up", 0, row.size), row.low !== undefined && span("whisker", row.low, row.high)];
    row.node = make("div", { class: "bar", "data-size": row.size },
      make("span", {}, make("bdi", {}, row.label), row.note && make("small", {}, ` ${row.note}`)),
      make("span", { class: "track" }, track),
      make("span", { class: "number" }, change(model, row.size)));
  }
  return make("div", { class: "bars" }, rows.map((row) => row.node));
}
