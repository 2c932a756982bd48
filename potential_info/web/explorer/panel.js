// One model's panel: it works out what is shown, and hands that to its parts.

/** Which of a model's teams is shown. It is a menu where there is a Python to `ask` for another. */
function teamOf(model, ask) {
  if (!model.teams.length) return "";
  if (!ask || model.teams.length === 1) return make("span.team", {}, new Map(model.teams).get(model.team));
  return Object.assign(menu("Team", model.teams, ask), { value: model.team });
}

/** What to tell the reader where a model has no record of the step or moment that was asked for. */
function gapAt(model, step, moment) {
  const frame = frameAt(model, step);
  const [shown, previous] = [model.steps[frame], model.steps[frame - 1]];
  const gaps = [];
  if (shown < step) gaps.push(step > model.steps.at(-1) ? "its last step" : `step ${step} was not recorded`);
  if (moment === "before" && previous < shown - 1) gaps.push(`showing the end of step ${previous}`);
  return gaps.length ? ` (${gaps.join("; ")})` : "";
}

/** One model. `key` is the setting that holds its network. */
function panel(model, key, settings, set, askTeam) {
  const redraw = () => set({});
  const verdict = (n) => `Network ${n.number}: ${n.status[n.chosen]}${n.kept ? "" : ", not used"}`;
  const networks = menu(
    "Network",
    model.networks.map((n) => [n.number, verdict(n)]),
    (n) => set({ [key]: Number(n) }),
  );
  const titled = (name) => [name, name[0].toUpperCase() + name.slice(1).replaceAll("_", " ")];
  const measures = menu("Measure", Object.keys(model.networks[0].measures).map(titled), (measure) => set({ measure }));
  const [status, inputs] = [make("span.status"), pager(model, redraw)];
  // The panel's parts, in their order on the page. Each is an `element`, and a `draw` that is called on every change.
  const [table, aim] = [columnsOf(model), towards(model, redraw)];
  const views = [collectiveCurves(model, table, aim), wiring(model)];
  const parts = [
    overview(model, set),
    inputs,
    enlarged(model),
    ...(model.folded ? [] : [collective(model, aim)]),
    ...views,
  ];
  const meaning = hint();
  const charts = [
    chart("losses", model.steps, "Loss", hint("losses"), set),
    chart("measures", model.steps, measures, meaning, set),
  ];
  const guide = make("div", {}, model.teams.length ? hint("team") : "", hint("network"));
  const element = make(
    "article",
    {},
    make("header", {}, make("h3", {}, model.title), teamOf(model, askTeam), networks, status, guide),
    ...[...parts, ...charts].map((part) => part.element),
    make("footer", {}, model.notes.join(" ")),
  );
  const current = () => model.networks.find((n) => n.number === settings[key]) ?? model.networks[0];
  let decoded, snapshots;

  /** The lines of both charts, and the height that each needs. A runaway loss may leave its chart. */
  function curves() {
    const network = current();
    const constant = decode(network.constant)[0];
    const losses = Object.entries(network.losses).map(([kind, text]) => ({ kind, label: kind, values: decode(text) }));
    losses.push({ kind: "constant", label: "a constant", values: model.steps.map(() => constant) });
    const layers = network.measures[settings.measure].map((text) => ({ kind: "other", values: decode(text) }));
    const layer = Math.min(settings.layer, layers.length);
    layers.push({ ...layers.splice(layer - 1, 1)[0], kind: "picked", label: `layer ${layer}` });
    const highest = (lines) => largestOf(lines.map(({ values }) => largestOf(values)));
    return { lines: [losses, layers], heights: [Math.min(highest(losses), 3 * constant), highest(layers)] };
  }

  function draw(step, colours, lines, heights) {
    const network = current();
    if (decoded !== network) snapshots = snapshotsOf(network, [table.rows, ...model.sizes.slice(1)]);
    decoded = network;
    const frame = frameAt(model, step);
    const held = model.frames.indexOf(frame);
    const weights = snapshots(network.moments[held][Object.keys(MOMENTS).indexOf(settings.moment)]);
    const chosenWeights = snapshots(network.moments[model.frames.indexOf(network.chosen)].at(-1));
    const wires = [table.fold(weights[0]), ...weights.slice(1)];
    const matrices = settings.view === "compressed" ? partialProducts(weights).map(table.fold) : wires;
    const layer = Math.min(settings.layer, weights.length) - 1;
    const { view, moment } = settings;
    const listed = inputs.listed(network);
    const shown = { network, held, frame, moment, weights, chosenWeights, wires, matrices, layer, colours, view, listed };
    for (const part of parts) part.draw(shown);
    charts.forEach((part, index) => part.draw(lines[index], heights[index], frame, network.chosen));
    [networks.value, measures.value] = [network.number, settings.measure];
    meaning.textContent = HINTS[settings.measure];
    status.dataset.status = frame ? network.status[frame] : "untrained";
    status.textContent = `Step ${model.steps[frame]}: ${status.dataset.status}${gapAt(model, step, moment)}`;
  }
  return { element, curves, draw };
}
