// The collective curves, a small picture for each column. All share one scale, so that they can be seen to grow.

const DAY = 86_400_000; // milliseconds
const BLANK_AT = 112; // a curve is 100 wide, and a blank's dot stands to its right
const MOST_SPREADS = 3; // of the strongest column that the scale holds, so that one long tail does not flatten the rest
const READING_KEYS = { ArrowLeft: -1, ArrowRight: 1 };

/** A column's curve at the points that are drawn. */
function curveOf({ start, line, levels, knots, gap }, { values }) {
  if (line) return line.map((input) => input * values[start]);
  return Array.from(values.subarray(start, start + (levels?.length ?? knots.length + gap)));
}

/** The knots as text, with the fewest digits that tell them apart. */
function knotLabels({ knots, dates }) {
  const day = (length) => (knot) => new Date(knot * DAY).toISOString().slice(0, length).replace("T", " ");
  const number = (digits) => (knot) =>
    knot.toLocaleString("en", { maximumSignificantDigits: digits, useGrouping: Math.abs(knot) >= 1e4 });
  const ways = (dates ? [10, 16, 19].map(day) : [4, 7, 15].map(number)).map((way) => knots.map(way));
  const labels = ways.find((texts) => new Set(texts).size === knots.length) ?? ways.at(-1);
  return labels.map((label) => label.replace(/^-/, "−"));
}

/** A column of numbers: a line through its knots, and a dot for blanks. Pointing, or an arrow key, reads a value. */
function lineCard(column) {
  const { knots, gap } = column;
  const labels = [...knotLabels(column), ...(gap ? ["blank"] : [])];
  const across = labels.map((_, k) =>
    k < knots.length ? (100 * (knots[k] - knots[0])) / (knots.at(-1) - knots[0] || 1) : BLANK_AT,
  );
  const width = gap ? BLANK_AT + 4 : 100;
  const [goal, now, blank, mark] = ["goal", "now", "dot", "mark"].map((kind) => make(`path.${kind}`));
  const reading = make("div.reading", { role: "status" });
  let pointed, shown;

  const read = (point) => {
    pointed = point;
    describe();
  };
  const onpointermove = (event) => {
    const distances = across.map((x) => Math.abs(x - placeIn(plot, event)[0] * width));
    read(distances.indexOf(Math.min(...distances)));
  };
  const onkeydown = (event) => {
    if (!(event.key in READING_KEYS)) return;
    event.preventDefault();
    read(clamp((pointed ?? -1) + READING_KEYS[event.key], 0, labels.length - 1));
  };
  const plot = make(
    "svg",
    {
      viewBox: `0 -1 ${width} 2`,
      preserveAspectRatio: "none",
      tabindex: 0,
      "aria-label": `The curve of ${column.name}. Arrow keys read it.`,
      onpointermove,
      onpointerdown: onpointermove,
      onpointerleave: (event) => event.pointerType === "mouse" && read(),
      onblur: () => read(),
      onkeydown,
    },
    ...[make("path.zero", { d: `M0,0H${width}` }), goal, now, blank, mark],
  );
  const ends = make("div.ends", {}, ...[labels[0], labels[knots.length - 1]].map((text) => make("span", {}, text)));
  ends.style.width = `${(100 * 100) / width}%`;

  /** A path through some points of a curve. Each starts as a stroke of no length, so a lone point is a dot. */
  const trace = (curve, points) => {
    const finite = points.filter((k) => Number.isFinite(curve[k]));
    return finite.map((k, n) => `${n ? "L" : "M"}${across[k]},${-curve[k] / shown.scale}h0`).join("");
  };
  /** A point beyond the scale stays in sight, at its edge. */
  const dot = (k) => trace(shown.curve.with(k, clamp(shown.curve[k], -shown.scale, shown.scale)), [k]);
  function describe() {
    const idle = pointed === undefined;
    [ends.hidden, reading.hidden] = [!idle, idle];
    mark.setAttribute("d", idle ? "" : dot(pointed));
    if (!idle) reading.replaceChildren(`${labels[pointed]}: `, make("b", {}, format(shown.curve[pointed])));
  }
  function draw(curve, chosen, scale) {
    shown = { curve, scale };
    now.setAttribute("d", trace(curve, range(knots.length)));
    goal.setAttribute("d", trace(chosen, range(knots.length)));
    blank.setAttribute("d", gap ? dot(knots.length) : "");
    describe();
  }
  return { parts: [plot, ends, reading], draw };
}

