// The replay of a lattice or a graph.

const ABSENT_COLOUR = "#d2d2d2", CLOSE_UP = 112, MOST_LABELS = 150, LABEL_HEIGHT = 14;

// Both of these return a function that draws a frame at a size. They call `redraw` when the reader changes the view.
async function latticeView(figure, data, redraw) {
  const images = await Promise.all(data.images.map((source) => new Promise((loaded) => {
    const image = Object.assign(new Image(), { onload: () => loaded(image), src: source });
  })));
  const picture = figure.querySelector(".picture"), whole = images[0].width;
  let closeUp = null;
  if (whole > 2 * CLOSE_UP) {
    const button = element("button", { type: "button", className: "zoom", onclick: () => { zoom([0.5, 0.5]); picture.focus(); } }, "Zoom in");
    const zoom = (place) => {
      closeUp = closeUp ? null : place;
      [picture.style.cursor, button.textContent] = closeUp ? ["zoom-out", "Zoom out"] : ["zoom-in", "Zoom in"];
      redraw();
    };
    figure.querySelector(".play").after(button);
    figure.querySelector("figcaption .files").before("Click or tap a place to zoom in on it; the arrow keys move the close-up. ");
    Object.assign(picture, { tabIndex: 0, onclick: (event) => zoom([event.offsetX / picture.clientWidth, event.offsetY / picture.clientHeight]) });
    picture.style.cursor = "zoom-in";
    picture.addEventListener("keydown", (event) => event.key === "Enter" && zoom([0.5, 0.5]));
    onArrows(picture, (...step) => {
      closeUp = closeUp?.map((share, axis) => clamp(share + (step[axis] * CLOSE_UP) / 2 / (whole - CLOSE_UP), 0, 1));
      redraw();
    });
  }
  return (frame, size) => {
    const context = surface(figure, size, size), side = closeUp ? CLOSE_UP : whole;
    context.imageSmoothingEnabled = side > size;
    context.drawImage(images[frame], ...(closeUp ?? [0, 0]).map((share) => Math.round(share * (whole - side))), side, side, 0, 0, size, size);
  };
}

// Whole labels, the best connected first: within a dot if they fit, and else beside it wherever there is room.
function placeLabels(context, data, dots, width, height) {
  const taken = dots.map(([x, y, radius]) => [x, y, 1.4 * radius, 1.4 * radius]), labels = [];
  const isFree = ([x, y, across, down]) => Math.min(x, width - x) >= across / 2 && Math.min(y, height - y) >= down / 2
    && taken.every((box) => Math.abs(box[0] - x) >= (box[2] + across) / 2 || Math.abs(box[1] - y) >= (box[3] + down) / 2);
  for (const node of [...dots.keys()].sort((first, second) => data.degrees[second] - data.degrees[first]).slice(0, MOST_LABELS)) {
    const [x, y, radius] = dots[node], across = context.measureText(data.labels[node]).width;
    if (Math.max(across, 11) <= 1.8 * radius) {
      labels.push({ node, x, y, isInside: true });
      continue;
    }
    const [aside, above] = [radius + across / 2 + 2, radius + LABEL_HEIGHT / 2], inward = clamp(x, across / 2 + 1, width - across / 2 - 1);
    const places = [[inward, y + above], [inward, y - above], [x + aside, y], [x - aside, y]];
    const box = places.map((place) => [...place, across + 2, LABEL_HEIGHT]).find(isFree);
    if (!box) continue;
    taken.push(box);
    labels.push({ node, x: box[0], y: box[1], isInside: false });
  }
  return labels;
}

