// Choosing a rule or a violation lights up its tiles. Each panel says which, in `data-lights`.
for (const report of document.querySelectorAll(".unwritten:not(.live)")) {
  report.classList.add("live");
  const tabs = [...report.querySelectorAll("nav button")];
  const panels = [...report.querySelectorAll(".panel")];
  const states = ["lit", "marked", "wrong"];
  let shown = 0;
  let chosen = "";

  // Tiles come as a list of numbers, or as one bit each in base 64.
  const numbers = (packed = []) => {
    if (Array.isArray(packed)) return packed;
    const found = [];
    [...atob(packed)].forEach((byte, k) => {
      for (let bit = 0; bit < 8; bit++) if ((byte.charCodeAt(0) >> bit) & 1) found.push(8 * k + bit);
    });
    return found;
  };

  const draw = () => {
    for (const choice of report.querySelectorAll(".choice")) {
      choice.setAttribute("aria-pressed", choice.dataset.key === chosen);
    }
    tabs.forEach((tab, k) => tab.setAttribute("aria-pressed", k === shown));
    panels.forEach((panel, k) => (panel.hidden = k !== shown));
    const panel = panels[shown];
    if (!panel) return;
    panel.lights ??= JSON.parse(panel.dataset.lights);
    const light = panel.lights[chosen] ?? panel.lights[""] ?? {};
    const tiles = panel.querySelectorAll(".t");
    for (const state of states) {
      for (const tile of panel.querySelectorAll(`.t.${state}`)) tile.classList.remove(state);
      for (const k of numbers(light[state])) tiles[k].classList.add(state);
    }
    panel.classList.toggle("dimmed", Boolean(light.note));
    const note = panel.querySelector(".note");
    note.textContent = light.note || note.dataset.hint;
  };

  const choose = (key) => {
    chosen = key === chosen ? "" : key;
    draw();
    const first = chosen && panels[shown]?.querySelector("td.wrong, td.marked");
    if (first) first.scrollIntoView({ block: "nearest", inline: "nearest" });
  };

  report.addEventListener("click", ({ target }) => {
    const tab = tabs.indexOf(target.closest("nav button"));
    const choice = target.closest(".choice");
    if (tab >= 0) {
      shown = tab;
      if (chosen.startsWith("v")) chosen = "";
      draw();
    } else if (choice && !target.closest("code")) {
      choose(choice.dataset.key);
    }
  });
  report.addEventListener("keydown", (event) => {
    if (event.key === "Escape") choose("");
    if (["Enter", " "].includes(event.key) && event.target.matches(".choice")) {
      event.preventDefault();
      choose(event.target.dataset.key);
    }
  });
  draw();
}
