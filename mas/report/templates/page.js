// What every figure and table has: links to save it, a note beside the pointer, and a form for phones and for paper.

const PNG_PIXELS_PER_INCH = 200, CSS_PIXELS_PER_INCH = 96, MOST_PRINTED_ROWS = 200;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function swatch(colour) {
  const dot = element("i");
  dot.style.background = colour;
  return dot;
}

const dataOf = (figure) => JSON.parse(figure.querySelector("script").textContent);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const leastBy = (items, size) => items.reduce((best, item) => (size(item) < size(best) ? item : best));

// A note on a place in a picture, in CSS pixels from its corner. It keeps to the side with more room.
function pointer(picture) {
  const ring = element("span", { className: "ring" }), note = element("div", { className: "note", role: "status" });
  const hide = () => { ring.hidden = note.hidden = true; };
  picture.append(ring, note);
  picture.tabIndex = 0;
  picture.addEventListener("blur", hide);
  // A finger leaves as it lifts, and its note should stay to be read.
  picture.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hide());
  picture.addEventListener("keydown", (event) => event.key === "Escape" && hide());
  addEventListener("resize", hide);
  hide();
  return (x, y, ...lines) => {
    if (!lines.length) return hide();
    ring.hidden = note.hidden = false;
    note.replaceChildren(...lines);
    Object.assign(ring.style, { left: `${x}px`, top: `${y}px` });
    const left = clamp(x < picture.clientWidth / 2 ? x + 14 : x - 14 - note.offsetWidth, 0, picture.clientWidth - note.offsetWidth);
    const top = y > note.offsetHeight + 14 ? y - 14 - note.offsetHeight : y + 14;
    Object.assign(note.style, { left: `${left}px`, top: `${top}px` });
  };
}

// Calls back with the place of a mouse, finger or pen in a picture.
function onPointing(picture, pointed) {
  for (const type of ["pointermove", "pointerdown"]) {
    picture.addEventListener(type, (event) => {
      const { left, top } = picture.getBoundingClientRect();
      pointed(event.clientX - left, event.clientY - top);
    });
  }
}

// Calls back with an arrow key's direction, in which y grows downwards.
function onArrows(picture, pressed) {
  const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  picture.addEventListener("keydown", (event) => {
    if (!steps[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    pressed(...steps[event.key], event.shiftKey);
  });
}

function asPng(source) {
  const scale = PNG_PIXELS_PER_INCH / CSS_PIXELS_PER_INCH;
  const [width, height] = source.naturalWidth ? [scale * source.naturalWidth, scale * source.naturalHeight] : [source.width, source.height];
  const canvas = element("canvas", { width: Math.round(width), height: Math.round(height) }), context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(source, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

for (const figure of document.querySelectorAll("figure")) {
  const source = figure.querySelector(".wide, canvas"), name = figure.dataset.name;
  const png = element("a", { download: `${name}.png`, href: "data:,", onclick: () => { png.href = asPng(source); } }, "PNG");
  const svg = source.src ? [element("a", { download: `${name}.svg`, href: source.src }, "SVG"), " "] : [];
  figure.querySelector(".files").append("Save as ", ...svg, png);
}

// On a phone each row becomes a card, in which a cell needs its column's name beside it.
for (const table of document.querySelectorAll("table")) {
  [...table.tHead.rows[0].cells].forEach((cell, column) => {
    const rule = `#${table.closest("section").id} td:nth-child(${column + 1})::before { content: "${CSS.escape(cell.textContent)}" }`;
    document.styleSheets[0].insertRule(rule);
  });
  table.classList.add("named");
}

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open ||= details.querySelector("tbody").rows.length <= MOST_PRINTED_ROWS;
});
