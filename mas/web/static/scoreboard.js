// The score of the set in play, and the table of all sets in this tab.

const part = (id) => document.getElementById(id);
const TITLES = { P: "You won", C: "You lost", draw: "Drawn" };

export const count = (winners, who) => winners.filter((winner) => winner === who).length;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function showSet(winners, size) {
  for (const player of "PC") part(`goals-${player}`).textContent = count(winners, player);
  const marks = Array.from({ length: size }, (_, game) => winners[game] ?? (game === winners.length ? "now" : ""));
  part("games").replaceChildren(...marks.map((mark) => element("li", { className: mark, title: TITLES[mark] ?? "" })));
}

function row(className, label, set, winners, format) {
  const figures = ["C", "P", "draw"].map((who) => format(count(winners, who)));
  return element("tr", { className }, ...[label, set, ...figures].map((text) => element("td", {}, text)));
}

// Like the paper's table, it counts from the learner's side, and gives each opponent's shares over all its sets.
export function showTable(matches, size) {
  const rows = [];
  for (const label of new Set(matches.map((match) => match.label))) {
    const played = matches.filter((match) => match.label === label).map((match) => match.winners);
    const sets = played.flatMap((winners) =>
      Array.from({ length: Math.ceil(winners.length / size) }, (_, set) => winners.slice(set * size, (set + 1) * size)),
    );
    const all = played.flat();
    rows.push(...sets.map((winners, set) => row("set", set ? "" : label, set + 1, winners, String)));
    if (all.length) rows.push(row("total", "", "all", all, (games) => `${Math.round((100 * games) / all.length)}%`));
  }
  const empty = element("tr", {}, element("td", { colSpan: 5, className: "note" }, "No games yet."));
  part("sets").replaceChildren(...(rows.length ? rows : [empty]));
}

export function showOpponents(opponents, choose) {
  const cards = opponents.map(({ name, about }, index) =>
    element("button", { onclick: () => choose(index) }, element("b", {}, name), element("span", {}, about)),
  );
  part("opponents").replaceChildren(...cards);
}
