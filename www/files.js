// Files to and from the server, and text to the clipboard.
(() => {
  // The files given in this tab, newest first, to send again after a dropped connection.
  const given = new Map();

  function upload(input, file) {
    const transfer = new DataTransfer();
    transfer.items.add(file);
    input.files = transfer.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }

  // In the capture phase, to stop an oversized file before Shiny starts to send it.
  document.addEventListener(
    "change",
    (event) => {
      const input = event.target;
      const file = input.files?.[0];
      if (!file) return;
      if (file.size > +input.dataset.limit) {
        event.stopImmediatePropagation();
        input.value = "";
        const limit = Math.floor(input.dataset.limit / 1e6);
        Intraclass.notify(`${file.name} is over the limit of ${limit} MB. Leave out unused sheets or columns.`);
      } else {
        given.set(input.id, [file, ...(given.get(input.id) ?? []).filter((other) => other !== file)]);
      }
    },
    true,
  );

  // The whole page takes a drop, since a near miss would make the browser open the file.
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    const file = event.dataTransfer.files[0];
    if (!file) return;
    event.preventDefault();
    const zones = [...document.querySelectorAll(".drop-zone")].filter((zone) => zone.offsetParent);
    const zone = event.target.closest(".drop-zone") ?? (zones.length === 1 ? zones[0] : null);
    if (zone) upload(zone.querySelector("input"), file);
  });

  async function copy(button) {
    // The clipboard API exists only on HTTPS and on localhost.
    if (navigator.clipboard) await navigator.clipboard.writeText(button.dataset.copy);
    else {
      getSelection().selectAllChildren(button.closest(".copyable").lastElementChild);
      document.execCommand("copy");
    }
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }

  document.addEventListener("click", ({ target }) => {
    if (target.matches("[data-copy]")) copy(target);
    if (target.matches("[data-paste]")) {
      const module = target.closest("[data-module]");
      const cells = new File([module.querySelector("textarea").value], "pasted cells.txt", { type: "text/plain" });
      upload(module.querySelector("input[type=file]"), cells);
    }
  });

  // One message for each figure, since a websocket message has a size limit.
  Intraclass.sendPictures = async (button) => {
    button.disabled = true;
    for (const figure of button.closest(".report").querySelectorAll("icc-figure")) {
      const image = await figure.image("png", false).catch(() => null);
      if (image) await Intraclass.call(`${Intraclass.moduleOf(button)}-picture`, figure.dataset.title, image.split(",")[1]);
    }
    button.disabled = false;
  };

  Shiny.addCustomMessageHandler("resend", ({ id, name }) => {
    const file = given.get(id)?.find((one) => one.name === name);
    if (file) upload(document.getElementById(id), file);
  });

  Shiny.addCustomMessageHandler("download", ({ url }) => {
    Object.assign(document.createElement("a"), { href: url, download: "" }).click();
  });
})();
