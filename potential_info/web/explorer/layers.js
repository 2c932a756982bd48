// A network's layers: all at once, and one enlarged.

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
  return { element: make("div", {}, hint("overview"), row), draw };
}

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** One layer, large, with names at its edges and a value under the pointer or the arrow keys. */
function enlarged(model) {
  const [heading, legend] = [make("h4"), make("div.legend")];
  const grid = make("div.matrix", {
    tabindex: 0,
    role: "application",
    "aria-label": "Read weights with the arrow keys",
    onfocus: () => move(0, 0),
    onblur: forget,
    onkeydown: (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      move(...ARROWS[event.key]);
    },
  });
  const tip = make("div.tip", { role: "status", hidden: "" });
  const ring = make("i.ring");
  const spreads = make(
    "p.hint",
    {},
    "How much what a column sends to a unit varies over the table. This spread has no sign: the column’s curve shows the direction.",
  );
  const element = make("section.enlarged", {}, heading, spreads, hint("enlarged"), grid, legend, tip);
  let built, strips, shown, pointed;

  const unit = (level, index) => {
    if (level === 0) return model.inputs[index];
    return level === model.sizes.length - 1 ? model.outputs[index] : `unit ${index + 1}`;
  };

  function move(down, right) {
    if (!strips.length) return;
    const at = strips.findIndex(({ canvas }) => canvas === pointed?.canvas);
    const column = clamp((pointed?.column ?? 0) + right, 0, shown.matrix.columns - 1);
    pointed = { ...strips[clamp(at + down, 0, strips.length - 1)], column };
    describe();
  }

  function forget() {
    pointed = undefined;
    describe();
  }

  function build(from, to, rows, columns) {
    const every = (count, labels) => 2 ** Math.max(0, Math.ceil(Math.log2(count / labels)));
    const named = to === model.sizes.length - 1 && columns <= 4;
    const tops = range(columns).map((j) => (named ? unit(to, j) : j % every(columns, 12) ? "" : String(j + 1)));
    const point = (row, canvas) => (event) => {
      pointed = { row, column: Math.floor(placeIn(canvas, event)[0] * columns), canvas };
      describe();
    };
    const onpointerleave = (event) => {
      if (event.pointerType === "mouse") forget();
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
    const level = (k) =>
      k === 0
        ? model.folded
          ? "the table’s columns"
          : "inputs"
        : k === matrices.length
          ? "outputs"
          : `hidden layer ${k}`;
    const what = from < layer ? `Layers 1–${to} multiplied out` : `Layer ${to}`;
    heading.replaceChildren(what, make("small", {}, `from ${level(from)} (down) to ${level(to)} (across)`));
    spreads.hidden = !matrix.unsigned;
    const signed = view !== "potentialities" && !matrix.unsigned;
    const scale = make(signed ? "i" : "i.unsigned");
    legend.replaceChildren(format(signed ? -matrix.largest : 0), scale, format(matrix.largest));
    describe();
  }
  return { element, draw };
}
