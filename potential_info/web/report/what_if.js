// The "what if" panel: a field for each column, and the card's answer for the row that they make.

const FIRST_FIELDS = 8, MOST_REASONS = 10, MOST_CLASSES = 5;

// Each kind of field gives its `controls`, the first of which holds the value, and a way to `read` it.

function levelField(model, column) {
  const select = make("select", {}, [...column.points, model.other].map((level) => make("option", {}, level)));
  const shares = column.shares.slice(0, column.points.length);
  select.selectedIndex = shares.indexOf(Math.max(...shares));
  return { controls: [select], read: () => column.points[select.selectedIndex] ?? null };
}

function dateField(model, column) {
  const input = make("input", { type: column.timed ? "datetime-local" : "date" });
  input.value = stamp(clockOf(quantile(column, 0.5), column.zone)).slice(0, column.timed ? 16 : 10);
  return { controls: [input], read: () => (input.value ? instantOf(input.valueAsNumber / DAY, column.zone) : null) };
}

function numberField(model, column) {
  const [min, max] = viewOf(column), whole = column.points.every(Number.isInteger);
  const step = whole ? 1 : 10 ** Math.floor(Math.log10((max - min) / 100 || 1));
  const rounded = (value) => Number((Math.round(value / step) * step).toPrecision(12));
  const input = make("input", { type: "number", step: "any", placeholder: "missing", value: rounded(quantile(column, 0.5)) });
  const slider = make("input", { type: "range", min: rounded(min), max: rounded(max), step, value: input.value, tabindex: -1, "aria-hidden": true });
  slider.addEventListener("input", () => (input.value = slider.value));
  input.addEventListener("input", () => (slider.value = input.value));
  return { controls: [input, slider], read: () => (input.value ? input.valueAsNumber : null) };
}

/** Why the card knows little of a value, if so. */
function remarkOn(model, column, value, input) {
  if (input.validity.badInput) return "Not understood, so taken as missing.";
  if (value === null) return column.shares.length > column.points.length ? "" : "No training row was like this.";
  const ends = [column.points[0], column.points.at(-1)];
  if (column.kind === "levels" || (value >= ends[0] && value <= ends[1])) return "";
  return `Beyond the curve, which stays flat from ${spelled(model, column, clip(value, ...ends))}.`;
}

function fieldOf(model, place) {
  const column = model.columns[place], remark = make("small", { class: "remark" });
  const { controls, read } = { levels: levelField, dates: dateField, numbers: numberField }[column.kind](model, column);
  const zone = column.timed && make("small", {}, ` (${column.zone})`);
  controls[0].id = `field-${place}`;
  const node = make("div", { class: "field" }, make("label", { for: controls[0].id }, make("bdi", {}, column.name), zone), controls, remark);
  node.addEventListener("input", () => (remark.textContent = remarkOn(model, column, read(), controls[0])));
  return { place, node, read };
}

function predictionOf(model, side, row) {
  const predicted = predictions(model, row), own = predicted[model.sides.indexOf(side)], classes = model.link === "logit";
  const ranked = model.sides.map((each, i) => [each.label, predicted[i]]).sort((a, b) => b[1] - a[1]).slice(0, MOST_CLASSES);
  return [
    make("bdi", {}, classes ? `Chance of ${side.subject}` : `Predicted ${model.quantity}`),
    make("strong", { id: "prediction", "data-value": own }, classes ? chance(own) : readable(own)),
    model.sides.length > 2 && make("small", { id: "likeliest" }, `Likeliest: ${ranked.map(([label, p]) => `${label} ${chance(p)}`).join(" · ")}`),
  ].filter(Boolean);
}

function reasonsOf(model, side, row) {
  const fact = (i) => `${model.columns[i].name} = ${spelled(model, model.columns[i], row[i])}`;
  const parts = contributions(model, side, row).sort((a, b) => Math.abs(b.size) - Math.abs(a.size));
  const rest = parts.splice(parts.length > MOST_REASONS + 1 ? MOST_REASONS : parts.length);
  const rows = parts.map(({ places, size }) => ({ label: places.map(fact).join(" × "), size }));
  const total = totalOf(model, side, row), bounded = clip(total, ...model.bounds);
  if (rest.length) rows.push({ label: `The other ${written(rest.length)}`, size: sum(rest.map((part) => part.size)) });
  if (bounded !== total) rows.push({ label: "Kept within the target's range", size: bounded - total });
  const amount = (size) => readable(model.link === "log" ? Math.exp(size) : size);
  const line = (label, size) => make("div", { class: "bar total", "data-size": size }, make("span", {}, label), make("span"), make("span", { class: "number" }, amount(size)));
  return [note("The reasons, as ", make("bdi", {}, side.unit), ":"), line("Baseline", baselineOf(model, side)), bars(model, rows), line("Total", bounded)];
}

/** Fills the panel, with the fields in the order of `side`. Returns a function that turns it to another class. */
function whatIf(model, panel, side) {
  const form = panel.querySelector("form"), order = side.order.filter((place) => !model.columns[place].part);
  let fields;
  const answer = (shown = side) => {
    const row = [];
    for (const field of fields) row[field.place] = field.read();
    side = shown;
    panel.querySelector(".answer").replaceChildren(...predictionOf(model, side, withParts(model, row)));
    panel.querySelector("#reasons").replaceChildren(...reasonsOf(model, side, withParts(model, row)));
  };
  const start = () => {
    fields = order.map((place) => fieldOf(model, place));
    const nodes = fields.map((field) => field.node), more = nodes.splice(FIRST_FIELDS);
    const folded = more.length > 0 && make("details", {}, make("summary", {}, `${written(more.length)} more column${more.length > 1 ? "s" : ""}`), more);
    form.replaceChildren(make("div", {}, nodes, folded));
    answer();
  };
  form.addEventListener("input", () => answer());
  form.addEventListener("submit", (event) => event.preventDefault());
  panel.querySelector("button").addEventListener("click", start);
  start();
  return answer;
}
