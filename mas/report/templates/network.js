(async () => {
  const [figure, data] = readReplay("network");
  const size = data.nodes?.length <= 8 ? 240 : 560, unit = size / 2.1;
  const top = data.nodes ? Math.max(...data.nodes.map(([, y, radius]) => y + radius)) + 0.05 : 0;
  const bottom = data.nodes ? Math.min(...data.nodes.map(([, y, radius]) => y - radius)) - 0.05 : 0;
  const context = surface(figure, size, data.nodes ? Math.ceil(unit * (top - bottom)) : size);
  const place = ([x, y]) => [size / 2 + unit * x, unit * (top - y)];
  const actions = atob(data.actions ?? "");
  const images = await Promise.all((data.images ?? []).map((source) => new Promise((loaded) => {
    const image = Object.assign(new Image(), { onload: () => loaded(image), src: source });
  })));

  const CLOSE_UP = 112;
  let closeUp = null;

  function drawLattice(frame) {
    const image = images[frame], side = closeUp ? CLOSE_UP : image.width;
    const corner = (closeUp ?? [0, 0]).map((share) => Math.round(share * (image.width - side)));
    context.imageSmoothingEnabled = side > size;
    context.drawImage(image, ...corner, side, side, 0, 0, size, size);
  }

  if (images[0]?.width > 2 * CLOSE_UP) {
    const canvas = figure.querySelector("canvas");
    Object.assign(canvas, { title: "Click to zoom", style: `${canvas.style.cssText} cursor: zoom-in` });
    canvas.addEventListener("click", (event) => {
      closeUp = closeUp ? null : [event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight];
      canvas.style.cursor = closeUp ? "zoom-out" : "zoom-in";
      drawLattice(figure.querySelector("input").valueAsNumber);
    });
  }

  function drawGraph(frame) {
    context.clearRect(0, 0, size, size);
    Object.assign(context, { strokeStyle: "#9aa5b1", lineWidth: data.edges.length < 100 ? 1.5 : 0.4 });
    context.beginPath();
    for (const [from, to] of data.edges) {
      context.moveTo(...place(data.nodes[from]));
      context.lineTo(...place(data.nodes[to]));
    }
    context.stroke();
    data.nodes.forEach(([x, y, radius], node) => {
      const action = actions.charCodeAt(frame * data.nodes.length + node), pixels = radius * unit;
      if (data.edges.length) disc(context, ...place([x, y]), pixels + 1, "white");
      disc(context, ...place([x, y]), pixels, data.colours[action] ?? "#d2d2d2");
      if (!data.labels.length) return;
      const isLight = parseInt((data.colours[action] ?? "#d2d2d2").slice(3, 5), 16) > 140;
      Object.assign(context, { fillStyle: isLight ? "#1f2933" : "white", font: "600 12px system-ui, sans-serif" });
      context.fillText(data.labels[node].slice(0, 8), ...place([x, y]), 1.8 * pixels);
    });
  }

  function keyEntry(frame, action) {
    const entry = document.createElement("span"), swatch = document.createElement("i");
    swatch.style.background = data.colours[action];
    entry.append(swatch, `${data.names[action]}: ${(100 * data.shares[frame][action]).toFixed(1)}%`);
    return entry;
  }

  // A crowd that ends all alike shows more as it was before.
  const lastMixed = data.shares.findLastIndex((shares) => Math.max(...shares) < 0.99);
  player(figure, data.rounds.length, lastMixed >= 0 && data.stills ? lastMixed : data.rounds.length - 1, (frame) => {
    (data.images ? drawLattice : drawGraph)(frame);
    const keyed = [...data.names.keys()].filter((action) => data.names.length <= 4 || data.shares[frame][action]);
    figure.querySelector(".key").replaceChildren(...keyed.map((action) => keyEntry(frame, action)));
    return `round ${data.rounds[frame].toLocaleString("en")}`;
  }, () => Math.max(150, 4000 / data.rounds.length));
})();
