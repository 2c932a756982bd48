// A figure or diagram that was shrunk to fit returns to its own size on a tap, and scrolls sideways in its frame.

const PICTURE = "img, svg.mermaid-js";
const LEGIBLE = 0.85; // a picture at this share of its own size needs no enlarging

const ownWidth = (picture) => picture.naturalWidth ?? picture.viewBox.baseVal.width;

/** Keeps the point at `x` where it is on the screen. */
function toggle(frame, picture, x) {
  const before = picture.getBoundingClientRect();
  const enlarged = frame.classList.toggle("enlarged");
  picture.style.minWidth = enlarged ? `${ownWidth(picture)}px` : "";
  frame.scrollLeft = (x - before.left) * (ownWidth(picture) / before.width - 1);
}

function equip(frame) {
  const button = Object.assign(document.createElement("button"), { className: "enlarge", hidden: true });
  const picture = () => frame.querySelector(PICTURE);
  const offer = () => {
    button.hidden = !picture() || ownWidth(picture()) * LEGIBLE <= frame.clientWidth;
    button.textContent = frame.matches(".enlarged") ? "Fit to the page" : "Enlarge";
  };
  const tapped = (x) => {
    if (!button.hidden) toggle(frame, picture(), x);
    offer();
  };
  frame.classList.add("frame");
  frame.after(button);
  frame.addEventListener("click", (event) => tapped(event.clientX));
  button.addEventListener("click", () => tapped(frame.getBoundingClientRect().left));
  new ResizeObserver(offer).observe(frame);
}

// Mermaid has yet to draw its diagrams, each of which will take its source's place.
for (const picture of document.querySelectorAll("main img, main .mermaid-js")) equip(picture.parentElement);
