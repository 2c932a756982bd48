// The explorer. It draws a scene packed by `potential_info.recordings`, as a widget or in a page of its own.
// Each part builds its elements once and has a `draw` that updates them in place, so nothing flickers.

const VIEWS = { weights: "Weights", potentialities: "Potentialities", compressed: "Compressed" };
const MOMENTS = { before: "Before assimilation", assimilated: "After assimilation", trained: "After training" };
const NETWORKS = ["network", "other_network"];
const TEAMS = ["team", "other_team"];
const SETTINGS = ["step", "layer", "view", "moment", "measure", ...NETWORKS];
const UNSIGNED = "#8B5CC8";
const BROKEN = "#999999";
const PAGE = 16;

// Elements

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

// Numbers. A matrix has a row for each sender and a column for each receiver.

function decode(text, Type = Float32Array) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return new Type(bytes.buffer);
}

/** A function from a snapshot's number to its layers. */
function snapshotsOf(network, sizes) {
  const layers = network.codes.map((codes, k) => [decode(codes, Int16Array), decode(network.largest[k])]);
  return (snapshot) =>
    layers.map(([codes, scales], k) => {
      const [rows, columns, largest] = [sizes[k], sizes[k + 1], scales[snapshot]];
      const values = new Float64Array(rows * columns);
      for (let i = 0, at = snapshot * values.length; i < values.length; i++, at++) {
        values[i] = codes[at] === -32768 ? NaN : (codes[at] / 32767) * largest;
      }
      return { rows, columns, values, largest };
    });
}

function multiply(a, b) {
  const { rows, columns: inner, values: left } = a;
  const { columns, values: right } = b;
  const values = new Float64Array(rows * columns);
  for (let i = 0; i < rows; i++) {
    for (let k = 0; k < inner; k++) {
      const factor = left[i * inner + k];
      for (let j = 0, to = i * columns, from = k * columns; j < columns; j++)
        values[to + j] += factor * right[from + j];
    }
  }
  return { rows, columns, values, largest: largestOf(values) };
}

function partialProducts([first, ...others]) {
  return others.reduce((products, layer) => [...products, multiply(products.at(-1), layer)], [first]);
}

/** One pixel a weight: the hue is its sign, and the opacity its size beside the layer's largest. */
function paint(canvas, { columns, values, largest }, colours, firstRow, rows) {
  if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
  const image = new ImageData(columns, rows);
  const pixels = new Uint32Array(image.data.buffer);
  const { positive, negative, broken } = colours;
  for (let i = 0, at = firstRow * columns; i < pixels.length; i++, at++) {
    const value = values[at];
    const opacity = Math.round((255 * Math.abs(value)) / (largest || 1));
    pixels[i] = Number.isFinite(value) ? (value < 0 ? negative : positive) | (opacity << 24) : broken | (255 << 24);
  }
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
}

const pixelOf = (hex) => parseInt(hex.slice(1).match(/../g).reverse().join(""), 16);

// Parts of one model's panel

/** Every layer at once. A click enlarges one. */
function overview(model, set) {
  const layers = range(model.sizes.length - 1).map((k) => {
    const [canvas, shape, size] = [make("canvas"), make("small"), make("small")];
    const button = make(
      "button.layer",
      { onclick: () => set({ layer: k + 1 }) },
      canvas,
      `Layer ${k + 1}`,
      shape,
      size,
    );
    return { canvas, shape, size, button };
  });
  const draw = ({ matrices, layer, colours, view }) =>
    layers.forEach(({ canvas, shape, size, button }, k) => {
      const matrix = matrices[k];
      paint(canvas, matrix, colours, 0, matrix.rows);
      canvas.classList.toggle("dense", Math.max(matrix.rows, matrix.columns) > 64);
      shape.textContent = `${model.sizes[view === "compressed" ? 0 : k]} → ${matrix.columns}`;
      size.textContent = `max ${format(matrix.largest)}`;
      button.ariaPressed = k === layer;
    });
  const row = make(
    "div.overview",
    { style: `max-width: ${128 * layers.length}px` },
    ...layers.map(({ button }) => button),
  );
  return { element: make("div", {}, row), draw };
}

