// A game against a network.
const { squares } = data;
const DEFAULTS = { moves: "", side: "x", level: "medium" };
const FINGER = 44; // pixels: a smaller square is easy to miss
const ALLOWED = {
  moves: () => true, // they are read as far as they make a game
  side: (text) => ["x", "o"].includes(text),
  level: (text) => data.levels.includes(text),
};
// The 2. of "1. h8 i9 2. h9": a number at the start of a word, with a move after it.
const MOVE_NUMBER = /(^|[\s,])(\d+)[.)](?=\s*[a-z0-9])/g;
// A square, or a cell's number, or else any character but a space or a comma.
const MOVE = /[a-z]\d+|\d+|[^\s,]/g;

let side; // the person's
let moves; // the cells in the order played
let shelved = []; // the [moves, side] of the games that a new one replaced, for Undo
let hinted = null; // the cell that the network would play in this position, once it is asked
let aimed = null; // the cell that a finger has touched once in this position
let isTouch = false; // whether the click to come is a finger's

const sideAfter = (count) => (count % 2 ? "o" : "x");
const isOwnTurn = () => sideAfter(moves.length) === side && !isOver(stateAfter(moves));
const lastOwnMove = () => moves.findLastIndex((_, count) => sideAfter(count) === side);

function stateAfter(cells) {
  const marks = [...EMPTY_BOARD];
  cells.forEach((cell, count) => (marks[cell] = sideAfter(count)));
  return marks.join("");
}

/** Drop the numbers of a game's moves, if they count up from 1. Any others might be cells. */
function unnumbered(text) {
  const numbers = [...text.matchAll(MOVE_NUMBER)].map((match) => Number(match[2]));
  const countsUp = numbers.every((number, index) => number === index + 1);
  return countsUp ? text.replace(MOVE_NUMBER, " ") : text;
}

/** What may be left of a move's number in a link that is cut short, as the 2 of "1. h8 i9 2". */
function cutNumberIn(text) {
  const words = text.trim().split(/[\s,]+/);
  const numbered = [...text.matchAll(MOVE_NUMBER)].length;
  if (numbered === 0 && words.length > 1) return ""; // the moves have no numbers
  const nextNumber = String(numbered + 1);
  return nextNumber.startsWith(words.at(-1)) ? words.at(-1) : "";
}

/** The cells of moves such as "h8i9", and the text from the first that is no legal move. */
function movesIn(typed) {
  const cutNumber = cutNumberIn(typed);
  const text = unnumbered(typed.slice(0, typed.length - cutNumber.length));
  const cells = [];
  for (const match of text.matchAll(MOVE)) {
    const [name] = match;
    const cell = /^\d+$/.test(name) ? Number(name) - 1 : squares.indexOf(name);
    const isOnTheBoard = cell >= 0 && cell < squares.length;
    if (!isOnTheBoard || cells.includes(cell) || isOver(stateAfter(cells))) {
      return { cells, rest: [text.slice(match.index)] };
    }
    cells.push(cell);
  }
  return { cells, rest: cutNumber ? [cutNumber] : [] };
}

function situation(state) {
  const last = sideAfter(moves.length + 1);
  const played = moves.length ? `${last.toUpperCase()} played ${squares[moves.at(-1)]}.` : "";
  if (winningCells(state).length) {
    return `${played} Game over. You ${last === side ? "won" : "lost"}.`;
  }
  if (isOver(state)) return `${played} Game over: a draw.`;
  if (!isOwnTurn()) return `${played} The network is thinking.`;
  return `${played} Your move, as ${side.toUpperCase()}.`;
}

function draw(remark = "") {
  const state = stateAfter(moves);
  const isOpen = isOwnTurn();
  drawStones(state, isOpen);

  const sentences = [situation(state), remark];
  if (hinted !== null) sentences.push(`The network would play ${squares[hinted]}.`);
  if (aimed !== null) sentences.push(`Tap ${squares[aimed]} again to play it.`);
  byId("status").textContent = sentences.filter(Boolean).join(" ").trim();

  enable("undo", lastOwnMove() >= 0 || shelved.length > 0);
  enable("hint", isOpen);
  byId("other-side").textContent = `Start again as ${OTHER[side].toUpperCase()}`;
}

