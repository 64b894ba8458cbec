"use strict";
// Every value, outcome and move comes from the exported data. The page knows only the rules.
const byId = (id) => document.getElementById(id);
const { rows, cols, lines, levels, seats, verdicts, positions } = JSON.parse(byId("data").textContent);
const EMPTY_BOARD = "-".repeat(rows * cols);
const OTHER = { x: "o", o: "x", "-": "-" };
const largest = verdicts.reduce((most, [value]) => Math.max(most, Math.abs(value)), 1e-9);

let mode = seats[1] ? "x" : "o"; // the person's side, or "setup"
let opener = "x";
let state = EMPTY_BOARD;
let earlier = []; // the [state, opener] pairs that Undo goes back to
let played = ""; // what the table has just done, in words
let arrowing = false; // whether the mode is being changed by an arrow key

const count = (mark) => state.split(mark).length - 1;
const lead = () => count(opener) - count(OTHER[opener]);
const turn = () => (lead() ? OTHER[opener] : opener);
const linesOf = (mark) => lines.filter((line) => line.every((cell) => state[cell] === mark));
const withMark = (cell, mark) => state.slice(0, cell) + mark + state.slice(cell + 1);
const emptyCells = () => [...state].flatMap((mark, cell) => (mark === "-" ? [cell] : []));
const tablesTurn = () => mode !== "setup" && turn() !== mode && !obstacle();
const listed = (cells, word) => cells.map((cell) => cell + 1).join(", ").replace(/, (?=\d+$)/, ` ${word} `);
/** The table's row. It knows games that X opened, so otherwise the marks are swapped. */
const row = () => positions[opener === "x" ? state : [...state].map((mark) => OTHER[mark]).join("")];

/** Why nobody can move here, or null. */
function obstacle() {
  const remedy = mode === "setup" ? "" : " Go back to Set up, or start again.";
  if (lead() < 0 || lead() > 1) {
    return `Impossible position: ${opener.toUpperCase()} moves first and the sides take turns.${remedy}`;
  }
  const last = OTHER[turn()];
  const won = linesOf(last);
  const atOnce = !won.length || won[0].some((cell) => won.every((line) => line.includes(cell)));
  if (linesOf(turn()).length || !atOnce) return `Impossible position: play went on after a win.${remedy}`;
  if (won.length) {
    const who = mode === "setup" ? `${last.toUpperCase()} has` : mode === last ? "you have" : "the table has";
    return `Game over: ${who} won.`;
  }
  return count("-") ? null : "Game over: a draw.";
}

/** What is known of each empty cell, by cell. */
function movesHere() {
  const [move, ...numbers] = row();
  const moves = [];
  emptyCells().forEach((cell, index) => {
    const [value, outcome, grade, losing] = verdicts[numbers[index]];
    const replies = outcome === "win in 1" ? 0 : numbers.length - 1;
    moves[cell] = { cell, value, outcome, grade, losing, replies, chosen: cell === move - 1 };
  });
  moves.forEach((each) => (each.tied = !each.chosen && each.value === moves[move - 1].value));
  return moves;
}

function advice(moves) {
  const known = moves.filter(Boolean);
  const chosen = known.find((move) => move.chosen);
  const cellsWhere = (test) => known.filter(test).map((move) => move.cell);
  const ties = cellsWhere((move) => move.tied);
  const best = known.reduce((a, b) => (b.grade > a.grade ? b : a));
  let text = `${turn() === mode ? "In your place, the" : "The"} table plays cell ${chosen.cell + 1}: ${chosen.outcome}.`;
  if (ties.length) text += ` The same value: ${listed(ties, "and")}.`;
  if (Math.sign(best.grade) > Math.sign(chosen.grade)) {
    text += ` Better is cell ${listed(cellsWhere((move) => move.grade === best.grade), "or")}: ${best.outcome}.`;
  }
  return text;
}

function heat(value) {
  const strength = Math.min(1, Math.abs(value) / largest);
  return value ? `hsl(${value > 0 ? 208 : 24} 85% ${97 - 30 * strength}%)` : "";
}

function span(className, textContent) {
  return Object.assign(document.createElement("span"), { className, textContent });
}