function graphView(figure, data) {
  const picture = figure.querySelector(".picture"), point = pointer(picture), actions = atob(data.actions);
  const top = Math.max(...data.nodes.map(([, y, radius]) => y + radius)), bottom = Math.min(...data.nodes.map(([, y, radius]) => y - radius));
  let dots, labels, laidOutAt, shown, chosen = -1;
  const actionOf = (node) => actions.charCodeAt(shown * data.nodes.length + node);

  function describe(node) {
    chosen = node;
    if (node < 0) return point();
    const [action, degree] = [data.names[actionOf(node)], data.degrees[node]];
    const doing = action ? `plays ${action}; ${degree.toLocaleString("en")} neighbour${degree === 1 ? "" : "s"}` : data.absent;
    point(dots[node][0], dots[node][1], element("div", { className: "chosen" }, data.labels[node]), element("div", {}, doing));
  }

  Object.assign(picture, { role: "group", ariaLabel: "The arrow keys go from agent to agent" });
  figure.querySelector("figcaption .files").before("Point at an agent for its label. ");
  onPointing(picture, (x, y) => {
    const gap = (node) => Math.hypot(dots[node][0] - x, dots[node][1] - y) - dots[node][2], nearest = leastBy([...dots.keys()], gap);
    describe(gap(nearest) < 12 ? nearest : -1);
  });
  onArrows(picture, (right, down) => describe((chosen + right + down + dots.length) % dots.length));

  return (frame, size) => {
    const unit = data.nodes.length <= 8 ? 115 : size / 2.1, margin = LABEL_HEIGHT + 2;
    const height = Math.ceil(unit * (top - bottom)) + 2 * margin, context = surface(figure, size, height);
    context.font = "600 12px system-ui, sans-serif";
    if (laidOutAt !== size) {
      dots = data.nodes.map(([x, y, radius]) => [size / 2 + unit * x, margin + unit * (top - y), unit * radius]);
      [labels, laidOutAt] = [data.edges.length ? placeLabels(context, data, dots, size, height) : [], size];
    }
    shown = frame;
    Object.assign(context, { strokeStyle: "#9aa5b1", lineWidth: data.edges.length < 100 ? 1.5 : 0.4 });
    context.beginPath();
    for (const [from, to] of data.edges) {
      context.moveTo(dots[from][0], dots[from][1]);
      context.lineTo(dots[to][0], dots[to][1]);
    }
    context.stroke();
    const colourOf = (node) => data.colours[actionOf(node)] ?? ABSENT_COLOUR;
    dots.forEach(([x, y, radius], node) => {
      if (data.edges.length) disc(context, x, y, radius + 1, "white");
      disc(context, x, y, radius, colourOf(node));
    });
    Object.assign(context, { strokeStyle: "white", lineWidth: 3, lineJoin: "round" });
    for (const { node, x, y, isInside } of labels) {
      if (!isInside) context.strokeText(data.labels[node], x, y);
      context.fillStyle = isInside && parseInt(colourOf(node).slice(3, 5), 16) <= 140 ? "white" : "#1f2933";
      context.fillText(data.labels[node], x, y);
    }
    if (!picture.querySelector(".note").hidden) describe(chosen);
  };
}

(async () => {
  const figure = document.getElementById("network"), data = dataOf(figure);
  const draw = await (data.images ? latticeView : graphView)(figure, data, () => redraw());
  const entry = (colour, text) => element("span", {}, swatch(colour), text);
  // A crowd that ends all alike shows more as it was before.
  const lastMixed = data.shares.findLastIndex((shares) => Math.max(...shares) < 0.99), isCrowd = !(data.nodes?.length <= 8);
  const redraw = player(figure, data.rounds.length, lastMixed >= 0 && isCrowd ? lastMixed : data.rounds.length - 1, (frame) => {
    draw(frame, Math.min(560, figure.clientWidth));
    const keyed = [...data.names.keys()].filter((action) => data.names.length <= 4 || data.shares[frame][action]);
    figure.querySelector(".key").replaceChildren(
      ...keyed.map((action) => entry(data.colours[action], `${data.names[action]}: ${(100 * data.shares[frame][action]).toFixed(1)}%`)),
      ...(data.absent ? [entry(ABSENT_COLOUR, data.absent)] : []),
    );
    return `round ${data.rounds[frame].toLocaleString("en")}`;
  }, () => Math.max(150, 4000 / data.rounds.length));
})();
