// Draws a figure with its downloads. The dashboard and the report share it.

const THEMES = {
  light: { ink: "#1f2328", paper: "#ffffff", faint: "#e4e7eb" },
  dark: { ink: "#e6e9ee", paper: "#11151b", faint: "#2c343f" },
};
// On a dark ground, the colour scales must brighten with the value.
const DARK_SCALES = {
  "#6bb1dc": "#1f5f8f",
  "#0a5a9c": "#7cc4f5",
  "#f0a060": "#96501c",
  "#b84500": "#ffab66",
  "#5cc2a0": "#1f7a5e",
  "#00684b": "#7fe6bf",
};
const COLUMN_MM = { single: 89, double: 183 };
const FONT_PX = 12;
// At this many layout pixels a millimetre, the font prints at 7 points.
const PX_PER_MM = (FONT_PX / 7) * (72 / 25.4);
// A crowded figure is drawn wider and scaled down, but never below 5 points.
const MOST_SHRINKING = 7 / 5;
const LEGEND = { row: 19, key: 46, letter: 6.2, indent: 80 };
const DPI = 300;
const MOST_VECTOR_CELLS = 10000;
// A canvas states no resolution, so this pHYs chunk goes in after the PNG's header.
const PNG_300_DPI = new Uint8Array([0, 0, 0, 9, 112, 72, 89, 115, 0, 0, 46, 35, 0, 0, 46, 35, 1, 120, 165, 63, 118]);
const PNG_HEADER_BYTES = 33;
const CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  typesetMath: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]],
};

function template({ ink, paper, faint }) {
  const axis = {
    automargin: true,
    gridcolor: faint,
    linecolor: ink,
    tickcolor: ink,
    ticklabelstandoff: 3,
    zerolinecolor: faint,
    title: { standoff: 8 },
  };
  return {
    layout: {
      font: { family: "Arial, Helvetica, 'Liberation Sans', sans-serif", size: FONT_PX, color: ink },
      paper_bgcolor: paper,
      plot_bgcolor: paper,
      colorway: ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e6a100", "#56b4e9", "#7a5fd0", "#999933"],
      margin: { l: 12, r: 16, t: 16, b: 12 },
      xaxis: axis,
      yaxis: axis,
      legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", itemsizing: "constant", maxheight: 1000 },
      hovermode: "closest",
      hoverlabel: { namelength: -1 },
      shapedefaults: { line: { color: ink, width: 1 } },
      annotationdefaults: { arrowcolor: ink },
    },
    data: {
      bar: [{ marker: { line: { width: 0 } } }],
      heatmap: [{ colorbar: { thickness: 12, outlinewidth: 0, title: { side: "right" } } }],
    },
  };
}

// A fresh copy of the figure at this width, with the light theme's colours swapped for this theme's.
function themed(json, theme, width) {
  const neutrals = Object.entries(THEMES.light).map(([role, colour]) => [colour, THEMES.dark[role]]);
  const swaps = theme === "dark" ? { ...Object.fromEntries(neutrals), ...DARK_SCALES } : {};
  const figure = JSON.parse(json.replace(/"(#[0-9a-f]{6})"/g, (_, colour) => `"${swaps[colour] ?? colour}"`));
  const height = figure.height + LEGEND.row * (legendRows(figure, width) - 1);
  figure.layout = { ...figure.layout, width, height, template: template(THEMES[theme]) };
  return figure;
}

// Plotly takes a long legend's room from the plot, so the figure grows by as much.
function legendRows({ data, layout }, width) {
  if (layout.showlegend === false || layout.legend?.orientation === "v") return 1;
  const listed = data.filter((trace) => trace.name && trace.showlegend !== false && trace.type !== "heatmap");
  const widths = listed.map((trace) => LEGEND.key + LEGEND.letter * String(trace.name).length);
  const room = width - LEGEND.indent;
  if (widths.reduce((sum, one) => sum + one, 0) <= room) return 1;
  return Math.ceil(widths.length / Math.max(1, Math.floor(room / Math.max(...widths))));
}

// The figure as an SVG element with live text, on white, sized in millimetres for a journal's column.
async function journalSvg(json, column) {
  const natural = COLUMN_MM[column] * PX_PER_MM;
  const width = Math.round(Math.min(Math.max(natural, JSON.parse(json).least_width), natural * MOST_SHRINKING));
  const { data, layout } = themed(json, "light", width);
  const height = layout.height;
  const url = await Plotly.toImage({ data, layout, config: CONFIG }, { format: "svg", width, height });
  const text = decodeURIComponent(url.slice(url.indexOf(",") + 1));
  const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.setAttribute("width", `${COLUMN_MM[column]}mm`);
  svg.setAttribute("height", `${((COLUMN_MM[column] * height) / width).toFixed(2)}mm`);
  await Promise.all([...svg.querySelectorAll("image")].map(sharpen));
  return svg;
}

// Plotly gives a heatmap one pixel a cell, which drawing programs and some PDF viewers blur.
async function sharpen(node) {
  const image = await loadImage(node.getAttribute("xlink:href"));
  if (image.width * image.height <= MOST_VECTOR_CELLS) return node.replaceWith(vectorCells(node, image));
  const [width, height] = ["width", "height"].map((side) => {
    const wanted = (node.getAttribute(side) / PX_PER_MM / 25.4) * DPI;
    return image[side] * Math.ceil(wanted / image[side]);
  });
  node.setAttribute("xlink:href", paint(image, width, height).toDataURL());
}

