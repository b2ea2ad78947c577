// Slots hold HTML from the server. New HTML is patched over the old, so that focus, typing,
// scroll position, open panels and unchanged figures all survive an update.
(() => {
  const identity = (node) => `${node.nodeName} ${node.getAttribute?.("name")} ${node.dataset?.panel}`;
  const browserOwns = (node, name) => name === "open" || (name === "hidden" && "panel" in node.dataset);

  function patchChildren(parent, fresh) {
    const wanted = [...fresh.childNodes];
    wanted.forEach((node, index) => {
      const old = parent.childNodes[index];
      if (!old) parent.append(node);
      else if (identity(old) !== identity(node)) old.replaceWith(node);
      else if (old.nodeType === Node.ELEMENT_NODE) patch(old, node);
      else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
    });
    while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
  }

  function patch(old, fresh) {
    if ("editing" in old.dataset && old.dataset.cell === fresh.dataset.cell) return;
    const { value, checked } = fresh;
    for (const name of old.getAttributeNames())
      if (!fresh.hasAttribute(name) && !browserOwns(old, name)) old.removeAttribute(name);
    for (const { name, value } of fresh.attributes)
      if (old.getAttribute(name) !== value && !browserOwns(old, name)) old.setAttribute(name, value);
    if (old.localName !== "icc-figure") patchChildren(old, fresh);
    if (old.type === "checkbox") old.checked = checked;
    else if (old.matches("select, input:not(:focus), textarea:not(:focus)")) old.value = value;
  }

  // What was typed for one question outlasts the answer to another, even if its form moves.
  const answerFields = (slot) => [...slot.querySelectorAll(".question :is(input, select)")];
  const fieldKey = (field) => JSON.stringify([field.form?.dataset.args, field.name, field.defaultValue]);

  function keepingAnswers(slot, update) {
    const edited = answerFields(slot).filter(Intraclass.isEdited);
    const typed = new Map(edited.map((field) => [fieldKey(field), { value: field.value, checked: field.checked }]));
    update();
    for (const field of answerFields(slot)) Object.assign(field, typed.get(fieldKey(field)));
  }

  function fill(slot, html) {
    const template = document.createElement("template");
    template.innerHTML = html;
    keepingAnswers(slot, () => patchChildren(slot, template.content));
    slot.dispatchEvent(new Event("slot-filled", { bubbles: true }));
  }

  Shiny.addCustomMessageHandler("slots", (slots) => {
    for (const [id, html] of Object.entries(slots)) {
      const slot = document.getElementById(id);
      if (slot) fill(slot, html);
    }
  });
})();