/** Which inputs are listed: a page of those whose names hold the search text. */
function pager(model, redraw) {
  let start = 0;
  let found = range(model.inputs.length);
  const turn = (pages) => {
    start += pages * PAGE;
    redraw();
  };
  const oninput = ({ target }) => {
    const wanted = target.value.toLowerCase();
    found = range(model.inputs.length).filter((i) => model.inputs[i].toLowerCase().includes(wanted));
    start = 0;
    redraw();
  };
  const back = make("button", { "aria-label": "Previous inputs", onclick: () => turn(-1) }, "‹");
  const next = make("button", { "aria-label": "Next inputs", onclick: () => turn(1) }, "›");
  const search = make("input", {
    type: "search",
    placeholder: "Find an input",
    "aria-label": "Find an input",
    oninput,
  });
  const place = make("span");
  const element = make("div.pager", {}, search, back, next, place);
  element.hidden = model.inputs.length <= PAGE;
  const draw = () => {
    const end = Math.min(start + PAGE, found.length);
    place.textContent = end
      ? `Inputs ${start + 1}–${end} of ${found.length}, strongest first`
      : "No input has that name";
    [back.disabled, next.disabled] = [start === 0, end === found.length];
  };
  return { element, draw, listed: () => found.slice(start, start + PAGE) };
}

/** One layer, large, with names at its edges and a value under the pointer. */
function enlarged(model) {
  const [heading, grid, legend] = [make("h4"), make("div.matrix"), make("div.legend")];
  const tip = make("div.tip", { role: "status", hidden: "" });
  const ring = make("i.ring");
  const element = make("section.enlarged", {}, heading, grid, legend, tip);
  let built, strips, shown, pointed;

  const unit = (level, index) => {
    if (level === 0) return model.inputs[index];
    return level === model.sizes.length - 1 ? model.outputs[index] : `unit ${index + 1}`;
  };

  function build(from, to, rows, columns) {
    const every = (count, labels) => 2 ** Math.max(0, Math.ceil(Math.log2(count / labels)));
    const named = to === model.sizes.length - 1 && columns <= 4;
    const tops = range(columns).map((j) => (named ? unit(to, j) : j % every(columns, 12) ? "" : String(j + 1)));
    const point = (row, canvas) => (event) => {
      pointed = { row, column: Math.floor(placeIn(canvas, event)[0] * columns), canvas };
      describe();
    };
    const onpointerleave = (event) => {
      if (event.pointerType === "mouse") pointed = undefined;
      describe();
    };
    grid.classList.toggle("dense", rows.length > 2 * PAGE || columns > 2 * PAGE);
    grid.classList.toggle("tall", rows.length > 2 * PAGE);
    grid.style.setProperty("--columns", columns);
    grid.replaceChildren(
      make("span"),
      make(named ? "div.tops.named" : "div.tops", {}, ...tops.map((t) => make("span", {}, t))),
    );
    strips = rows.map((row) => {
      const canvas = make("canvas");
      const handlers = { onpointermove: point(row, canvas), onpointerdown: point(row, canvas), onpointerleave };
      const label = rows.length > 2 * PAGE && row % every(rows.length, PAGE) ? "" : unit(from, row);
      grid.append(make("span.name", {}, label), make("div.cells", handlers, canvas));
      return { row, canvas };
    });
    pointed = undefined;
  }

  function describe() {
    tip.hidden = ring.hidden = !pointed;
    if (!pointed) return;
    const { matrix, from, to, view } = shown;
    const value = matrix.values[pointed.row * matrix.columns + pointed.column];
    const size = `${format(Math.abs(value))} (relative ${format(matrix.largest ? Math.abs(value) / matrix.largest : 1)})`;
    const names = `${unit(from, pointed.row)} → ${unit(to, pointed.column)}: `;
    tip.replaceChildren(names, make("b", {}, view === "potentialities" ? size : format(value)));
    pointed.canvas.after(ring);
    ring.style.left = `${(100 * pointed.column) / matrix.columns}%`;
    tip.style.bottom = `${element.getBoundingClientRect().bottom - pointed.canvas.getBoundingClientRect().top + 4}px`;
  }

  function draw({ matrices, layer, colours, view, listed }) {
    const [matrix, from, to] = [matrices[layer], view === "compressed" ? 0 : layer, layer + 1];
    const rows = from === 0 ? listed : range(matrix.rows);
    const shape = `${from} ${to} ${rows}`;
    if (shape !== built) build(from, to, rows, matrix.columns);
    built = shape;
    shown = { matrix, from, to, view };
    for (const { row, canvas } of strips) paint(canvas, matrix, colours, row, 1);
    const level = (k) => (k === 0 ? "inputs" : k === matrices.length ? "outputs" : `hidden layer ${k}`);
    const what = from < layer ? `Layers 1–${to} multiplied out` : `Layer ${to}`;
    heading.replaceChildren(what, make("small", {}, `rows: ${level(from)} · columns: ${level(to)}`));
    const signed = view !== "potentialities";
    const scale = make(signed ? "i" : "i.unsigned");
    legend.replaceChildren(format(signed ? -matrix.largest : 0), scale, format(matrix.largest));
    describe();
  }
  return { element, draw };
}

