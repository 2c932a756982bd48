// A network's inputs: which are listed, and their collective weights.

const PAGE = 16;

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
