function themeOf(node) {
  const [red] = getComputedStyle(node).color.match(/\d+/g);
  return red > 128 ? "dark" : "light";
}

export default function ({ parentElement: parent, data }) {
  const converted = (ending) => async (json, column) =>
    (await ask(`${parent.offer}/figure.${ending}`, await journalSvg(json, column))).blob();
  const csv = async () => (await ask(`${parent.offer}/table.csv`)).blob();
  const formats = { svg: svgFile, pdf: converted("pdf"), png: converted("png"), csv };
  parent.offer = data.offer;
  parent.view ??= figureView(parent, formats, loadPlotly());
  parent.view.show(data.json, themeOf(parent));
  return () => setTimeout(() => parent.isConnected || parent.view.remove());
}
