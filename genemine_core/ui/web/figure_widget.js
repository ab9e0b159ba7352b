function themeOf(node) {
  const [red] = getComputedStyle(node).color.match(/\d+/g);
  return red > 128 ? "dark" : "light";
}

export default function ({ parentElement: parent, data }) {
  const pdf = async (json, column) => (await ask(`${parent.offer}/figure.pdf`, await svgFile(json, column))).blob();
  const csv = async () => (await ask(`${parent.offer}/table.csv`)).blob();
  parent.offer = data.offer;
  parent.view ??= figureView(parent, { svg: svgFile, pdf, png: pngFile, csv }, loadPlotly());
  parent.view.show(data.json, themeOf(parent));
  return () => setTimeout(() => parent.isConnected || parent.view.remove());
}