/** All layers multiplied out: a bar for each input. In a softmax, only an output's lead over the others matters. */
function collective(model, redraw) {
  const output = menu("Output", [...model.outputs.entries()], redraw);
  output.selectedIndex = model.outputs.length - 1;
  const grid = make("div.bars");
  const others = model.outputs.length - 1;
  const against = model.softmax ? (others > 1 ? " less the mean of the others" : " less the other output") : "";
  const towards = make("small", {}, "towards ", others ? output : model.outputs[0], against);
  let built, bars;
  function draw({ weights, listed }) {
    if (String(listed) !== built) {
      bars = listed.map((row) => ({ row, bar: make("i"), number: make("span.number") }));
      const cells = ({ row, bar, number }) => [
        make("span.name", {}, model.inputs[row]),
        make("div.bar", {}, bar),
        number,
      ];
      grid.replaceChildren(...bars.flatMap(cells));
    }
    built = String(listed);
    const picked = model.outputs.map((_, index) =>
      index === output.selectedIndex ? 1 : model.softmax ? -1 / others : 0,
    );
    const { values, largest } = weights.reduceRight((above, layer) => multiply(layer, above), {
      columns: 1,
      values: picked,
    });
    for (const { row, bar, number } of bars) {
      bar.className = values[row] < 0 ? "negative" : "positive";
      bar.style.width = `${Number.isFinite(values[row]) ? (50 * Math.abs(values[row])) / (largest || 1) : 0}%`;
      number.textContent = format(values[row]);
    }
  }
  return { element: make("section.collective", {}, make("h4", {}, "Collective weights", towards), grid), draw };
}