// A rectangle for each run of equal cells. It reaches under its painted neighbours, so that no seam shows.
function vectorCells(node, image) {
  const { width: columns, height: rows } = image;
  const cells = new Uint32Array(paint(image, columns, rows).getContext("2d").getImageData(0, 0, columns, rows).data.buffer);
  const [left, top, width, height] = ["x", "y", "width", "height"].map((name) => Number(node.getAttribute(name)));
  const [across, down] = [width / columns, height / rows];
  const painted = (row, column) => row < rows && column < columns && cells[row * columns + column] >>> 24 > 0;
  const group = document.createElementNS(node.namespaceURI, "g");
  for (let row = 0; row < rows; row++) {
    for (let column = 0, end = 1; column < columns; column = end++) {
      if (!painted(row, column)) continue;
      const cell = cells[row * columns + column];
      while (end < columns && cells[row * columns + end] === cell) end++;
      const box = {
        x: left + column * across,
        y: top + row * down,
        width: (end - column + (painted(row, end) ? 0.3 : 0)) * across,
        height: (painted(row + 1, column) && painted(row + 1, end - 1) ? 1.3 : 1) * down,
      };
      const rect = group.appendChild(document.createElementNS(node.namespaceURI, "rect"));
      for (const [name, value] of Object.entries(box)) rect.setAttribute(name, value.toFixed(2));
      rect.setAttribute("fill", `rgb(${cell & 255},${(cell >> 8) & 255},${(cell >> 16) & 255})`);
    }
  }
  return group;
}

async function loadImage(src) {
  const image = element("img", { src });
  await image.decode();
  return image;
}

function paint(image, width, height) {
  const canvas = element("canvas", { width, height });
  const context = Object.assign(canvas.getContext("2d"), { imageSmoothingEnabled: false });
  context.drawImage(image, 0, 0, width, height);
  return canvas;
}

function svgBlob(svg) {
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

async function pngBlob(svg) {
  const [width, height] = ["width", "height"].map((side) => Math.round((parseFloat(svg.getAttribute(side)) / 25.4) * DPI));
  const large = svg.cloneNode(true);
  large.setAttribute("width", width);
  large.setAttribute("height", height);
  const url = URL.createObjectURL(svgBlob(large));
  const canvas = paint(await loadImage(url), width, height);
  URL.revokeObjectURL(url);
  const png = await (await new Promise((resolve) => canvas.toBlob(resolve))).arrayBuffer();
  return new Blob([png.slice(0, PNG_HEADER_BYTES), PNG_300_DPI, png.slice(PNG_HEADER_BYTES)], { type: "image/png" });
}

const svgFile = async (json, column) => svgBlob(await journalSvg(json, column));
const pngFile = async (json, column) => pngBlob(await journalSvg(json, column));

function columnChoice() {
  const widths = Object.entries(COLUMN_MM).map(([value, mm]) => element("option", { value }, `${value} column, ${mm} mm`));
  return Object.assign(element("select", { ariaLabel: "Width of downloaded figures" }, ...widths), { value: "double" });
}

function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// `formats` maps a file ending to an async function of (json, column) that gives the file's Blob.
// `plotly` is a promise that Plotly has loaded. Returns a function that shows a figure's JSON in a theme.
function figureView(parent, formats, plotly) {
  const title = element("strong");
  const caption = element("figcaption");
  const problem = element("div", { className: "gm-problem", role: "alert" });
  const plot = element("div", { className: "gm-plot" });
  const column = columnChoice();
  let shown = {};
  let drawn = {};
  let visible = false;

  const buttons = Object.entries(formats).map(([ending, make]) => {
    const button = element("button", { type: "button", title: `Download as ${ending.toUpperCase()}` }, ending.toUpperCase());
    button.onclick = async () => {
      button.disabled = true;
      problem.textContent = "";
      try {
        await plotly;
        const file = await make(shown.json, column.value);
        if (file) save(file, `${frame.dataset.figure}.${ending}`);
      } catch (error) {
        problem.textContent = `The download failed. ${error.message}`;
      }
      button.disabled = false;
    };
    return button;
  });
  const tools = element("span", { className: "gm-tools" }, column, ...buttons);
  const frame = element("figure", { className: "gm-figure" }, element("header", {}, title, tools), problem, plot, caption);
  parent.append(frame);

  // Figures in closed tabs or far down the page wait until they come into view.
  async function draw() {
    await plotly;
    const width = plot.clientWidth;
    if (!visible || !width || (drawn.json === shown.json && drawn.theme === shown.theme && drawn.width === width)) return;
    drawn = { ...shown, width };
    const { data, layout } = themed(shown.json, shown.theme, width);
    plot.style.height = `${layout.height}px`;
    await Plotly.react(plot, data, layout, CONFIG);
    frame.dataset.state = "drawn";
  }
  const watchers = [
    new IntersectionObserver((seen) => ((visible = seen.at(-1).isIntersecting), draw()), { rootMargin: "100px" }),
    new ResizeObserver(draw),
  ];
  watchers.forEach((watcher) => watcher.observe(plot));

  return {
    show(json, theme) {
      if (json !== shown.json) {
        const figure = JSON.parse(json);
        title.textContent = plot.ariaLabel = figure.title;
        caption.textContent = figure.caption;
        if (!drawn.json) plot.style.height = `${figure.height}px`;
        Object.assign(frame.dataset, { figure: figure.name, state: "waiting" });
      }
      shown = { json, theme };
      draw();
    },
    drawNow() {
      visible = true;
      return draw();
    },
    remove() {
      watchers.forEach((watcher) => watcher.disconnect());
      if (drawn.json) Plotly.purge(plot);
      frame.remove();
    },
  };
}
