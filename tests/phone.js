// What a page shows on a narrow screen, as lists of texts. `test_site.py` runs it on every page.
async () => {
  const all = (selector) => [...document.querySelectorAll(`main ${selector}`)];
  for (const folded of all("details")) folded.open = true;
  document.body.getBoundingClientRect(); // the layout asks for the fonts
  await document.fonts.ready;

  const onScreen = (element) => {
    const { left, right } = element.getBoundingClientRect();
    return 0 <= left && left < right && right <= innerWidth;
  };
  const isCut = (math) => math.scrollWidth > math.clientWidth + 1 || !(onScreen(math) || math.closest("table"));
  const side = (cell) => getComputedStyle(cell).textAlign.replace("start", "left");
  const disagrees = (heading) => {
    const { right } = heading.getBoundingClientRect();
    const below = [...(heading.closest("table").tBodies[0]?.rows[0]?.cells ?? [])];
    return below.some((cell) => cell.getBoundingClientRect().right === right && side(cell) !== side(heading));
  };
  const verdicts = all("th").filter((heading) => heading.textContent === "Verdict");
  const texts = (elements) => elements.map((element) => element.textContent);
  return {
    "cut equations": all("math")
      .filter(isCut)
      .map((math) => `${math.scrollWidth} px: ${math.querySelector("annotation").textContent}`),
    misaligned: texts(all("thead th:not([colspan])").filter(disagrees)),
    verdicts: texts(verdicts),
    "verdicts off screen": texts(verdicts.filter((heading) => !onScreen(heading))),
  };
}
