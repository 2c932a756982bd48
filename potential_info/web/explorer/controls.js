// The controls that all panels share.

const VIEWS = { weights: "Weights", potentialities: "Potentialities", compressed: "Compressed" };
const MOMENTS = { before: "Before assimilation", assimilated: "After assimilation", trained: "After training" };

/** A model's last recorded frame at or before `step`. */
const frameAt = (model, step) => model.steps.findLastIndex((recorded) => recorded <= step);

/** The steps that all models can show at once: none has left out the frame that it recorded for them. */
function stopsOf(models) {
  const steps = [...new Set(models.flatMap((model) => model.steps))].sort((a, b) => a - b);
  return steps.filter((step) => models.every((model) => model.frames.includes(frameAt(model, step))));
}

/** Play, pause and the slider. Play starts from the beginning, unless the reader has gone to a step. */
function player(steps, settings, set) {
  const position = () =>
    Math.max(
      0,
      steps.findLastIndex((step) => step <= settings.step),
    );
  const opening = settings.step;
  let timer, moved;
  function pause() {
    timer = clearInterval(timer);
    button.ariaLabel = "Play";
  }
  function go(to) {
    set({ step: steps[to % steps.length] });
    if (position() === steps.length - 1 || !button.isConnected) pause();
  }
  function play() {
    timer = setInterval(() => go(position() + 1), clamp(8000 / steps.length, 80, 400));
    button.ariaLabel = "Pause";
    go(moved || position() === 0 ? position() + 1 : 0);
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
    moved ||= settings.step !== opening;
    slider.value = position();
    slider.ariaValueText = label.textContent = `Step ${steps[position()]} of ${steps.at(-1)}`;
  }
  return { element: make("div.player", {}, button, slider, label, hint("player")), draw, pause };
}

function switcher(key, labels, settings, set) {
  const buttons = Object.entries(labels).map(([value, text]) =>
    make("button", { value, title: HINTS[value], onclick: () => set({ [key]: value }) }, text),
  );
  const line = hint();
  function draw() {
    buttons.forEach((button) => (button.ariaPressed = button.value === settings[key]));
    line.textContent = HINTS[settings[key]];
  }
  const group = make("div.switcher", { role: "group", "aria-label": key }, ...buttons);
  return { element: make("div.setting", {}, group, line), draw };
}

/** The page sees keys as pressed on `host`, not in a control, and would take them for its shortcuts. Commands pass. */
function keepKeys(host) {
  const isCommand = ({ key, ctrlKey, metaKey, shiftKey }) =>
    ctrlKey || metaKey || key === "Escape" || (shiftKey && key === "Enter");
  const keep = (event) => {
    if (!isCommand(event)) event.stopPropagation();
  };
  Object.assign(host, { onkeydown: keep, onkeypress: keep, onkeyup: keep });
}
