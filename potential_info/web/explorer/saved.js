// The entry point of a copy that needs no kernel.

/** Draw in the place marked `key`, once a notebook has put it on the page, and hide the `still` picture, if any. */
function openSaved({ key, scene, settings, still }) {
  const observer = new MutationObserver(look);
  function look() {
    for (const host of document.querySelectorAll(`[data-explorer="${key}"]`)) {
      if (host.shadowRoot) continue;
      observer.disconnect();
      mount(host, scene, settings);
      if (still) host.append(make("style", {}, `img[src*="${still}"] { display: none }`));
    }
  }
  observer.observe(document, { childList: true, subtree: true });
  look();
}
