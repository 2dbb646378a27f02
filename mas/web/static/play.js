// Sends the person's moves, and shows what came of them.

import { Pitch } from "./pitch.js";
import { count, showOpponents, showSet, showTable } from "./scoreboard.js";

const KEYS = {
  ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right",
  KeyW: "up", KeyS: "down", KeyA: "left", KeyD: "right", Space: "stay",
};
const RESULTS = { P: "Goal! You win", C: "It scores", draw: "A draw" };
const PAUSE = 1100;

const part = (id) => document.getElementById(id);
const matches = [];
let setup, pitch, match, chosen, waiting;

// One of loading, playing, moving, paused, between-sets and failed. The style sheet reads it too.
const phase = () => document.body.dataset.phase;

function enter(name, headline = "", detail = "", mood = "") {
  document.body.dataset.phase = name;
  const [strong, span] = part("banner").children;
  [strong.textContent, span.textContent, part("banner").className] = [headline, detail, mood];
  part("next").hidden = name !== "between-sets";
}

async function call(path, query) {
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, { method: query ? "POST" : "GET" }).catch(() => {
    throw new Error("The server has stopped. Run python -m mas.play again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function fail(error) {
  enter("failed", "Play has stopped", error.message);
}

function showOdds() {
  if (pitch.position) pitch.showOdds(part("show-odds").checked && match?.view ? match.view.odds : {});
}

function showTurn(commentary) {
  const { view, winners } = match;
  const [set, game] = [Math.floor(winners.length / setup.set), winners.length % setup.set];
  const steps = setup.limit ? `${setup.limit - view.step} steps left` : `step ${view.step + 1}`;
  pitch.show(view.position);
  showOdds();
  showSet(winners.slice(set * setup.set), setup.set);
  part("clock").textContent = `Set ${set + 1} · game ${game + 1} · ${steps}`;
  part("commentary").textContent = commentary ?? `Kick-off. ${view.position.ball === "P" ? "You have" : "It has"} the ball.`;
  enter("playing");
}

async function start(opponent) {
  const [{ name }, learning, leaving] = [setup.opponents[opponent], part("learning").checked, match?.token ?? ""];
  const own = (match = { label: learning ? name : `${name}, frozen`, winners: [] });
  [chosen, waiting, part("rival").textContent] = [opponent, undefined, name];
  matches.push(own);
  [...part("opponents").children].forEach((card, index) => card.setAttribute("aria-pressed", index === opponent));
  showSet([], setup.set);
  scrollTo({ top: 0, behavior: "smooth" });
  enter("loading", "Warming up", `${name} is in training.`);
  try {
    Object.assign(own, await call("matches", { opponent, learning, leaving }));
    if (own === match) showTurn();
  } catch (error) {
    if (own === match) fail(error);
  }
}

function describe({ moves, position }, before) {
  const [you, it] = [moves.P === "stay" ? "stayed" : `chose ${moves.P}`, moves.C === "stay" ? "stayed" : `chose ${moves.C}`];
  const turnover = position.ball === before.ball ? "" : position.ball === "P" ? " You won the ball!" : " It took the ball!";
  return `You ${you}, and it ${it}.${turnover}`;
}

async function endGame(own, { position, winner }) {
  const winners = own.winners.slice(-((own.winners.length - 1) % setup.set) - 1);
  pitch.show(position, winner);
  pitch.showOdds({});
  showSet(winners, setup.set);
  enter("paused", RESULTS[winner], winner === "draw" ? "Time ran out." : "", winner);
  await new Promise((resume) => setTimeout(resume, PAUSE));
  if (own !== match) return;
  waiting = undefined;
  if (winners.length < setup.set) return showTurn();
  const [yours, its, drawn] = ["P", "C", "draw"].map((who) => count(winners, who));
  const [headline, mood] = yours > its ? ["You take the set", "P"] : yours < its ? ["It takes the set", "C"] : ["The set is level", ""];
  enter("between-sets", headline, `You won ${yours}, lost ${its} and drew ${drawn}.`, mood);
  part("next").focus({ preventScroll: true });
}

async function move(action) {
  // A key pressed while the last move is on its way is played next, not lost.
  if (phase() === "moving") waiting = action;
  if (phase() !== "playing") return;
  const own = match;
  enter("moving");
  try {
    const step = await call(`matches/${own.token}`, { action });
    const commentary = describe(step, own.view.position);
    [own.view, own.winners] = [step.view, step.view.winners];
    showTable(matches, setup.set);
    if (own !== match) return;
    pitch.lean(step.moves, step.position);
    part("commentary").textContent = commentary;
    if (step.winner) return await endGame(own, step);
    showTurn(commentary);
  } catch (error) {
    return own === match && fail(error);
  }
  const next = waiting;
  waiting = undefined;
  if (next) move(next);
}

function listen() {
  addEventListener("keydown", (event) => {
    const isForControl = event.code === "Space" && event.target.matches("button, input");
    if (!KEYS[event.code] || isForControl || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (!event.repeat) move(KEYS[event.code]);
  });
  // After a click, space must mean "stay" again rather than another click.
  addEventListener("pointerup", () => setTimeout(() => phase() !== "between-sets" && document.activeElement.blur()));
  for (const button of part("pad").children) button.onclick = () => move(button.dataset.action);
  part("pitch").onclick = (event) => pitch.position && move(pitch.actionAt(event));
  part("next").onclick = () => showTurn();
  part("learning").onchange = () => start(chosen);
  part("show-odds").onchange = () => phase() === "playing" && showOdds();
}

try {
  setup = await call("setup");
  pitch = new Pitch(setup);
  part("aim").textContent = setup.aim;
  showOpponents(setup.opponents, start);
  showTable(matches, setup.set);
  listen();
  start(0);
} catch (error) {
  fail(error);
}
