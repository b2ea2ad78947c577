// The user's grid works like a spreadsheet's. Arrow keys move, a click, Enter, F2 or typing edits the cell
// that data-cell names, Enter keeps the change, and Escape gives it up.
(() => {
  const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

  function move(cell, [down, across]) {
    const row = cell.closest("tbody").rows[cell.parentElement.sectionRowIndex + down];
    const next = row?.cells[cell.cellIndex + across];
    (next?.querySelector("button") ?? next)?.focus();
  }

  const correct = (cell, address, text) =>
    Intraclass.call(`${Intraclass.moduleOf(cell)}-fill`, "corrections", { [address]: text });

  function edit(cell, typed) {
    const address = cell.dataset.cell;
    const before = cell.textContent;
    const grid = cell.closest(".grid");
    const input = Object.assign(document.createElement("input"), { value: typed ?? before, autocomplete: "off" });
    const shown = input.value;
    input.ariaLabel = `Edit ${address}`;
    cell.dataset.editing = "";
    cell.append(input);
    input.focus();
    if (typed === undefined) input.select();

    let isOpen = true;
    function close(keeps) {
      if (!isOpen) return;
      isOpen = false;
      const isChanged = typed === undefined ? input.value !== shown : input.value !== before;
      delete cell.dataset.editing;
      if (document.activeElement === input) cell.focus();
      input.remove();
      if (keeps && isChanged) correct(grid, address, input.value);
    }
    // Later, since the browser may be in the middle of removing the input.
    input.addEventListener("blur", () => queueMicrotask(() => close(true)));
    input.addEventListener("keydown", (event) => {
      event.stopPropagation();
      if (event.isComposing || !["Enter", "Escape", "Tab"].includes(event.key)) return;
      event.preventDefault();
      close(event.key !== "Escape");
      if (event.key === "Tab") move(cell, event.shiftKey ? STEPS.ArrowLeft : STEPS.ArrowRight);
    });
  }

  document.addEventListener("click", ({ target }) => {
    if (target.matches(".grid [data-cell]:not([data-editing])")) edit(target);
  });

  document.addEventListener("keydown", (event) => {
    const cell = event.target.closest?.(".grid tbody :is(td, th)");
    if (!cell || event.ctrlKey || event.metaKey || event.altKey) return;
    const { key } = event;
    if (key in STEPS) move(cell, STEPS[key]);
    else if (!cell.dataset.cell) return;
    else if (key === "Enter" || key === "F2") edit(cell);
    else if (key === "Delete" || key === "Backspace") edit(cell, "");
    else if (key.length === 1 && key !== " ") edit(cell, key);
    else return;
    event.preventDefault();
  });
})();
