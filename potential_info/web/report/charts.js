// The figures: a column's curve or levels, a pair, and the two on decisions. Each returns the elements of one figure.

const FEW_POINTS = 2; // a column with no more knots is drawn as levels
const ALL_LEVELS = 16, LEADING_LEVELS = 12; // up to the first number all are drawn, and beyond it the second
const MOST_LINES = 7, MOST_WRITTEN = 4; // in a pair: lines, and the columns of a grid whose cells hold their numbers
const TAIL_SHARE = 0.1, LONG_TAIL = 5; // as in `plots.explanations.view_of`

const note = (...words) => make("p", { class: "note" }, words);
const continuous = (axis) => axis.kind !== "levels" && axis.points.length > FEW_POINTS;

function quantile({ points, shares }, share) {
  let left = share * sum(shares.slice(0, points.length));
  return points.find((_, i) => (left -= shares[i]) <= 0) ?? points.at(-1);
}

/** The ends of a column's axis, with a long thin tail cut short so that it does not squeeze the rest. */
function viewOf(column) {
  const [first, last] = [column.points[0], column.points.at(-1)];
  const low = quantile(column, TAIL_SHARE), high = quantile(column, 1 - TAIL_SHARE), bulk = high - low;
  if (column.points.length < 5 || !bulk || last - first < LONG_TAIL * bulk) return [first, last];
  return [Math.max(first, low - bulk), Math.min(last, high + bulk)];
}

/** A frame for sizes along a column, the values at which to draw them, and a caption for the axes. */
function along(model, column, side, sizesAt, gaps) {
  const [low, high] = viewOf(column), stops = [low, ...column.points.filter((x) => x > low && x < high), high];
  const sizes = [0, ...[...stops, ...(gaps ? [null] : [])].flatMap(sizesAt)];
  const least = Math.min(...sizes), most = Math.max(...sizes), pad = 0.06 * (most - least || model.step);
  const up = { low: least - 3 * pad, high: most + pad, ticks: sizeTicks(model, least - pad, most + pad) };
  const chart = frame({ low, high, ticks: valueTicks(model, column, low, high) }, up, gaps ? GAP_WIDTH : 0);
  const gapX = chart.right + 0.7 * GAP_WIDTH, ends = [column.points[0], column.points.at(-1)];
  if (gaps) chart.svg.append(make("text", { x: gapX, y: chart.bottom + 17, "text-anchor": "middle" }, "missing"));
  const cut = (low > ends[0] || high < ends[1]) && ` (its full range is ${ends.map((x) => spelled(model, column, x)).join(" to ")})`;
  const caption = note("Across: ", make("bdi", {}, column.name), cut, ". Up: ", make("bdi", {}, side.unit), ".");
  return { ...chart, x: (value) => (value === null ? gapX : chart.x(value)), stops, caption };
}

// A column

/** Each point of a curve that has rows, with its band. */
function pointsOf(model, column, side) {
  const sizes = valuesOf(model, column, side);
  return column.shares.map((share, i) => {
    const value = column.points[i] ?? null, size = sizes[i], label = spelled(model, column, value);
    const [low, high] = (column.bands?.[side.output] ?? []).map((end) => size + side.sign * model.band_step * end[i]).sort((a, b) => a - b);
    const band = low === undefined ? "" : ` (95%: ${change(model, low)} to ${change(model, high)})`;
    const average = model.link === "logit" ? ` · an average row's chance: ${chance(1 / (1 + Math.exp(-baselineOf(model, side) - size)))}` : "";
    const rows = `${percent(share)} of rows${continuous(column) && value !== null ? " near it" : ""}`;
    return { value, label, size, low, high, share, note: percent(share), text: `${label}: ${change(model, size)}${band}${average} · ${rows}` };
  });
}

