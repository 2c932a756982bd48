// The explorer draws a scene from `potential_info.explorer.page`, as a widget or in a page of its own.
// The scripts in this folder are joined into one, so they share their names.
// Each part builds its elements once and has a `draw` that updates them in place, so nothing flickers.

const NETWORKS = ["network", "other_network"];
const TEAMS = ["team", "other_team"];
const SETTINGS = ["step", "layer", "view", "moment", "measure", ...NETWORKS];
const UNSIGNED = "#8B5CC8";
const BROKEN = "#999999";

/** Draw `scene` inside `host`. `tell` hears the reader's changes, and the result's `update` makes others. */
function mount(host, scene, initial, tell) {
  const settings = { ...initial };
  const steps = stopsOf(scene.models);
  const stopAt = (wanted) => steps.findLast((step) => step <= wanted) ?? steps[0];
  const set = (changes) => {
    if ("step" in changes) changes.step = stopAt(changes.step);
    update(changes);
    tell?.(changes);
  };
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
    const step = stopAt(settings.step);
    controls.forEach((part) => part.draw());
    panels.forEach((part, index) => part.draw(step, { positive, negative, broken }, curves[index].lines, heights));
  }

  const elements = (parts) => parts.map((part) => part.element);
  const style = `--positive: ${scene.positive}; --negative: ${scene.negative}; --unsigned: ${UNSIGNED}`;
  const root = make(
    "div.explorer",
    { style },
    make("div.controls", {}, ...elements(controls)),
    make("div.panels", {}, ...elements(panels)),
  );
  keepKeys(host);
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
