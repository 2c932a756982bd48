// Losses and measures over the steps.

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