function density({ x, bottom }, known) {
  const edges = [known[0].value, ...known.slice(1).map((point, i) => (point.value + known[i].value) / 2), known.at(-1).value];
  const heights = known.map((point, i) => Math.sqrt(point.share / (edges[i + 1] - edges[i]))); // the root keeps thin tails visible
  const tops = heights.map((height) => bottom - (20 * height) / Math.max(...heights));
  const outline = tops.flatMap((top, i) => [[x(edges[i]), top], [x(edges[i + 1]), top]]);
  return make("path", { class: "density", d: through([[x(edges[0]), bottom], ...outline, [x(edges.at(-1)), bottom]]) });
}

function curveChart(model, column, side) {
  const points = pointsOf(model, column, side), known = points.slice(0, column.points.length), gap = points[known.length];
  const at = (end, value) => sum(corners(column, value).map(([i, weight]) => weight * (points[i][end] ?? points[i].size)));
  const chart = along(model, column, side, (value) => [at("low", value), at("high", value), at("size", value)], gap);
  const { svg, x, y, stops } = chart, line = (end) => stops.map((value) => [x(value), y(at(end, value))]);
  svg.append(density(chart, known), make("path", { class: "band", d: through([...line("low"), ...line("high").reverse()]) }));
  svg.append(make("path", { class: "curve", d: through(line("size")) }));
  if (gap) svg.append(make("line", { class: "curve", x1: x(null), x2: x(null), y1: y(at("low", null)), y2: y(at("high", null)) }));
  for (const point of points) {
    const beyond = point.value !== null && (point.value < stops[0] || point.value > stops.at(-1));
    const kind = `dot ${point.size < 0 ? "down" : "up"}${beyond ? " beyond" : ""}`;
    svg.append((point.node = make("circle", { class: kind, cx: x(point.value), cy: y(point.size), r: 2.6 })));
  }
  return [chart.caption, ...pointable(svg, points, { name: column.name, byX: true })];
}

/** The levels that move the most rows the furthest. Any other is found by typing. */
function levelsChart(model, column, side) {
  const points = pointsOf(model, column, side), many = points.length > ALL_LEVELS, holder = make("div");
  const search = many && make("input", { type: "search", "aria-label": `Find a level of ${column.name}`, placeholder: `Find one of ${written(points.length)} levels` });
  const draw = (typed = "") => {
    const weight = (point) => (point.label.toLowerCase() === typed ? Number.MAX_VALUE : point.share * point.size ** 2);
    const found = points.filter((point) => point.label.toLowerCase().includes(typed)).sort((a, b) => weight(b) - weight(a));
    const rows = found.slice(0, many ? LEADING_LEVELS : ALL_LEVELS).sort((a, b) => b.size - a.size);
    holder.replaceChildren(...pointable(bars(model, rows), rows, { name: column.name }));
    if (many) holder.prepend(note(`Showing ${rows.length} of ${written(found.length)}${typed ? " that match" : ": those that move the most rows the furthest"}.`));
  };
  if (many) search.addEventListener("input", () => draw(search.value.toLowerCase()));
  draw();
  return [note("Each value, its share of the rows, and ", make("bdi", {}, side.unit), "."), search, holder];
}

const columnChart = (model, column, side) => (continuous(column) ? curveChart : levelsChart)(model, column, side);

// A pair

/** A column's own curve at a point of a pair's axis, whose last point pools more levels than the curve's does. */
function ownAt(model, axis, side, value) {
  const column = model.columns[axis.column];
  if (value !== null || axis.kind !== "levels") return curveAt(model, column, side, value);
  const sizes = valuesOf(model, column, side), shares = column.shares.map((share, i) => (axis.points.includes(column.points[i]) ? 0 : share));
  return sum(shares.map((share, i) => share * sizes[i])) / (sum(shares) || 1);
}

