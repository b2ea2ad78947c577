// The Guide's sliders report while they are dragged, and its contents lead to the chapters.
(() => {
  const guide = document.querySelector(".guide");

  // One call at a time, with the newest position, so that a slow connection builds up no queue.
  const moved = new Set();
  let sending = false;
  guide.addEventListener("input", async ({ target }) => {
    // Safari gives a dragged slider no focus, and only a focused input keeps its value through an update.
    target.focus({ preventScroll: true });
    moved.add(target);
    if (sending) return;
    sending = true;
    for (const slider of moved) {
      moved.delete(slider);
      await Intraclass.call(`${Intraclass.moduleOf(slider)}-set`, slider.name, slider.value);
    }
    sending = false;
  });
  // A call that a dropped connection cut off is never answered.
  $(document).on("shiny:sessioninitialized", () => (sending = false));

  guide.addEventListener("click", ({ target }) => {
    if (!target.dataset.chapter) return;
    const heading = guide.querySelectorAll("article h2")[target.dataset.chapter];
    heading.parentElement.scrollIntoView();
    heading.focus({ preventScroll: true });
  });
})();