function drawCell(button, cell, move) {
  const mark = state[cell];
  const parts = [span("number", cell + 1)];
  let label = mark === "-" ? "empty" : mark.toUpperCase();
  if (mark !== "-") parts.push(span("mark", label));
  if (move) {
    const { value, outcome, losing, replies, chosen, tied } = move;
    const number = value === null ? "no value" : largest < 0.1 ? value.toFixed(6) : value.toFixed(2);
    parts.push(span("star", chosen ? "\u2605" : tied ? "\u2606" : ""), span("outcome", outcome));
    parts.push(span("replies", replies ? `${losing}/${replies} lose` : "\u00a0"), span("value", number));
    label += `, ${outcome}, ${number}${replies ? `, ${losing} of ${replies} replies lose` : ""}`;
    label += chosen ? ", the table's choice" : tied ? ", a tie" : "";
  }
  button.style.background = heat(move?.value);
  button.replaceChildren(...parts);
  button.setAttribute("aria-label", `Cell ${cell + 1}: ${label}`);
  button.classList.toggle("best", !!move?.chosen);
  button.classList.toggle("tied", !!move?.tied);
}

function draw() {
  const stop = obstacle();
  const hinted = !stop && byId("hints").checked;
  const moves = hinted && row() ? movesHere() : [];
  const winning = [...linesOf("x"), ...linesOf("o")].flat();
  buttons.forEach((button, cell) => {
    drawCell(button, cell, moves[cell]);
    button.classList.toggle("winning", winning.includes(cell));
    button.setAttribute("aria-disabled", mode !== "setup" && !isPlayable(cell));
  });
  const side = turn().toUpperCase();
  const prompt = mode === "setup" ? `${side} to move.` : tablesTurn() ? `The table's turn, as ${side}.` : `Your move, as ${side}.`;
  const hint = !hinted ? "" : row() ? advice(moves) : "The table has no row for this position.";
  byId("status").textContent = `${played} ${stop ?? `${prompt} ${hint}`}`.trim();
  byId("go").hidden = !tablesTurn();
  byId("undo").disabled = !earlier.length;
  byId("opener").checked = opener === "o";
  document.querySelector(`#modes [value=${mode}]`).checked = true;
}

/** Show `next`. With `reply`, the table moves first if it is its turn. */
function show(next, reply = true) {
  [state, played] = [next, ""];
  if (reply && tablesTurn()) {
    const random = !row() || Math.random() < levels[byId("level").value];
    const cell = random ? emptyCells()[Math.floor(Math.random() * count("-"))] : row()[0] - 1;
    played = row() ? `The table played ${cell + 1}${random ? ", at random" : ""}.`
      : `The table had no row, and played ${cell + 1} at random.`;
    state = withMark(cell, turn());
  }
  draw();
}

/** Make a change that Undo takes back. */
function change(next, nextOpener = opener) {
  earlier.push([state, opener]);
  opener = nextOpener;
  show(next);
}

function isPlayable(cell) {
  return state[cell] === "-" && turn() === mode && !obstacle();
}

function choose(cell) {
  if (mode === "setup") change(withMark(cell, { "-": "x", x: "o", o: "-" }[state[cell]]));
  else if (isPlayable(cell)) change(withMark(cell, mode));
}

function onKey(event, cell) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -cols, ArrowDown: cols }[event.key];
  const mark = { x: "x", o: "o", delete: "-", backspace: "-" }[event.key.toLowerCase()];
  if (step) buttons[cell + step]?.focus();
  else if (mark && mode === "setup") change(withMark(cell, mark));
  else return;
  event.preventDefault();
}

function letTheTableMove() {
  if (tablesTurn()) change(state);
  else show(state);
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
for (const [name, share] of Object.entries(levels)) {
  byId("level").add(new Option(share ? `${name}: ${Math.round(100 * share)}% random` : name, name, !share, !share));
}
if (seats.includes(false)) {
  const [has, lacks] = seats[0] ? ["first", "second"] : ["second", "first"];
  byId("seats").textContent = `It has rows only for the side that moves ${has}; moving ${lacks}, it plays at random.`;
}
byId("undo").addEventListener("click", () => {
  [state, opener] = earlier.pop();
  show(state, false);
});
byId("go").addEventListener("click", () => {
  letTheTableMove();
  buttons[0].focus();
});
byId("restart").addEventListener("click", restart);
byId("hints").addEventListener("change", draw);
byId("opener").addEventListener("change", () => change(mode === "setup" ? state : EMPTY_BOARD, OTHER[opener]));
// Changing the mode keeps the position and its Undo. Arrow keys pass through the modes on their
// way to another, so after them the table waits to be asked.
byId("modes").addEventListener("pointerdown", () => (arrowing = false));
byId("modes").addEventListener("keyup", () => (arrowing = false));
byId("modes").addEventListener("keydown", (event) => {
  arrowing = event.key.startsWith("Arrow");
  if (event.key === "Enter" || event.key === " ") letTheTableMove();
});
byId("modes").addEventListener("change", (event) => {
  mode = event.target.value;
  if (arrowing) show(state, false);
  else letTheTableMove();
});
window.addEventListener("pageshow", draw); // after Back, the controls must show this game
restart();
