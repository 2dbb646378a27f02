// Draws what the server says. No rule of the game lives here.

const SQUARE = 100;
const MARGIN = { x: 52, y: 14 };
const HEADINGS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0], stay: [0, 0] };
const SIGNS = { up: "↑", down: "↓", left: "←", right: "→", stay: "•" };
const SMALLEST_LEGIBLE_SCALE = 0.9;
const FORWARD = { P: 1, C: -1 };

const part = (id) => document.getElementById(id);
const centre = ([x, y]) => [(x + 0.5) * SQUARE, (y + 0.5) * SQUARE];
const translation = (x, y) => `translate(${x}px, ${y}px)`;

function add(parent, tag, attributes) {
  const node = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return parent.appendChild(node);
}

export class Pitch {
  constructor({ width, height, goal_rows: rows }) {
    const grass = part("grass");
    const [right, bottom] = [width * SQUARE, height * SQUARE];
    const goal = { y: rows[0] * SQUARE, height: rows.length * SQUARE };
    this.nets = { P: right + 22, C: -22 };
    part("pitch").setAttribute("viewBox", [-MARGIN.x, -MARGIN.y, right + 2 * MARGIN.x, bottom + 2 * MARGIN.y].join(" "));
    for (let x = 0; x < width; x++) {
      for (let y = 0; y < height; y++) {
        add(grass, "rect", { x: x * SQUARE, y: y * SQUARE, width: SQUARE, height: SQUARE, class: `turf${(x + y) % 2}` });
      }
    }
    add(grass, "rect", { x: -42, width: 42, class: "net C", ...goal });
    add(grass, "rect", { x: right, width: 42, class: "net P", ...goal });
    for (const x of [0, right - SQUARE]) add(grass, "rect", { x, width: SQUARE, class: "chalk", ...goal });
    add(grass, "path", { d: `M0 0H${right}V${bottom}H0zM${right / 2} 0V${bottom}`, class: "chalk" });
    add(grass, "circle", { cx: right / 2, cy: bottom / 2, r: 62, class: "chalk" });
  }

  // With a scorer, the ball goes on into the net.
  show(position, scorer) {
    this.position = position;
    for (const player of "PC") part(player).style.transform = translation(...centre(position[player]));
    const [x, y] = centre(position[position.ball]);
    const inNet = scorer in this.nets;
    part("ball").style.transform = inNet ? translation(this.nets[scorer], y) : translation(x + 27 * FORWARD[position.ball], y + 20);
    part("pitch").classList.add("ready");
  }

  // A player whose move did not happen leans into it and falls back.
  lean(moves, after) {
    if (matchMedia("(prefers-reduced-motion)").matches) return;
    for (const player of "PC") {
      if (String(after[player]) !== String(this.position[player])) continue;
      const [x, y] = HEADINGS[moves[player]];
      part(player).firstChild.animate({ transform: ["none", translation(24 * x, 24 * y), "none"] }, 200);
    }
  }

  clear() {
    this.position = undefined;
    part("pitch").classList.remove("ready");
    this.showOdds({});
  }

  // In a line below the field, and around C too where the squares are large enough to read them there.
  showOdds(odds) {
    const likely = Object.entries(odds).filter(([, chance]) => chance >= 0.005);
    const text = (action, chance) => `${SIGNS[action]}\u00a0${Math.round(100 * chance)}%`;
    part("odds-line").textContent = likely.length ? `Odds: ${likely.map((entry) => text(...entry)).join("\u2002")}` : "\u00a0";
    part("odds").replaceChildren();
    if (!likely.length || part("pitch").getScreenCTM().a < SMALLEST_LEGIBLE_SCALE) return;
    const [x, y] = centre(this.position.C);
    for (const [action, chance] of likely) {
      const [dx, dy] = HEADINGS[action];
      const place = action === "stay" ? [x, y - 22] : [x + 61 * dx, y + 46 * dy];
      const tag = add(part("odds"), "g", { transform: `translate(${place})`, opacity: 0.8 + 0.2 * chance, "data-action": action });
      add(tag, "rect", { x: -27, y: -10, width: 54, height: 20, rx: 10 });
      add(tag, "text", {}).textContent = text(action, chance);
    }
  }

  // The move that a tap means: towards it from P's square.
  actionAt({ clientX, clientY }) {
    const point = new DOMPoint(clientX, clientY).matrixTransform(part("pitch").getScreenCTM().inverse());
    const [x, y] = centre(this.position.P);
    const [dx, dy] = [point.x - x, point.y - y];
    if (Math.max(Math.abs(dx), Math.abs(dy)) < SQUARE / 2) return "stay";
    if (Math.abs(dx) > Math.abs(dy)) return dx > 0 ? "right" : "left";
    return dy > 0 ? "down" : "up";
  }
}
