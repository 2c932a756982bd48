// A network's inputs: which are listed, and their collective weights.

const PAGE = 16;

/** Which inputs are listed: a page of those whose names hold the search text, in the shown network's order. */
function pager(model, redraw) {
  const [noun, one] = model.folded ? ["column", "a column"] : ["input", "an input"];
  let start = 0;
  const found = ({ order }) => order.filter((i) => model.inputs[i].toLowerCase().includes(search.value.toLowerCase()));
  const turn = (pages) => {
    start += pages * PAGE;
    redraw();
  };
  const oninput = () => {
    start = 0;
    redraw();
  };
  const back = make("button", { "aria-label": `Previous ${noun}s`, onclick: () => turn(-1) }, "‹");
  const next = make("button", { "aria-label": `Next ${noun}s`, onclick: () => turn(1) }, "›");
  const search = make("input", {
    type: "search",
    placeholder: `Find ${one}`,
    "aria-label": `Find ${one}`,
    oninput,
  });
  const place = make("span");
  const element = make("div.pager", {}, search, back, next, place);
  element.hidden = model.inputs.length <= PAGE;
  const draw = ({ network }) => {
    const count = found(network).length;
    const end = Math.min(start + PAGE, count);
    place.textContent = end
      ? `${start + 1}–${end} of ${count} ${noun}s, strongest first at the chosen step, ${model.steps[network.chosen]}`
      : `No ${noun} has that name`;
    [back.disabled, next.disabled] = [start === 0, end === count];
  };
  return { element, draw, listed: (network) => found(network).slice(start, start + PAGE) };
}

/** All layers multiplied out: a bar for each input. */
function collective(model, aim) {
  const grid = make("div.bars");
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
    const { values, largest } = aim.product(weights);
    for (const { row, bar, number } of bars) {
      bar.className = values[row] < 0 ? "negative" : "positive";
      bar.style.width = `${Number.isFinite(values[row]) ? (50 * Math.abs(values[row])) / (largest || 1) : 0}%`;
      number.textContent = format(values[row]);
    }
  }
  const heading = make("h4", {}, "Collective weights", aim.element);
  return { element: make("section.collective", {}, heading, hint("collective"), grid), draw };
}
