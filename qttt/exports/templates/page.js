// A game against the table, a position being set up, or a puzzle.
const { levels, seats, positions } = data;
const DEFAULTS = {
  position: null,
  puzzle: null,
  side: seats[1] ? "x" : "o",
  first: "x",
  level: "best",
  values: null,
};
const isState = (text) => /^[-_xo]*$/.test(text) && text.length === EMPTY_BOARD.length;
const ALLOWED = {
  position: isState,
  puzzle: isState,
  side: (text) => ["x", "o", "setup"].includes(text),
  first: (text) => ["x", "o"].includes(text),
  level: (text) => Object.hasOwn(levels, text),
  values: (text) => ["show", "hide"].includes(text),
};

let mode; // the person's side, or "setup"
let opener;
let state;
let puzzle; // the position that it began from, or null if this is no puzzle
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
const canPose = () => state !== EMPTY_BOARD && !obstacle();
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
  if (state === puzzle) return `Puzzle: find the best move for ${side}.`;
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
  byId("accept").textContent = `Go on with ${OTHER[opener].toUpperCase()} first`;
  byId("pose").hidden = mode !== "setup" || !canPose();
  byId("retry").hidden = !puzzle || state === puzzle || tablesTurn();
  byId("level").disabled = Boolean(puzzle);
  enable("undo", earlier.length > 0);
  byId("opener").checked = opener === "o";
  document.querySelector(`#modes [value=${mode}]`).checked = true;
}

/** Show `next`. With `reply`, the table moves first if it is its turn. */
function show(next, reply = true, remark = "") {
  [state, news] = [next, remark];
  if (reply && tablesTurn()) {
    const [cell, words] = puzzle ? bestReply() : tablesReply();
    news += ` ${words}`;
    [state, lastBy] = [withMark(state, cell, turn()), puzzle ? null : "table"];
  }
  draw();
}

function tablesReply() {
  const empty = emptyCells(state);
  const any = empty[Math.floor(Math.random() * empty.length)];
  if (tablesCell() < 0) return [any, `The table had no row, and played ${any + 1} at random.`];
  if (Math.random() < levels[byId("level").value]) {
    return [any, `The table played ${any + 1}, at random.`];
  }
  return [tablesCell(), `The table played ${tablesCell() + 1}.`];
}

/** The solver's, since a poor table would let a wrong answer pass. */
function bestReply() {
  const bests = bestOf(movesOf(state, entry()));
  const { cell } = bests.find((move) => move.chosen) ?? bests[0];
  return [cell, `The best reply is ${cell + 1}.`];
}

/** What hides the answer comes before the position, so that no link cut short can show it. */
function remember(isStep) {
  const [level, values] = [byId("level").value, byId("hints").checked ? "show" : "hide"];
  const game = { values, position: state, side: mode, first: opener, level };
  const posed = [
    opener === "o" && ["first", opener],
    ["puzzle", puzzle],
    state !== puzzle && ["position", state],
    values === "show" && ["values", values],
  ];
  writeAddress(puzzle ? posed.filter(Boolean) : game, { earlier, lastBy }, isStep);
}

/** Take up the game in the address. The table waits to be asked, or Back could never pass it. */
function recall() {
  const { settings, unread, isRetracing } = readAddress(DEFAULTS, ALLOWED);
  const kept = keptWithAddress();
  const [posed, position] = [settings.puzzle, settings.position].map((s) => s?.replaceAll("_", "-"));
  const hides = (settings.values ?? (posed ? "hide" : "show")) === "hide";
  ({ earlier, lastBy } = kept ?? { earlier: [], lastBy: null });
  [mode, opener, state] = [settings.side, settings.first, posed ?? position ?? EMPTY_BOARD];
  if (posed && needsOtherOpener()) opener = OTHER[opener];
  // A position that comes as a link, with its values hidden, is a puzzle too.
  puzzle = (posed || (hides && !kept)) && canPose() ? state : null;
  if (puzzle) mode = turn();
  if (!isRetracing) byId("level").value = settings.level;
  if (!isRetracing || puzzle) byId("hints").checked = !hides;
  show(position ?? state, !location.hash, remarkOn(unread));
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
  if (mode === "setup") {
    change(withMark(state, cell, { "-": "x", x: "o", o: "-" }[state[cell]]));
  } else if (isPlayable(cell)) {
    const remark = puzzle ? marked(movesOf(state, entry()), cell) : "";
    change(withMark(state, cell, mode), { by: "you", remark });
  }
}

function pose() {
  [puzzle, mode, earlier] = [state, turn(), []];
  byId("hints").checked = false;
  show(state, false, "The page's address is now the link to send.");
  remember(true);
}

function startAgain() {
  const start = puzzle ?? EMPTY_BOARD;
  if (state !== start || tablesTurn()) change(start);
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
  puzzle = null;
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
// Each of these buttons may give its place to another, so a second click or Enter must do nothing.
const offers = { go: letTheTableMove, accept: changeOpener, pose, retry: startAgain };
for (const [id, act] of Object.entries(offers)) {
  byId(id).addEventListener("click", (event) => {
    if (event.detail > 1) return;
    act();
    byId("status").focus({ preventScroll: true });
  });
}
leadArrowsToBoard(byId("situation"));
byId("restart").addEventListener("click", startAgain);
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
  [mode, puzzle] = [event.target.value, null];
  letTheTableMove(!arrowing);
});
window.addEventListener("popstate", recall);
window.addEventListener("pageshow", draw); // a browser may have put the controls as they once were
recall();
