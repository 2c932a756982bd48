// The card, worked out as `interpretation.terms` does it. A row maps each column's place to a number, a level or null.

const DAY = 86_400_000;
const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const clip = (number, low, high) => Math.min(Math.max(number, low ?? -Infinity), high ?? Infinity);
const range = (count) => Array.from({ length: count }, (_, i) => i);

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** The positions around a value, each with its weight. One past the last point stands for a gap or any other level. */
function corners({ kind, points }, value) {
  if (value === null) return [[points.length, 1]];
  if (kind === "levels") return [[points.includes(value) ? points.indexOf(value) : points.length, 1]];
  const above = points.findIndex((knot) => knot > value);
  if (above <= 0) return [[above === 0 ? 0 : points.length - 1, 1]];
  const fraction = (value - points[above - 1]) / (points[above] - points[above - 1]);
  return [[above - 1, 1 - fraction], [above, fraction]];
}

/** A curve's or a surface's numbers for one class, in the target's units. */
function valuesOf(model, term, side) {
  return term.values[side.output].map((steps) => side.sign * model.step * steps);
}

function curveAt(model, column, side, value) {
  const steps = column.values[side.output];
  return side.sign * model.step * sum(corners(column, value).map(([i, weight]) => weight * steps[i]));
}

function surfaceAt(model, pair, side, first, second) {
  const steps = pair.values[side.output], width = pair.axes[1].points.length + 1;
  const along = (i) => sum(corners(pair.axes[1], second).map(([j, weight]) => weight * steps[i * width + j]));
  return side.sign * model.step * sum(corners(pair.axes[0], first).map(([i, weight]) => weight * along(i)));
}

/** What each of the card's terms adds to a row, with the places of the term's columns. */
function contributions(model, side, row) {
  const curves = model.columns.map((column, i) => ({ places: [i], size: curveAt(model, column, side, row[i]) }));
  const pairs = model.pairs.filter((pair) => pair.kept).map((pair) => {
    const places = pair.axes.map((axis) => axis.column);
    return { places, size: surfaceAt(model, pair, side, ...places.map((i) => row[i])) };
  });
  return [...curves, ...pairs];
}

const baselineOf = (model, side) => side.sign * model.baseline[side.output];
const totalOf = (model, side, row) => baselineOf(model, side) + sum(contributions(model, side, row).map((c) => c.size));

/** For each side: its class's probability, or the number. */
function predictions(model, row) {
  const totals = model.sides.map((side) => clip(totalOf(model, side, row), ...model.bounds));
  if (model.link !== "logit") return totals.map((total) => (model.link === "log" ? Math.exp(total) : total));
  const logs = totals.map((z) => Math.min(z, 0) - Math.log1p(Math.exp(-Math.abs(z))));
  const chances = logs.map((log) => Math.exp(log - Math.max(...logs)));
  return chances.map((chance) => chance / sum(chances));
}

// Dates are days since 1970. A `clock` is what was shown in the column's time zone, counted as if that were UTC.

function clockOf(days, zone) {
  const instant = new Date(Math.round((days * DAY) / 1000) * 1000);
  const [date, time] = instant.toLocaleString("sv", { timeZone: zone }).split(" ");
  return Date.parse(`${date.padStart(10, "0")}T${time}Z`) / DAY;
}

function instantOf(clock, zone) {
  const corrected = (guess) => guess + clock - clockOf(guess, zone);
  return corrected(corrected(clock)); // twice, since the zone's offset may change in between
}

function partOf(days, { cycle, zone }, missing) {
  if (days === null) return cycle === "weekday" ? missing : null;
  const date = new Date(Math.round(clockOf(days, zone) * DAY));
  if (cycle === "weekday") return WEEKDAYS[(date.getUTCDay() + 6) % 7];
  if (cycle === "hour") return date.getUTCHours();
  return Math.floor((date - Date.UTC(date.getUTCFullYear(), 0, 0)) / DAY);
}

/** A row, with the parts of its dates filled in. */
function withParts(model, row) {
  return model.columns.map((c, i) => (c.part ? partOf(row[c.part.source], c.part, model.missing) : row[i]));
}
