// The controls that all panels share.

const VIEWS = { weights: "Weights", potentialities: "Potentialities", compressed: "Compressed" };
const MOMENTS = { before: "Before assimilation", assimilated: "After assimilation", trained: "After training" };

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
