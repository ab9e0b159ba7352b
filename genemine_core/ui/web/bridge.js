// Joins reporting/web/figure.js, which stands before this text, to the dashboard's server.

const address = (path) => new URL(`genemine/${path}`, location.href).href;

function loadPlotly() {
  return (window.genemineLoading ??= new Promise((resolve, reject) => {
    document.head.append(element("script", { src: address("plotly.js"), onload: resolve, onerror: reject }));
  }));
}

async function ask(path, body) {
  const response = await fetch(address(path), { method: body ? "POST" : "GET", body });
  if (!response.ok) throw new Error(await response.text());
  return response;
}
