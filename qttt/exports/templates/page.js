// A game against the table, or a position being set up.
const { levels, seats, positions } = data;
const DEFAULTS = {
  position: EMPTY_BOARD,
  side: seats[1] ? "x" : "o",
  first: "x",
  level: "best",
  values: "show",
};
const ALLOWED = {
  position: (text) => /^[-_xo]*$/.test(text) && text.length === EMPTY_BOARD.length,
  side: (text) => ["x", "o", "setup"].includes(text),
  first: (text) => ["x", "o"].includes(text),
  level: (text) => Object.hasOwn(levels, text),
  values: (text) => ["show", "hide"].includes(text),
};

let mode; // the person's side, or "setup"
let opener;
let state;
let lastBy; // who made the last move: "you" or "table", or null if the position was set up
let earlier; // the [state, opener, lastBy] that Undo goes back to
let news = ""; // what has just happened, in words
let arrowing = false; // whether the mode is being changed by an arrow key

const lead = (first = opener) => count(state, first) - count(state, OTHER[first]);
const turn = () => (lead() ? OTHER[opener] : opener);
const tablesTurn = () => mode !== "setup" && turn() !== mode && !obstacle();
const isPlayable = (cell) => state[cell] === "-" && turn() === mode && !obstacle();
const swapped = () => [...state].map((mark) => OTHER[mark]).join("");
/** The data knows games that X opened, so otherwise the marks are swapped. */
const entry = () => positions[opener === "x" ? state : swapped()];
const tablesCell = () => entry()[0] - 1; // or -1, where it has no row
const needsOtherOpener = () => impossibility(opener) && !impossibility(OTHER[opener]);

/** Why no game that `first` opened can reach this position, or null. */
function impossibility(first) {
  if (![0, 1].includes(lead(first))) {
    return `${first.toUpperCase()} moves first and the sides take turns`;
  }
  const last = lead(first) ? first : OTHER[first];
  const won = linesOf(state, last);
  const atOnce = !won.length || won[0].some((cell) => won.every((line) => line.includes(cell)));
  return linesOf(state, OTHER[last]).length || !atOnce ? "play went on after a win" : null;
}

/** Why nobody can move here, or null. */
function obstacle() {
  if (needsOtherOpener()) return `This is a game that ${OTHER[opener].toUpperCase()} opened.`;
  const cause = impossibility(opener);
  const remedy = mode === "setup" ? "" : " Go back to Set up, or start again.";
  if (cause) return `Impossible position: ${cause}.${remedy}`;
  const last = OTHER[turn()];
  if (linesOf(state, last).length) {
    const who = { you: "you have", table: "the table has" }[lastBy] ?? `${last.toUpperCase()} has`;
    return `Game over: ${who} won.`;
  }
  return state.includes("-") ? null : "Game over: a draw.";
}

function whoseTurn() {
  const side = turn().toUpperCase();
  if (mode === "setup") return `${side} to move.`;
  if (!tablesTurn()) return `Your move, as ${side}.`;
  return `The table's turn, as ${side}: press "${byId("go").textContent}".`;
}

function draw() {
  const stop = obstacle();
  const hinted = !stop && byId("hints").checked;
  const moves = hinted ? movesOf(state, entry()) : [];
  const winning = winningCells(state);
  buttons.forEach((button, cell) => {
    drawCell(button, cell, state[cell], moves.find((move) => move.cell === cell), OTHER[turn()]);
    button.classList.toggle("winning", winning.includes(cell));
    button.setAttribute("aria-disabled", mode !== "setup" && !isPlayable(cell));
  });
  const hint = hinted ? advice(moves, turn() === mode) : "";
  byId("status").textContent = `${news} ${stop ?? `${whoseTurn()} ${hint}`}`.trim();
  byId("go").hidden = !tablesTurn();
  byId("accept").hidden = !needsOtherOpener();
  enable("undo", earlier.length > 0);
  byId("opener").checked = opener === "o";
  document.querySelector(`#modes [value=${mode}]`).checked = true;
}

