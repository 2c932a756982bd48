// Brings the report to life. The page holds every finding as text; this adds the figures and the reader's choices.

/** The figure that `what` names: "column 3" or "pair 0", by place in the payload. */
function chartOf(model, side, what) {
  const [kind, place] = what.split(" ");
  const drawn = kind === "pair" ? pairChart(model, model.pairs[place], side) : columnChart(model, model.columns[place], side);
  return make("div", { class: "drawing" }, drawn);
}

function drawFigures(model, side, section) {
  for (const figure of section.querySelectorAll("figure[data-draw]:not(:has(.drawing))")) {
    figure.append(chartOf(model, side, figure.dataset.draw));
  }
}

function drawDecisions(model, side) {
  for (const [id, chart] of Object.entries({ calibration: calibrationChart, thresholds: thresholdChart })) {
    const figure = document.getElementById(id);
    if (!figure || !side.calibration) continue;
    figure.querySelector(".drawing")?.remove();
    figure.querySelector("bdi").textContent = `${figure.dataset.title} for ${side.subject}`;
    figure.append(make("div", { class: "drawing" }, chart(model, side)));
  }
}

/** The chooser of a column or a pair. Returns a function that turns it to another class. */
function chooser(model, panel, side) {
  const select = panel.querySelector("select"), figure = panel.querySelector("figure");
  const draw = () => {
    const [kind, place] = select.value.split(" "), doubted = kind === "column" && !side.notable[place] && model.doubt;
    const caption = make("figcaption", {}, make("bdi", {}, side.sentences[select.value] ?? doubted));
    figure.replaceChildren(caption, chartOf(model, side, select.value));
  };
  const turn = (shown) => {
    const chosen = select.value, option = (what, name) => make("option", { value: what, selected: what === chosen && "" }, name);
    const columns = (side = shown).order.map((i) => option(`column ${i}`, model.columns[i].name));
    const pairs = model.pairs.map((pair, i) => option(`pair ${i}`, pairName(model, pair)));
    select.replaceChildren(make("optgroup", { label: "Columns, the most important first" }, columns));
    if (pairs.length) select.append(make("optgroup", { label: "Pairs" }, pairs));
    draw();
  };
  select.addEventListener("change", draw);
  return turn;
}

function start(model, opening, decided) {
  const classes = document.getElementById("class");
  const panels = Object.entries({ "any-column": chooser, "what-if": whatIf })
    .filter(([id]) => document.getElementById(id))
    .map(([id, build]) => build(model, document.getElementById(id), model.sides[opening]));
  const turn = (place) => {
    for (const part of document.querySelectorAll("[data-class]")) {
      part.classList.toggle("away", Number(part.dataset.class) !== place);
      if (!part.classList.contains("away")) drawFigures(model, model.sides[place], part);
    }
    for (const panel of panels) panel(model.sides[place]);
  };
  classes?.addEventListener("change", () => {
    turn(classes.selectedIndex);
    drawDecisions(model, model.sides[classes.selectedIndex]);
  });
  turn(opening);
  drawDecisions(model, model.sides[decided]);
  document.documentElement.classList.add("live");
}

const payload = document.getElementById("payload");
start(await unpack(payload.textContent), Number(payload.dataset.opening), Number(payload.dataset.decided));
