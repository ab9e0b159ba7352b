// The browser draws every figure, and the server adds the PDFs, tables, report and project file.
async function makeZip(offer, column, say) {
  say("Collecting the figures…");
  const [figures] = await Promise.all([ask(`${offer}/figures.json`).then((reply) => reply.json()), loadPlotly()]);
  const drawings = new FormData();
  for (const [place, [name, json]] of figures.entries()) {
    say(`Drawing figure ${place + 1} of ${figures.length}…`);
    const svg = await journalSvg(json, column);
    drawings.append(`${name}.svg`, svgBlob(svg));
    drawings.append(`${name}.png`, await pngBlob(svg));
  }
  say("Writing the tables and the report…");
  return (await ask(`${offer}/export.zip`, drawings)).blob();
}

export default function ({ parentElement: parent, data }) {
  parent.latest = data;
  if (parent.querySelector(".gm-zip")) return;
  const column = columnChoice();
  const status = element("span", { role: "status" });
  const button = element("button", { type: "button" }, "Download everything (zip)");
  button.onclick = async () => {
    const { offer, name } = parent.latest;
    button.disabled = true;
    try {
      save(await makeZip(offer, column.value, (text) => (status.textContent = text)), name);
      status.textContent = `Saved as ${name}.`;
    } catch (error) {
      status.textContent = `The download failed. ${error.message}`;
    }
    button.disabled = false;
  };
  parent.append(element("div", { className: "gm-zip" }, button, element("label", { className: "gm-tools" }, "Figures at", column), status));
}