/** Show `next`. With `reply`, the table moves first if it is its turn. */
function show(next, reply = true, remark = "") {
  [state, news] = [next, remark];
  if (reply && tablesTurn()) {
    const empty = emptyCells(state);
    const hasRow = tablesCell() >= 0;
    const random = !hasRow || Math.random() < levels[byId("level").value];
    const cell = random ? empty[Math.floor(Math.random() * empty.length)] : tablesCell();
    if (hasRow) news += ` The table played ${cell + 1}${random ? ", at random" : ""}.`;
    else news += ` The table had no row, and played ${cell + 1} at random.`;
    [state, lastBy] = [withMark(state, cell, turn()), "table"];
  }
  draw();
}

function remember(isStep) {
  const [level, values] = [byId("level").value, byId("hints").checked ? "show" : "hide"];
  const settings = { position: state, side: mode, first: opener, level, values };
  writeAddress(settings, { earlier, lastBy }, isStep);
}

/** Take up the game in the address. The table waits to be asked, or Back could never pass it. */
function recall(event) {
  const { settings, unread } = readAddress(DEFAULTS, ALLOWED);
  [mode, opener] = [settings.side, settings.first];
  if (!isRetracing(event)) {
    byId("level").value = settings.level;
    byId("hints").checked = settings.values === "show";
  }
  ({ earlier, lastBy } = history.state ?? { earlier: [], lastBy: null });
  show(settings.position.replaceAll("_", "-"), !location.hash, remarkOn(unread));
  remember(false);
}

/** Make a change that Undo and Back take back. */
function change(next, { by = null, first = opener, reply = true, remark = "" } = {}) {
  earlier.push([state, opener, lastBy]);
  [opener, lastBy] = [first, by];
  show(next, reply, remark);
  remember(true);
}

function choose(cell) {
  if (mode === "setup") change(withMark(state, cell, { "-": "x", x: "o", o: "-" }[state[cell]]));
  else if (isPlayable(cell)) change(withMark(state, cell, mode), { by: "you" });
}

function typeMark(event) {
  const mark = { x: "x", o: "o", delete: "-", backspace: "-" }[event.key.toLowerCase()];
  const cell = buttons.indexOf(event.target);
  if (!mark || mode !== "setup" || cell < 0 || isShortcut(event)) return;
  if (mark !== state[cell]) change(withMark(state, cell, mark));
  event.preventDefault();
}

function letTheTableMove(reply = true) {
  if (reply && tablesTurn()) return change(state);
  show(state, false);
  remember(false);
}

/** The position stays, unless a game cannot go on from it. */
function changeOpener() {
  const first = OTHER[opener];
  if (mode === "setup" || !impossibility(first)) {
    return change(state, { first, reply: state === EMPTY_BOARD });
  }
  const cause = `That position cannot arise when ${first.toUpperCase()} moves first`;
  change(EMPTY_BOARD, { first, remark: `${cause}, so this is a new game. Undo brings it back.` });
}

function undo() {
  if (!earlier.length) return;
  [state, opener, lastBy] = earlier.pop();
  show(state, false);
  remember(true);
}

const buttons = layOutBoard(choose);
for (const [name, share] of Object.entries(levels)) {
  byId("level").add(new Option(share ? `${name}: ${Math.round(100 * share)}% random` : name, name));
}
if (seats.includes(false)) {
  const [has, lacks] = seats[0] ? ["first", "second"] : ["second", "first"];
  byId("seats").textContent =
    `It has rows only for the side that moves ${has}; moving ${lacks}, it plays at random.`;
}
byId("board").addEventListener("keydown", typeMark);
byId("undo").addEventListener("click", undo);
byId("go").addEventListener("click", () => {
  letTheTableMove();
  buttons[0].focus();
});
byId("accept").addEventListener("click", () => {
  changeOpener();
  buttons[0].focus();
});
byId("restart").addEventListener("click", () => {
  if (state !== EMPTY_BOARD || tablesTurn()) change(EMPTY_BOARD);
});
byId("hints").addEventListener("change", () => {
  draw();
  remember(false);
});
byId("level").addEventListener("change", () => remember(false));
byId("opener").addEventListener("change", changeOpener);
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
  letTheTableMove(!arrowing);
});
window.addEventListener("popstate", recall);
window.addEventListener("pageshow", draw); // a browser may have put the controls as they once were
recall();