/** A column of labels: a bar for each level, and a tick where it stands at the chosen step. */
function levelsCard({ levels, undrawn }) {
  const rows = levels.map((level) => ({ level, bar: make("i"), goal: make("i.goal"), number: make("span.value") }));
  const cells = ({ level, bar, goal, number }) => [
    make("span.level", { title: level }, level),
    make("div.reach", {}, bar, goal),
    number,
  ];
  const reach = (value, scale) => 50 * clamp(value / scale || 0, -1, 1);
  const note = undrawn ? make("small", {}, `and ${undrawn.toLocaleString("en")} lesser levels`) : "";
  const draw = (curve, chosen, scale) =>
    rows.forEach(({ bar, goal, number }, k) => {
      bar.className = curve[k] < 0 ? "negative" : "positive";
      bar.style.width = `${Math.abs(reach(curve[k], scale))}%`;
      goal.style.left = `${50 + reach(chosen[k], scale)}%`;
      number.textContent = format(curve[k]);
    });
  return { parts: [make("div.levels", {}, ...rows.flatMap(cells)), note], draw };
}

/** What a collective curve is for this model, and how far it can be trusted. */
function curvesCaption(model) {
  const exact = "With no hidden layer, this is exactly what each column adds to this network’s output.";
  const rough = "This network’s layers multiplied out, as if it had no activations: read shapes, not sizes.";
  const fitted = "The model’s fitted curves come from the predictions of all its networks, and can differ.";
  const straight = `An input has one collective weight, so its curve is straight${model.axes.length ? "" : ": here from −1 to 1"}.`;
  return [model.sizes.length > 2 ? rough : exact, model.folded ? "" : straight, model.teams.length ? fitted : ""].join(
    " ",
  );
}

/** The listed columns' collective curves. Their scale holds both this step and the chosen one. */
function collectiveCurves(model, { columns, fold }, aim) {
  const [grid, extent] = [make("div.cards"), make("b")];
  const key = (kind, text) => make("span", {}, make(`i.${kind}`), text);
  const blanks = columns.some(({ gap }) => gap) ? key("dot", "blank") : "";
  const element = make(
    "section.curves",
    {},
    make("h4", {}, "Collective curves", model.folded ? aim.element : ""),
    make("p.hint", {}, curvesCaption(model)),
    grid,
    make(
      "div.keys",
      {},
      key("now", "this step"),
      key("goal", "chosen step"),
      blanks,
      make("span.scale", {}, "One scale for all, cut off at ±", extent),
    ),
  );
  let built, cards;

  function build(listed) {
    cards = listed.map((index) => ({ index, ...(columns[index].levels ? levelsCard : lineCard)(columns[index]) }));
    const title = ({ name }) => make("figcaption", { title: name }, name);
    const figure = ({ index, parts }) => make("figure", {}, title(columns[index]), ...parts);
    grid.replaceChildren(...cards.map(figure));
    built = String(listed);
  }

  function draw({ weights, chosenWeights, listed }) {
    if (String(listed) !== built) build(listed);
    const products = [weights, chosenWeights].map(aim.product);
    const [now, chosen] = products.map((product) => columns.map((column) => curveOf(column, product)));
    const spread = largestOf(products.map((product) => fold(product).largest));
    const scale = Math.min(largestOf([...now, ...chosen].map(largestOf)), MOST_SPREADS * spread);
    for (const card of cards) card.draw(now[card.index], chosen[card.index], scale || 1);
    extent.textContent = format(scale);
  }
  return { element, draw };
}
