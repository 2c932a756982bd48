// Losses and measures over the steps.

const SLOP = 4; // pixels that a pointer may wander before it is dragging

/** Handlers that `seek` on a click or a sideways drag. A swipe up or down is left to scroll the page. */
function seeking(seek) {
  let start, dragging;
  const onpointerdown = (event) => {
    [start, dragging] = [event, false];
  };
  const onpointermove = (event) => {
    if (!event.buttons || !start) return;
    dragging ||= Math.abs(event.clientX - start.clientX) > Math.max(SLOP, Math.abs(event.clientY - start.clientY));
    if (dragging) seek(event);
  };
  return { onpointerdown, onpointermove, onclick: seek };
}

/** Lines over the steps, with a cursor that can be dragged. */
function chart(name, steps, heading, meaning, set) {
  const last = steps.at(-1) || 1;
  const seek = (event) => set({ step: Math.round(placeIn(plot, event)[0] * last) });
  const plot = make("svg", { viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none", ...seeking(seek) });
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
  return { element: make(`section.${name}`, {}, title, meaning, make("div.chart", {}, y, plot, x), keys), draw };
}
