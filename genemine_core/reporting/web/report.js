// Shows the report's figures. figure.js stands before this text.

// There is no server here to make a PDF, but each browser's print dialog saves one.
async function printFigure(json, column) {
  const svg = await journalSvg(json, column);
  document.querySelector("iframe")?.remove();
  const frame = element("iframe", { style: "position: fixed; width: 0; height: 0; border: 0" });
  document.body.append(frame);
  const page = `@page { size: ${svg.getAttribute("width")} ${svg.getAttribute("height")}; margin: 0 }`;
  frame.contentDocument.head.append(element("style", {}, `${page} body { margin: 0 } svg { position: fixed }`));
  frame.contentDocument.body.append(svg);
  frame.contentWindow.print();
}

const darkScreen = matchMedia("screen and (prefers-color-scheme: dark)");
for (const holder of document.querySelectorAll(".figure")) {
  const { json, csv } = JSON.parse(holder.firstChild.textContent);
  const formats = { svg: svgFile, pdf: printFigure, png: pngFile, csv: () => new Blob([csv], { type: "text/csv" }) };
  const view = figureView(holder, formats, Promise.resolve());
  const show = () => view.show(json, darkScreen.matches ? "dark" : "light");
  darkScreen.addEventListener("change", show);
  show();
  setTimeout(view.drawNow); // Also those out of view, so that a printed report has them all.
}