/** Lines over the steps, with a cursor that can be dragged. */
function chart(name, steps, heading, set) {
  const last = steps.at(-1) || 1;
  const seek = (event) => event.buttons && set({ step: Math.round(placeIn(plot, event)[0] * last) });
  const plot = make("svg", {
    viewBox: `0 0 ${last} 100`,
    preserveAspectRatio: "none",
    onpointerdown: seek,
    onpointermove: seek,
  });
  const [top, keys] = [make("span"), make("div.keys")];
  const y = make("div.y", {}, top, make("span", {}, "0"));
  const x = make("div.x", {}, ...["0", "step", String(last)].map((text) => make("span", {}, text)));
  const title = make("h4", {}, heading, make("small", {}, "after training"));
  function draw(lines, highest, frame, chosen) {
    const trace = (values) =>
      steps.map((step, f) => {
        const point = `${step},${clamp(100 - (100 * values[f]) / (highest || 1), -1e4, 100)}`;
        return Number.isFinite(values[f]) ? (Number.isFinite(values[f - 1]) ? "L" : "M") + point : "";
      });
    plot.replaceChildren(
      make("path.chosen", { d: `M${steps[chosen]},0V100` }),
      ...lines.map(({ kind, values }) => make(`path.${kind}`, { d: trace(values).join("") })),
      make("path.cursor", { d: `M${steps[frame]},0V100` }),
    );
    top.textContent = format(highest);
    const key = (kind, ...text) => make("span", {}, make(`i.${kind}`), ...text);
    const read = ({ kind, label, values }) => key(kind, `${label} `, make("b", {}, format(values[frame])));
    keys.replaceChildren(
      ...lines.filter(({ label }) => label).map(read),
      key("chosen", `chosen step ${steps[chosen]}`),
    );
    if (lines.some(({ label }) => !label)) keys.lastChild.before(key("other", "other layers"));
  }
  return { element: make(`section.${name}`, {}, title, make("div.chart", {}, y, plot, x), keys), draw };
}

