// The wiring diagram: the columns, the units that they feed, and the links that carry most. Dead units are left out.
//
// A path from a column to an output carries the product of its weights' sizes, and the flow through a unit or a link is
// the sum over the paths that cross it. So a unit is dead if nothing reaches it, or if nothing listens to it.

const DEAD_BELOW = 0.01; // of the flow through the layer's busiest unit
const FAINT_BELOW = 0.1; // of the flow through the layer's busiest link
const MOST_LINKS = 150; // in a layer
const GRADES = 4; // of thickness
const MOST_NAMED_OUTPUTS = 10;

/** For each level from the columns to the outputs, the sizes of all paths `into` each unit, and `from` it. */
function pathSizes(layers) {
  const ones = (count) => new Float64Array(count).fill(1);
  const sum = ({ rows, columns, values }, known, forward) => {
    const totals = new Float64Array(forward ? columns : rows);
    for (let i = 0; i < rows; i++)
      for (let j = 0; j < columns; j++)
        totals[forward ? j : i] += Math.abs(values[i * columns + j]) * known[forward ? i : j];
    return totals;
  };
  const into = layers.reduce((all, layer) => [...all, sum(layer, all.at(-1), true)], [ones(layers[0].rows)]);
  const from = layers.reduceRight((all, layer) => [sum(layer, all[0], false), ...all], [ones(layers.at(-1).columns)]);
  return { into, from };
}

/** Turn flows into shares of the largest. */
function relative(flows) {
  const largest = largestOf(flows);
  for (let i = 0; i < flows.length; i++) flows[i] /= largest;
  return flows;
}

/** The flow through each of a layer's links. */
function linkFlows({ rows, columns, values }, into, from) {
  const flows = new Float64Array(values.length);
  for (let i = 0, at = 0; i < rows; i++)
    for (let j = 0; j < columns; j++, at++) flows[at] = into[i] * Math.abs(values[at]) * from[j];
  return relative(flows);
}

/** The busiest links between `senders` and `receivers`. Each of those keeps its own busiest, however faint. */
function busiestLinks({ columns, values }, flows, senders, receivers) {
  const eachLink = (visit) => {
    for (let i = 0; i < senders.length; i++)
      for (let j = 0; j < receivers.length; j++) visit(i, j, senders[i].unit * columns + receivers[j].unit);
  };
  const [leaving, arriving] = [senders, receivers].map(({ length }) => new Float64Array(length));
  const [strong, links] = [[], []];
  eachLink((i, j, at) => {
    leaving[i] = Math.max(leaving[i], flows[at]);
    arriving[j] = Math.max(arriving[j], flows[at]);
    if (flows[at] >= FAINT_BELOW) strong.push(flows[at]);
  });
  const least = new Float64Array(strong).sort().at(-MOST_LINKS) ?? FAINT_BELOW;
  eachLink((i, j, at) => {
    if (flows[at] > 0 && flows[at] >= Math.min(least, leaving[i], arriving[j]))
      links.push({ sender: senders[i], receiver: receivers[j], flow: flows[at], weight: values[at] });
  });
  return links;
}

/** One path for each kind and grade of stroke, which is far quicker to draw than one for each stroke. */
function strokesByGrade(strokes) {
  const paths = {};
  for (const { kind, flow, d } of strokes) (paths[`path.${kind}.grade${Math.ceil(GRADES * flow)}`] ??= []).push(d);
  return Object.keys(paths)
    .sort()
    .map((name) => make(name, { d: paths[name].join("") }));
}

function wiring(model) {
  const depth = model.sizes.length - 1;
  const noun = model.folded ? "column" : "input";
  const [names, outputs] = [make("div.senders"), make("div.receivers")];
  const plot = make("svg", { viewBox: `0 0 ${depth} 1`, preserveAspectRatio: "none", role: "img" });
  const tallies = range(depth - 1).map(() => make("b"));
  const tally = (count, k) => make("span", {}, count, `/${model.sizes[k + 1]}`);
  const label = (name) => make("span", { title: name }, name);
  if (model.outputs.length <= MOST_NAMED_OUTPUTS) outputs.append(...model.outputs.map(label));
  const key = (kind, text) => make("span", {}, make(`i.${kind}`), text);
  const caption =
    `The busiest links from each ${noun} to the output; thicker ones carry more. ` +
    (depth > 1
      ? `Dead units, which carry under ${100 * DEAD_BELOW}% of what their layer’s busiest does, are left out.`
      : "");
  const element = make(
    "section.wiring",
    {},
    make("h4", {}, "Wiring"),
    make("p.hint", {}, caption),
    make(
      "div.diagram",
      {},
      names,
      plot,
      outputs,
      make("span.alive", {}, depth > 1 ? "units alive" : ""),
      make("div.tallies", {}, ...tallies.map(tally)),
    ),
    make(
      "div.keys",
      {},
      model.folded ? key("spread", "a column’s spread") : "",
      ...(depth > 1 || !model.folded ? [key("positive", "positive weight"), key("negative", "negative weight")] : []),
    ),
  );
  let built;

  /** What is drawn at a level: the listed columns, the live units, or every output. A unit keeps its place. */
  function nodesAt(level, flows, listed) {
    const units = level === 0 ? listed : range(flows.length);
    const nodes = units.map((unit, place) => {
      const point = `${level},${((place + 0.5) / units.length).toFixed(4)}`;
      return { unit, point, place, flow: flows[unit] };
    });
    return nodes.filter(({ flow }) => flow >= DEAD_BELOW || (level === depth && flow > 0));
  }

  function draw({ wires, listed }) {
    if (String(listed) !== built) names.replaceChildren(...listed.map((index) => label(model.inputs[index])));
    built = String(listed);
    const { into, from } = pathSizes(wires);
    const levels = into.map((sizes, k) => nodesAt(k, relative(sizes.map((size, i) => size * from[k][i])), listed));
    const links = wires.flatMap((layer, k) =>
      busiestLinks(layer, linkFlows(layer, into[k], from[k + 1]), levels[k], levels[k + 1]).map(
        ({ sender, receiver, flow, weight }) => {
          const kind = layer.unsigned ? "spread" : weight < 0 ? "negative" : "positive";
          return { kind: `link.${kind}`, flow, d: `M${sender.point}L${receiver.point}` };
        },
      ),
    );
    const dots = levels.flat().map(({ point, flow }) => ({ kind: "unit", flow, d: `M${point}h0` }));
    plot.replaceChildren(...strokesByGrade(links), ...strokesByGrade(dots));
    const alive = new Set(levels[0].map(({ place }) => place));
    [...names.children].forEach((name, place) => name.classList.toggle("dead", !alive.has(place)));
    tallies.forEach((count, k) => (count.textContent = levels[k + 1].length));
    const units = tallies.map((count, k) => `, ${count.textContent} units of hidden layer ${k + 1}`);
    plot.ariaLabel = `Alive: ${alive.size} of the listed ${noun}s${units.join("")}`;
  }
  return { element, draw };
}
