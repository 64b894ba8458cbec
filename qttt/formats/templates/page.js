"use strict";
// Every value, outcome and move comes from the exported table. The page knows only the rules.
const { rows, cols, lines, verdicts, positions } = JSON.parse(
  document.getElementById("data").textContent,
);
const byId = (id) => document.getElementById(id);
const EMPTY_BOARD = "-".repeat(rows * cols);
const largest = verdicts.reduce((most, [value]) => Math.max(most, Math.abs(value)), 1e-9);

let mode = "x"; // the person's side, or "setup"
let state = EMPTY_BOARD;
let earlier = []; // the states that Undo goes back to
let reply = null; // the cell that the table has just played

const count = (mark) => state.split(mark).length - 1;
const turn = () => (count("x") > count("o") ? "o" : "x");
const linesOf = (mark) => lines.filter((line) => line.every((cell) => state[cell] === mark));
const withMark = (cell, mark) => state.slice(0, cell) + mark + state.slice(cell + 1);

/** Why the table has no move here, or null if it has one. */
function obstacle() {
  const lead = count("x") - count("o");
  if (lead < 0 || lead > 1) return "Impossible position: X moves first and the sides take turns.";
  const last = lead ? "x" : "o";
  const won = linesOf(last);
  const atOnce = !won.length || won[0].some((cell) => won.every((line) => line.includes(cell)));
  if (linesOf(turn()).length || !atOnce) return "Impossible position: play went on after a win.";
  if (won.length) {
    const who = mode === "setup" ? `${last.toUpperCase()} has` : mode === last ? "you have" : "the table has";
    return `Game over: ${who} won.`;
  }
  if (!count("-")) return "Game over: a draw.";
  return positions[state] ? null : "The table has no row for this position.";
}

/** The [value, outcome] of each empty cell. */
function verdictsByCell() {
  const numbers = (positions[state] ?? []).slice(1);
  return [...state].map((mark) => (mark === "-" ? verdicts[numbers.shift()] : undefined));
}

function heat(value) {
  const strength = Math.min(1, Math.abs(value) / largest);
  return `hsl(${value > 0 ? 208 : 24} 85% ${97 - 30 * strength}%)`;
}

function span(className, textContent) {
  return Object.assign(document.createElement("span"), { className, textContent });
}

function drawCell(button, cell, verdict, best) {
  const mark = state[cell];
  const parts = [span("number", cell + 1)];
  let label = mark === "-" ? "empty" : mark.toUpperCase();
  button.style.background = "";
  if (mark !== "-") parts.push(span("mark", label));
  if (verdict) {
    const [value, outcome] = verdict;
    const number = value === null ? "no value" : value.toFixed(2);
    parts.push(span("outcome", (best ? "\u2605 " : "") + outcome), span("value", number));
    label += `, ${outcome}, ${number}${best ? ", the table's choice" : ""}`;
    if (value !== null) button.style.background = heat(value);
  }
  button.replaceChildren(...parts);
  button.setAttribute("aria-label", `Cell ${cell + 1}: ${label}`);
  button.classList.toggle("best", best);
}

function draw() {
  const stop = obstacle();
  const shown = !stop && byId("hints").checked ? verdictsByCell() : [];
  const move = shown.length ? positions[state][0] : null;
  const winning = [...linesOf("x"), ...linesOf("o")].flat();
  buttons.forEach((button, cell) => {
    drawCell(button, cell, shown[cell], move === cell + 1);
    button.classList.toggle("winning", winning.includes(cell));
    button.setAttribute("aria-disabled", mode !== "setup" && (!!stop || state[cell] !== "-"));
  });
  const side = turn().toUpperCase();
  const played = reply ? `The table played ${reply}. ` : "";
  const prompt = mode === "setup" ? `${side} to move.` : `Your move, as ${side}.`;
  const advice = move ? ` Best is cell ${move}: ${shown[move - 1][1]}.` : "";
  byId("status").textContent = played + (stop ?? prompt + advice);
  byId("undo").disabled = !earlier.length;
}

/** Show `next`, after the table's reply if it is the table's turn. */
function show(next) {
  state = next;
  reply = mode !== "setup" && turn() !== mode && !obstacle() ? positions[state][0] : null;
  if (reply) state = withMark(reply - 1, turn());
  draw();
}

function put(cell, mark) {
  earlier.push(state);
  show(withMark(cell, mark));
}

function choose(cell) {
  if (mode === "setup") put(cell, { "-": "x", x: "o", o: "-" }[state[cell]]);
  else if (state[cell] === "-" && !obstacle()) put(cell, mode);
}

function onKey(event, cell) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -cols, ArrowDown: cols }[event.key];
  const mark = { x: "x", o: "o", delete: "-", backspace: "-" }[event.key.toLowerCase()];
  if (step) buttons[cell + step]?.focus();
  else if (mark && mode === "setup") put(cell, mark);
  else return;
  event.preventDefault();
}

function restart() {
  earlier = [];
  show(EMPTY_BOARD);
}

const buttons = [...EMPTY_BOARD].map((_, cell) => {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "cell" });
  button.addEventListener("click", () => choose(cell));
  button.addEventListener("keydown", (event) => onKey(event, cell));
  return button;
});
byId("board").append(...buttons);
byId("board").style.setProperty("--cols", cols);
byId("undo").addEventListener("click", () => show(earlier.pop()));
byId("restart").addEventListener("click", restart);
byId("hints").addEventListener("change", draw);
byId("modes").addEventListener("change", (event) => {
  // A position carries over into and out of Set up; changing sides starts a new game.
  const carried = event.target.value === "setup" || (mode === "setup" && !obstacle());
  mode = event.target.value;
  earlier = [];
  show(carried ? state : EMPTY_BOARD);
});
mode = document.querySelector("#modes :checked").value; // browsers keep it across a reload
restart();