/** A pair, turned so that `first` has more to show. `rows(i, j)` is 0 where there are none, 1 for few, and else 2. */
function turned(model, pair, side, withCurves) {
  const [a, b] = pair.axes, width = b.points.length + 1;
  const rank = (axis) => 1000 * continuous(axis) + axis.points.length, swap = rank(b) > rank(a);
  const inOrder = (f) => (u, v) => (swap ? f(v, u) : f(u, v));
  const rows = inOrder((i, j) => pair.rows[i * width + j]), [first, second] = swap ? [b, a] : [a, b];
  const own = (u, v) => (withCurves ? ownAt(model, a, side, u) + ownAt(model, b, side, v) : 0);
  const used = (axis, other, has) => [...axis.points, null]
    .map((value, i) => ({ i, value, label: spelled(model, model.columns[axis.column], value) }))
    .filter(({ i }) => range(other.points.length + 1).some((j) => has(i, j)));
  const describe = (axis, stops) => ({ axis, column: model.columns[axis.column], stops });
  return {
    first: describe(first, used(first, second, rows)),
    second: describe(second, used(second, first, (j, i) => rows(i, j))),
    size: inOrder((u, v) => surfaceAt(model, pair, side, u, v) + own(u, v)),
    rows,
  };
}

function pairLines(model, { first, second, size, rows }, side, name) {
  const levels = second.stops, gaps = first.stops.at(-1).value === null;
  const { svg, x, y, stops, bottom, caption } = along(model, first.column, side, (u) => levels.map((v) => size(u, v.value)), gaps);
  const seen = (u, level) => corners(first.axis, u).some(([i, weight]) => weight && rows(i, level.i));
  levels.forEach((level, colour) => {
    const place = (u) => [x(u), y(size(u, level.value))];
    const solid = stops.slice(1).map((u, i) => (seen(u, level) && seen(stops[i], level) ? through([place(stops[i]), place(u)]) : ""));
    svg.append(make("g", { class: `series-${colour}` },
      make("path", { class: "curve unseen", d: through(stops.map(place)) }),
      make("path", { class: "curve", d: solid.join("") }),
      gaps && seen(null, level) && make("circle", { cx: x(null), cy: place(null)[1], r: 3 })));
  });
  const marks = [...stops, ...(gaps ? [null] : [])].map((u) => ({
    node: make("line", { class: "cursor", x1: x(u), x2: x(u), y1: MARGIN.top, y2: bottom }),
    text: `${spelled(model, first.column, u)} · ${levels.map((v) => `${v.label}: ${change(model, size(u, v.value))}`).join(" · ")}`,
  }));
  svg.append(...marks.map((mark) => mark.node));
  const key = legend(levels.map((level, colour) => [level.label, colour]));
  key.prepend(make("bdi", {}, `${second.column.name}:`));
  return [caption, key, ...pointable(svg, marks, { name, byX: true })];
}

function pairGrid(model, { first, second, size, rows }, side, name) {
  const down = continuous(first.axis) ? first.stops.toReversed() : first.stops, across = second.stops;
  const cells = down.flatMap((u) => across.map((v) => ({ u, v, size: size(u.value, v.value), rows: rows(u.i, v.i) })));
  const most = Math.max(...cells.filter((cell) => cell.rows === 2).map((cell) => Math.abs(cell.size)), model.step);
  const wide = across.length > MOST_WRITTEN;
  for (const cell of cells) {
    const amount = change(model, cell.size), depth = `--depth: ${Math.round(75 * Math.min(1, Math.abs(cell.size) / most))}%`;
    const kind = `cell ${cell.size < 0 ? "down" : "up"} ${["empty", "few", ""][cell.rows]}`;
    cell.node = make("span", { class: kind, style: depth }, !wide && cell.rows > 0 && amount);
    cell.text = `${first.column.name} ${cell.u.label}, ${second.column.name} ${cell.v.label}: ${amount}${[" · no rows", " · few rows", ""][cell.rows]}`;
  }
  const grid = make("div", { class: wide ? "grid wide" : "grid", style: `--columns: ${across.length}` },
    down.flatMap((u, i) => [make("bdi", { class: "side" }, u.label), ...cells.slice(i * across.length, (i + 1) * across.length).map((cell) => cell.node)]),
    make("span"), across.map((v) => make("bdi", { class: "foot" }, v.label)));
  const caption = note("Rows: ", make("bdi", {}, first.column.name), ". Columns: ", make("bdi", {}, second.column.name), ". Colour: ", make("bdi", {}, side.unit),
    `, from ${change(model, -most)} (orange) to ${change(model, most)} (blue).`);
  return [caption, ...pointable(grid, cells, { name, columns: across.length })];
}