/** Which of a model's teams is shown. It is a menu where there is a Python to `ask` for another. */
function teamOf(model, ask) {
  if (!model.teams.length) return "";
  if (!ask || model.teams.length === 1) return make("span.team", {}, new Map(model.teams).get(model.team));
  return Object.assign(menu("Team", model.teams, ask), { value: model.team });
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
  const parts = [overview(model, set), inputs, enlarged(model), collective(model, redraw)];
  const charts = [chart("losses", model.steps, "Loss", set), chart("measures", model.steps, measures, set)];
  const element = make(
    "article",
    {},
    make("header", {}, make("h3", {}, model.title), teamOf(model, askTeam), networks, status),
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

  function draw(colours, lines, heights) {
    const network = current();
    if (decoded !== network) snapshots = snapshotsOf(network, [model.inputs.length, ...model.sizes.slice(1)]);
    decoded = network;
    const held = Math.max(
      0,
      model.frames.findLastIndex((f) => model.steps[f] <= settings.step),
    );
    const frame = model.frames[held];
    const weights = snapshots(network.moments[held][Object.keys(MOMENTS).indexOf(settings.moment)]);
    const matrices = settings.view === "compressed" ? partialProducts(weights) : weights;
    const layer = Math.min(settings.layer, weights.length) - 1;
    for (const part of parts)
      part.draw({ weights, matrices, layer, colours, view: settings.view, listed: inputs.listed() });
    charts.forEach((part, index) => part.draw(lines[index], heights[index], frame, network.chosen));
    [networks.value, measures.value] = [network.number, settings.measure];
    const [step, previous] = [model.steps[frame], model.steps[frame - 1]];
    const gap = settings.moment === "before" && previous < step - 1 ? ` (showing the end of step ${previous})` : "";
    status.dataset.status = frame ? network.status[frame] : "untrained";
    status.textContent = `Step ${step}: ${status.dataset.status}${gap}`;
  }
  return { element, curves, draw };
}

// The whole

/** Play, pause and the slider, which stops at each step that some model holds. */
function player(steps, settings, set) {
  const position = () =>
    Math.max(
      0,
      steps.findLastIndex((step) => step <= settings.step),
    );
  let timer;
  function pause() {
    timer = clearInterval(timer);
    button.ariaLabel = "Play";
  }
  function advance() {
    set({ step: steps[(position() + 1) % steps.length] });
    if (position() === steps.length - 1 || !button.isConnected) pause();
  }
  function play() {
    timer = setInterval(advance, clamp(8000 / steps.length, 80, 400));
    button.ariaLabel = "Pause";
    advance();
  }
  const button = make("button.play", { "aria-label": "Play", onclick: () => (timer ? pause() : play()) });
  const oninput = () => {
    pause();
    set({ step: steps[slider.value] });
  };
  const slider = make("input", { type: "range", "aria-label": "Step", min: 0, max: steps.length - 1, oninput });
  const label = make("span.step");
  label.style.minWidth = `${2 * String(steps.at(-1)).length + 7}ch`;
  function draw() {
    slider.value = position();
    slider.ariaValueText = label.textContent = `Step ${steps[position()]} of ${steps.at(-1)}`;
  }
  return { element: make("div.player", {}, button, slider, label), draw, pause };
}

function switcher(key, labels, settings, set) {
  const buttons = Object.entries(labels).map(([value, text]) =>
    make("button", { value, onclick: () => set({ [key]: value }) }, text),
  );
  const draw = () => buttons.forEach((button) => (button.ariaPressed = button.value === settings[key]));
  return { element: make("div.switcher", { role: "group", "aria-label": key }, ...buttons), draw };
}

/** Draw `scene` inside `host`. `tell` hears the reader's changes, and the result's `update` makes others. */
function mount(host, scene, initial, tell) {
  const settings = { ...initial };
  const set = (changes) => {
    update(changes);
    tell?.(changes);
  };
  const steps = [...new Set(scene.models.flatMap((m) => m.frames.map((f) => m.steps[f])))].sort((a, b) => a - b);
  const controls = [
    player(steps, settings, set),
    switcher("view", VIEWS, settings, set),
    switcher("moment", MOMENTS, settings, set),
  ];
  const panels = scene.models.map((model, index) =>
    panel(model, NETWORKS[index], settings, set, tell && ((name) => tell({ [TEAMS[index]]: name }))),
  );

  function update(changes) {
    Object.assign(settings, changes);
    const hues = settings.view === "potentialities" ? [UNSIGNED, UNSIGNED] : [scene.positive, scene.negative];
    const [positive, negative, broken] = [...hues, BROKEN].map(pixelOf);
    const curves = panels.map((part) => part.curves());
    const heights = [0, 1].map((index) => Math.max(...curves.map((c) => c.heights[index])));
    controls.forEach((part) => part.draw());
    panels.forEach((part, index) => part.draw({ positive, negative, broken }, curves[index].lines, heights));
  }

  const elements = (parts) => parts.map((part) => part.element);
  const style = `--positive: ${scene.positive}; --negative: ${scene.negative}; --unsigned: ${UNSIGNED}`;
  const root = make(
    "div.explorer",
    { style },
    make("div.controls", {}, ...elements(controls)),
    make("div.panels", {}, ...elements(panels)),
  );
  host.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take the keys meant for the controls
  (host.shadowRoot ?? host.attachShadow({ mode: "open" })).replaceChildren(make("style", {}, scene.style), root);
  update({});
  return { settings, update, pause: controls[0].pause };
}

/** The entry point of the live widget. */
function render({ model, el }) {
  const host = make("div", { "data-explorer": "live" });
  el.append(make("style", {}, `[data-twin="${model.get("_twin")}"] { display: none }`), host);
  const read = () => Object.fromEntries(SETTINGS.map((key) => [key, model.get(key)]));
  const tell = (changes) => {
    for (const [key, value] of Object.entries(changes)) model.set(key, value);
    model.save_changes();
  };
  let scene, explorer;
  function refresh() {
    const settings = read();
    if (scene !== model.get("_scene")) {
      explorer?.pause();
      scene = model.get("_scene");
      explorer = mount(host, scene, settings, tell);
    } else if (SETTINGS.some((key) => settings[key] !== explorer.settings[key])) explorer.update(settings);
  }
  for (const key of ["_scene", ...SETTINGS]) model.on(`change:${key}`, refresh);
  refresh();
}

export default { render };
