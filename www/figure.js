// <icc-figure data-spec="..."> draws Plotly JSON once it is in view. The offline report uses it too.
(() => {
  const PRINT_WIDTH = 760;
  const CONFIG = {
    displaylogo: false,
    // The default mode bar has a button that uploads the figure to Plotly's cloud.
    showSendToCloud: false,
    modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]],
  };

  // The app runs this large script only when a figure is first needed. The offline report holds it already.
  let loading;
  const plotly = () =>
    window.Plotly ??
    (loading ??= new Promise((ready) => {
      const script = document.createElement("script");
      script.src = document.getElementById("plotly-script").href;
      script.onload = ready;
      script.onerror = () => ready((loading = null));
      document.head.append(script);
    }));

  class IccFigure extends HTMLElement {
    static observedAttributes = ["data-spec"];

    connectedCallback() {
      this.canvas = document.createElement("div");
      const saves = document.createElement("div");
      saves.className = "figure-saves";
      saves.append(this.saveButton("png"), this.saveButton("svg"));
      this.replaceChildren(this.canvas, saves);
      this.watcher = new ResizeObserver(() => this.draw());
      this.watcher.observe(this);
    }

    disconnectedCallback() {
      this.watcher.disconnect();
      window.Plotly?.purge(this.canvas);
    }

    attributeChangedCallback() {
      this.drawnWidth = 0;
      if (this.canvas) this.draw();
    }

    spec() {
      return JSON.parse(this.dataset.spec);
    }

    async draw() {
      if (this.clientWidth) await plotly();
      const width = this.clientWidth;
      if (!width || width === this.drawnWidth) return;
      this.drawnWidth = width;
      try {
        const { data, layout } = this.spec();
        await Plotly.react(this.canvas, data, { ...layout, width, height: +this.dataset.height }, CONFIG);
        // Text cannot be measured out of view, so a figure that was hidden meanwhile is drawn again.
        if (!this.clientWidth) this.drawnWidth = 0;
      } catch {
        this.canvas.textContent = "This figure could not be drawn. The numbers are not affected.";
      }
    }

    // A data URL of the figure at print size, whether or not it is in view.
    async image(format, titled) {
      await plotly();
      const { data, layout } = this.spec();
      let height = +this.dataset.height;
      if (titled) {
        const text = this.dataset.title.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
        layout.title = { text, x: 0.01, y: 1, yanchor: "top", pad: { t: 14 }, font: { size: 15 } };
        layout.margin.t += 60;
        height += 60;
      }
      return Plotly.toImage({ data, layout }, { format, width: PRINT_WIDTH, height, scale: format === "png" ? 3 : 1 });
    }

    saveButton(format) {
      const button = document.createElement("button");
      button.type = "button";
      button.textContent = format.toUpperCase();
      button.ariaLabel = `Save as ${button.textContent}`;
      button.addEventListener("click", async () => {
        const link = document.createElement("a");
        link.href = await this.image(format, true);
        link.download = `${this.dataset.title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.${format}`;
        link.click();
      });
      return button;
    }
  }

  customElements.define("icc-figure", IccFigure);
})();
