// A game against a network.
const { squares } = data;
const DEFAULTS = { moves: "", side: "x", level: "medium" };
const FINGER = 44; // pixels: a smaller square is easy to miss
const ALLOWED = {
  moves: () => true, // they are read as far as they make a game
  side: (text) => ["x", "o"].includes(text),
  level: (text) => data.levels.includes(text),
};

let side; // the person's
let moves; // the cells in the order played
let shelved = []; // the [moves, side] of the games that a new one replaced, for Undo
let aimed = null; // the cell that a finger has touched once
let isTouch = false; // whether the click to come is a finger's

const sideAfter = (count) => (count % 2 ? "o" : "x");
const stateAfter = (cells) =>
  cells.reduce((state, cell, count) => withMark(state, cell, sideAfter(count)), EMPTY_BOARD);
const isOver = (state) => winningCells(state).length > 0 || !state.includes("-");
const isOwnTurn = () => sideAfter(moves.length) === side && !isOver(stateAfter(moves));
const lastOwnMove = () => moves.findLastIndex((_, count) => sideAfter(count) === side);

/** The cells of squares such as "h8i9", and the text from the first that is no legal move. */
function movesIn(text) {
  const cells = [];
  for (const { 0: name, index } of text.matchAll(/[a-z]\d+|[^\s,]/g)) {
    const cell = squares.indexOf(name);
    const isLegal = cell >= 0 && !cells.includes(cell) && !isOver(stateAfter(cells));
    if (!isLegal) return { cells, rest: [text.slice(index)] };
    cells.push(cell);
  }
  return { cells, rest: [] };
}

function situation(state) {
  const last = sideAfter(moves.length + 1).toUpperCase();
  const played = moves.length ? `${last} played ${squares[moves.at(-1)]}.` : "";
  if (winningCells(state).length) {
    return `${played} Game over. You ${last === side.toUpperCase() ? "won" : "lost"}.`;
  }
  if (isOver(state)) return `${played} Game over: a draw.`;
  if (!isOwnTurn()) return `${played} The network is thinking.`;
  return `${played} Your move, as ${side.toUpperCase()}.`;
}

function draw({ hint = null, aim = null, remark = "" } = {}) {
  aimed = aim;
  const state = stateAfter(moves);
  const winning = winningCells(state);
  const isOpen = isOwnTurn();
  buttons.forEach((button, cell) => {
    const mark = state[cell] === "-" ? "" : state[cell].toUpperCase();
    button.textContent = button.dataset.mark = mark;
    button.ariaLabel = `${squares[cell]}, ${mark || "empty"}`;
    button.setAttribute("aria-disabled", !isOpen || mark !== "");
    button.classList.toggle("last", cell === moves.at(-1));
    button.classList.toggle("winning", winning.includes(cell));
    button.classList.toggle("hint", cell === hint);
    button.classList.toggle("aimed", cell === aim);
  });
  byId("status").textContent = `${situation(state)} ${remark}`.trim();
  enable("undo", lastOwnMove() >= 0 || shelved.length > 0);
  enable("hint", isOpen);
  document.querySelector(`#modes [value=${side}]`).checked = true;
}

/** Show the game, and let the network move if it is its turn. Back passes over that move. */
function resume(isStep, remark = "") {
  const [state, level] = [stateAfter(moves), byId("level").value];
  stopThinking();
  draw({ remark });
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
function change(cells) {
  moves = cells;
  resume(true);
}

/** Take up the game in the address. */
function recall() {
  const { settings, unread, isRetracing } = readAddress(DEFAULTS, ALLOWED);
  const { cells, rest } = movesIn(settings.moves);
  [side, moves] = [settings.side, cells];
  if (!isRetracing) byId("level").value = settings.level;
  shelved = keptWithAddress()?.shelved ?? [];
  resume(false, remarkOn([...rest, ...unread]));
}

function choose(cell) {
  const mustAim = isTouch && buttons[cell].offsetWidth < FINGER && cell !== aimed;
  isTouch = false;
  if (moves.includes(cell) || !isOwnTurn()) return;
  if (mustAim) draw({ aim: cell, remark: `Tap ${squares[cell]} again to play it.` });
  else change([...moves, cell]);
}

function newGame(newSide) {
  if (lastOwnMove() >= 0) shelved.push([moves, side]);
  side = newSide;
  change([]);
}

function undo() {
  if (lastOwnMove() >= 0) {
    change(moves.slice(0, lastOwnMove()));
  } else if (shelved.length) {
    [moves, side] = shelved.pop();
    change(moves);
  }
}

function showHint() {
  const state = stateAfter(moves);
  if (!isOwnTurn() || waiting) return;
  draw({ remark: "Looking for a hint." });
  withValues(state, side, "best", (values) => {
    const hint = bestMove(state, values, urgentCells(state, side) ?? emptyCells(state));
    draw({ hint, remark: `The network would play ${squares[hint]}.` });
    buttons[hint].focus();
  });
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
leadArrowsToBoard(document);
byId("board").addEventListener("focusin", (event) => tabTo(event.target));
byId("undo").addEventListener("click", undo);
byId("hint").addEventListener("click", showHint);
byId("restart").addEventListener("click", () => newGame(side));
for (const choice of byId("modes").elements) {
  choice.addEventListener("click", () => newGame(choice.value)); // even if it is chosen already
}
byId("level").addEventListener("change", () => remember(false));
byId("board").addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"));
byId("board").addEventListener("keydown", () => (isTouch = false));
document.addEventListener("keydown", (event) => {
  if (!isShortcut(event)) ({ h: showHint, u: undo })[event.key.toLowerCase()]?.();
});
window.addEventListener("popstate", recall);
recall();