function drawStones(state, isOpen) {
  const winning = winningCells(state);
  buttons.forEach((button, cell) => {
    const mark = state[cell] === "-" ? "" : state[cell].toUpperCase();
    button.textContent = winning.includes(cell) ? "\u2605" : mark;
    button.dataset.mark = mark;
    button.ariaLabel = `${squares[cell]}, ${mark || "empty"}`;
    button.setAttribute("aria-disabled", !isOpen || mark !== "");
    button.classList.toggle("last", cell === moves.at(-1));
    button.classList.toggle("winning", winning.includes(cell));
    button.classList.toggle("hint", cell === hinted);
    button.classList.toggle("aimed", cell === aimed);
  });
}

/** Show the game, and let the network move if it is its turn. Back passes over that move. */
function resume(isStep, remark = "") {
  const state = stateAfter(moves);
  const level = byId("level").value;
  stopThinking();
  hinted = null;
  aimed = null;
  draw(remark);
  remember(isStep);
  if (isOwnTurn() || isOver(state)) return;
  withValues(state, OTHER[side], level, (values) => {
    moves = [...moves, moveAt(state, OTHER[side], values, level)];
    resume(false, remark);
  });
}

function remember(isStep) {
  const game = moves.map((cell) => squares[cell]).join("");
  writeAddress({ moves: game, side, level: byId("level").value }, { shelved }, isStep);
}

/** Go on from these moves. Back returns from it. */
function change(cells, remark = "") {
  moves = cells;
  resume(true, remark);
}

/** Take up the game in the address. */
function recall() {
  const { settings, unread, isRetracing } = readAddress(DEFAULTS, ALLOWED);
  const { cells, rest } = movesIn(settings.moves);
  side = settings.side;
  moves = cells;
  if (!isRetracing) byId("level").value = settings.level;
  shelved = keptWithAddress()?.shelved ?? [];
  resume(false, remarkOn([...rest, ...unread]));
}

function choose(cell) {
  const mustAim = isTouch && buttons[cell].offsetWidth < FINGER && cell !== aimed;
  isTouch = false;
  if (moves.includes(cell) || !isOwnTurn()) return;
  if (mustAim) {
    aimed = cell;
    draw();
  } else {
    change([...moves, cell]);
  }
}

/** Start again. A game in which the person has moved is kept for Undo. */
function newGame(newSide) {
  const hasMoved = lastOwnMove() >= 0;
  if (hasMoved) shelved.push([moves, side]);
  side = newSide;
  change([], hasMoved ? "Undo brings the earlier game back." : "");
}

function undo() {
  if (lastOwnMove() >= 0) {
    change(moves.slice(0, lastOwnMove()));
  } else if (shelved.length) {
    [moves, side] = shelved.pop();
    change(moves, "The earlier game is back.");
  }
}

function showHint() {
  const state = stateAfter(moves);
  if (!isOwnTurn() || waiting) return;
  hinted = null;
  draw("Looking for a hint.");
  withValues(state, side, "best", (values) => {
    hinted = bestMove(state, values, urgentCells(state, side) ?? emptyCells(state));
    draw();
    buttons[hinted].focus();
  });
}

function useLetterKey(event) {
  if (isShortcut(event) || event.target.matches("select")) return; // a menu finds by letters
  const key = event.key.toLowerCase();
  if (key === "h") showHint();
  if (key === "u") undo();
}

/** Tab stops at one cell, not at hundreds. */
function tabTo(stop) {
  for (const button of buttons) button.tabIndex = button === stop ? 0 : -1;
}

function labelEdges() {
  const label = (text) => Object.assign(document.createElement("span"), { textContent: text });
  byId("frame").style.setProperty("--cols", cols);
  byId("frame").style.setProperty("--rows", rows);
  byId("letters").append(...squares.slice(0, cols).map((name) => label(name[0])));
  byId("numbers").append(...Array.from({ length: rows }, (_, row) => label(row + 1)));
}

const buttons = layOutBoard(choose);
for (const name of data.levels) byId("level").add(new Option(name));
labelEdges();
tabTo(buttons[data.opening]);
leadArrowsToBoard();
ignoreSecondClicks();
byId("board").addEventListener("focusin", (event) => tabTo(event.target));
byId("board").addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"));
byId("board").addEventListener("keydown", () => (isTouch = false));
byId("undo").addEventListener("click", undo);
byId("hint").addEventListener("click", showHint);
byId("restart").addEventListener("click", () => newGame(side));
byId("other-side").addEventListener("click", () => newGame(OTHER[side]));
byId("level").addEventListener("change", () => remember(false));
document.addEventListener("keydown", useLetterKey);
window.addEventListener("popstate", recall);
recall();
