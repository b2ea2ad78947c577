// Where the user is. The address names the page and its step, as in #biomarkers/spot/results, so that each is
// an entry in the history. A data-show button brings one data-panel of its data-group into view.
const Places = (() => {
  const shownPanels = new Map(TabStorage.read("panels"));
  const bodies = [...document.querySelectorAll("[data-page-body]")];
  const moduleOf = (element) => element.closest("[data-module]")?.dataset.module;
  const groupOf = (element) => `${moduleOf(element)} ${element.dataset.group}`;
  const stepsIn = (element) => [...element.querySelectorAll('[data-panel][data-group="step"]')];
  let body;

  function showPanels() {
    const groups = new Map();
    for (const panel of document.querySelectorAll("[data-panel]"))
      groups.set(groupOf(panel), [...(groups.get(groupOf(panel)) ?? []), panel]);
    const current = new Map();
    for (const [group, panels] of groups) {
      const shown = panels.find((panel) => panel.dataset.panel === shownPanels.get(group)) ?? panels[0];
      for (const panel of panels) panel.hidden = panel !== shown;
      current.set(group, shown);
    }
    for (const button of document.querySelectorAll(":is(.tab, .step, .crumb)[data-show]"))
      button.ariaCurrent = button.dataset.show === current.get(groupOf(button))?.dataset.panel ? "true" : null;
    TabStorage.write("panels", [...shownPanels]);
    return current;
  }

  function address() {
    const steps = stepsIn(body).filter((panel) => !panel.closest("[hidden]"));
    return `#${[body.dataset.pageBody, ...steps.map((panel) => panel.dataset.panel)].join("/")}`;
  }

  // A page that is named without a step opens where the user left it.
  function show(path) {
    const [name, ...steps] = path.split("/");
    const before = body;
    body = bodies.find((one) => one.dataset.pageBody === name) ?? bodies[0];
    for (const one of bodies) one.hidden = one !== body;
    for (const link of document.querySelectorAll(".top nav a"))
      link.ariaCurrent = link.hash === `#${body.dataset.pageBody}` ? "page" : null;
    document.title = `${document.querySelector(".top [aria-current]").textContent} · Intraclass`;
    let scope = body;
    for (const step of steps) {
      scope = stepsIn(scope).find((panel) => panel.dataset.panel === step);
      if (!scope) break;
      shownPanels.set(groupOf(scope), step);
    }
    showPanels();
    window.scrollTo(0, 0);
    if (body !== before) document.dispatchEvent(new Event("page-shown"));
  }

  function goTo(path) {
    show(path);
    if (address() !== location.hash) history.pushState(null, "", address());
  }

  function switchPanel(button) {
    shownPanels.set(groupOf(button), button.dataset.show);
    const panel = showPanels().get(groupOf(button));
    if (button.dataset.group === "step") goTo(body.dataset.pageBody);
    if (!button.offsetParent) panel.focus({ preventScroll: true });
    // On a phone, the last answer is a screen below the start of the next question.
    const hiddenAbove = parseFloat(getComputedStyle(panel).scrollMarginTop);
    if (hiddenAbove && panel.getBoundingClientRect().top < hiddenAbove) panel.scrollIntoView();
  }

  // Go to the page and panel that hold an element, and to this step of its module.
  function reveal(element, step) {
    for (let panel = element; (panel = panel.parentElement.closest("[data-panel]")); )
      shownPanels.set(groupOf(panel), panel.dataset.panel);
    if (step) shownPanels.set(`${moduleOf(element)} step`, step);
    goTo(element.closest("[data-page-body]").dataset.pageBody);
  }

  // A new study is asked its questions from the first.
  function startOver(module) {
    for (const group of shownPanels.keys())
      if (group.startsWith(`${module} `) && group !== `${module} step`) shownPanels.delete(group);
    showPanels();
  }

  function showAddress() {
    show(location.hash.slice(1));
    history.replaceState(null, "", address());
  }

  history.scrollRestoration = "manual";
  window.addEventListener("popstate", showAddress);
  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    if (!link || !bodies.some((one) => link.hash === `#${one.dataset.pageBody}`)) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(link.hash.slice(1));
  });
  document.addEventListener("slot-filled", showPanels);
  Shiny.addCustomMessageHandler("new-study", ({ module }) => startOver(module));
  showAddress();

  return { goTo, moduleOf, page: () => body.dataset.pageBody, reveal, startOver, switchPanel };
})();