const pairName = (model, pair) => pair.axes.map((axis) => model.columns[axis.column].name).join(" × ");

function pairChart(model, pair, side) {
  const holder = make("div"), box = make("input", { type: "checkbox", checked: "" });
  const draw = () => {
    const view = turned(model, pair, side, box.checked);
    const lines = continuous(view.first.axis) && view.second.stops.length <= MOST_LINES;
    holder.replaceChildren(...(lines ? pairLines : pairGrid)(model, view, side, pairName(model, pair)));
  };
  box.addEventListener("change", draw);
  draw();
  return [holder, make("label", { class: "note option" }, box, " Include the two columns' own curves")];
}

// Decisions

/** The rows of a table whose columns hold shares, in steps of `model.share_step`. */
function sharesOf(model, table) {
  const names = Object.keys(table);
  return table[names[0]].map((_, i) => Object.fromEntries(names.map((name) => [name, table[name][i] * model.share_step])));
}

function calibrationChart(model, side) {
  const groups = sharesOf(model, side.calibration), high = 1.04 * Math.max(...groups.flatMap((g) => [g.predicted, g.high]));
  const axis = { low: 0, high, ticks: shareTicks(high) }, { svg, x, y } = frame(axis, axis);
  svg.append(make("path", { class: "curve unseen", d: through([[x(0), y(0)], [x(high), y(high)]]) }));
  const marks = groups.sort((a, b) => a.predicted - b.predicted).map((g) => ({
    node: make("circle", { class: "dot up", cx: x(g.predicted), cy: y(g.observed), r: 3.2 }),
    text: `Predicted ${chance(g.predicted)}, observed ${chance(g.observed)} (95%: ${chance(g.low)} to ${chance(g.high)})`,
  }));
  svg.append(...groups.map((g) => make("line", { class: "curve", x1: x(g.predicted), x2: x(g.predicted), y1: y(g.low), y2: y(g.high) })), ...marks.map((mark) => mark.node));
  return [note("Across: the predicted chance. Up: the share observed in held-out rows."), ...pointable(svg, marks, { name: "Calibration", byX: true })];
}

function thresholdChart(model, side) {
  const lines = Object.entries({ recall: "cases found", precision: "flags that are right", flagged: "rows flagged" });
  const cuts = sharesOf(model, side.thresholds).reverse(), high = cuts.at(-1).threshold || 1;
  const { svg, x, y, bottom } = frame({ low: 0, high, ticks: shareTicks(high) }, { low: 0, high: 1, ticks: shareTicks(1) });
  const marks = cuts.map((cut) => ({
    node: make("line", { class: "cursor", x1: x(cut.threshold), x2: x(cut.threshold), y1: MARGIN.top, y2: bottom }),
    text: `From ${chance(cut.threshold)}: ${lines.map(([key, words]) => `${words} ${percent(cut[key])}`).join(", ")}`,
  }));
  svg.append(...lines.map(([key], i) => make("path", { class: `curve series-${i}`, d: through(cuts.map((cut) => [x(cut.threshold), y(cut[key])])) })), ...marks.map((mark) => mark.node));
  return [note("Across: flag a held-out row from this chance up."), legend(lines.map(([, words], i) => [words, i])), ...pointable(svg, marks, { name: "Thresholds", byX: true })];
}
