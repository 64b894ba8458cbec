// A game against the table, or a position that is being set up.
let mode; // the person's side, or "setup"
let opener;
let state;
let lastBy; // who made the last move: "you" or "table", or null if the position was set up
let earlier; // the positions that Undo goes back to, each with its opener and lastBy
let news = ""; // what has just happened, in words

const turn = () => turnIn(state, opener);
const tablesTurn = () => mode !== "setup" && turn() !== mode && !obstacle();
const isPlayable = (cell) => state[cell] === "-" && turn() === mode && !obstacle();
const hasOnlyTheTableMoved = () => lastBy === "table" && count(state, "-") === state.length - 1;

/** Why nobody can move here, or null. */
function obstacle() {
  if (needsOtherOpener(state, opener)) {
    return `This is a game that ${OTHER[opener].toUpperCase()} opened.`;
  }
  const cause = impossibility(state, opener);
  if (cause) {
    const remedy = mode === "setup" ? "" : " Go back to Set up, or start again.";
    return `Impossible position: ${cause}.${remedy}`;
  }
  if (winningCells(state).length) return `Game over: ${whoHasWon()}.`;
  return isOver(state) ? "Game over: a draw." : null;
}

function whoHasWon() {
  if (lastBy === "you") return "you have won";
  if (lastBy === "table") return "the table has won";
  return `${OTHER[turn()].toUpperCase()} has won`;
}

function whoseTurn() {
  const side = turn().toUpperCase();
  if (mode === "setup") return `${side} to move.`;
  if (!tablesTurn()) return `Your move, as ${side}.`;
  return `The table's turn, as ${side}: press "${byId("go").textContent}".`;
}

function drawGame() {
  const stop = obstacle();
  const showsValues = !stop && byId("hints").checked;
  const moves = showsValues ? withNumbers(movesOf(state, opener)) : [];
  drawBoard(state, moves, OTHER[turn()], (cell) => mode === "setup" || isPlayable(cell));

  const sentences = [news, stop ?? whoseTurn()];
  if (showsValues) sentences.push(advice(moves, turn() === mode));
  byId("status").textContent = sentences.join(" ").trim();

  byId("go").hidden = !tablesTurn();
  byId("accept").hidden = !needsOtherOpener(state, opener);
  byId("accept").textContent = `Go on with ${OTHER[opener].toUpperCase()} first`;
  byId("pose").hidden = mode !== "setup" || state === EMPTY_BOARD || stop !== null;
  enable("undo", earlier.length > 0);
  byId("opener").checked = opener === "o";
  document.querySelector(`#modes [value=${mode}]`).checked = true;
}

/** Show `next`. With `reply`, the table moves first if it is its turn. */
function show(next, reply = true, remark = "") {
  state = next;
  news = remark;
  if (reply && tablesTurn()) {
    const { cell, words } = tablesReply();
    news += ` ${words}`;
    state = withMark(state, cell, turn());
    lastBy = "table";
  }
  draw();
}

const oneOf = (moves) => moves[Math.floor(Math.random() * moves.length)];

/** The table's choice, or any move that is just as strong. It is undefined if it has no row. */
function variedChoice(moves) {
  return oneOf(moves.filter((move) => move.isEqual));
}

/** The cell that the table plays at this level, and a sentence about it. */
function tablesReply() {
  const moves = movesOf(state, opener);
  const chosen = variedChoice(moves);
  const any = oneOf(moves);
  if (!chosen) {
    const words = `The table had no row, and played ${cellsOf([any])} at random.`;
    return { cell: any.cell, words };
  }
  if (Math.random() < data.levels[byId("level").value]) {
    return { cell: any.cell, words: `The table played ${cellsOf([any])}, at random.` };
  }
  let words = `The table played ${cellsOf([chosen])}.`;
  if (!soundOf(moves).includes(chosen)) {
    const lost = resultOf(bestOf(moves)[0]) > 0 ? "a win" : "a draw";
    words = `The table played ${cellsOf([chosen])}, a mistake that gives up ${lost}.`;
  }
  return { cell: chosen.cell, words };
}

/** The settings that a link to this game has. A link that is cut short keeps `values`. */
function gameSettings() {
  const values = byId("hints").checked ? "show" : "hide";
  return { values, position: state, side: mode, first: opener, level: byId("level").value };
}

function rememberGame(isStep) {
  writeAddress(gameSettings(), { earlier, lastBy }, isStep);
}

/** Take up a game. `kept` has what no link has. Back and Forward leave the preferences alone. */
function takeUpGame(settings, kept, keepsPreferences) {
  mode = settings.side;
  opener = settings.first;
  state = settings.position.replaceAll("_", "-");
  earlier = kept?.earlier ?? [];
  lastBy = kept?.lastBy ?? null;
  if (keepsPreferences) return;
  byId("level").value = settings.level;
  byId("hints").checked = settings.values === "show";
}

/** Make a change that Undo and Back take back. */
function change(next, { by = null, first = opener, reply = true, remark = "" } = {}) {
  earlier.push([state, opener, lastBy]);
  opener = first;
  lastBy = by;
  show(next, reply, remark);
  rememberGame(true);
}

function chooseInGame(cell) {
  if (mode === "setup") {
    const nextMark = { "-": "x", x: "o", o: "-" }[state[cell]];
    change(withMark(state, cell, nextMark));
  } else if (isPlayable(cell)) {
    change(withMark(state, cell, mode), { by: "you" });
  }
}

function startAgain() {
  if (state !== EMPTY_BOARD || tablesTurn()) change(EMPTY_BOARD);
}

function typeMark(event) {
  const mark = { x: "x", o: "o", delete: "-", backspace: "-" }[event.key.toLowerCase()];
  const cell = buttons.indexOf(event.target);
  if (!mark || mode !== "setup" || cell < 0 || isShortcut(event)) return;
  if (mark !== state[cell]) change(withMark(state, cell, mark));
  event.preventDefault();
}

function letTheTableMove(reply = true) {
  if (reply && tablesTurn()) {
    change(state);
  } else {
    show(state, false);
    rememberGame(false);
  }
}

/** A person who takes the side that the table has just opened for wants to open the game. */
function changeMode(newMode, reply) {
  mode = newMode;
  if (mode === opener && hasOnlyTheTableMoved()) change(EMPTY_BOARD);
  else letTheTableMove(reply);
}

/** Let the other side move first. The position stays, unless a game cannot go on from it. */
function changeOpener() {
  const first = OTHER[opener];
  if (mode === "setup" || !impossibility(state, first)) {
    change(state, { first, reply: state === EMPTY_BOARD });
  } else if (hasOnlyTheTableMoved()) {
    change(EMPTY_BOARD, { first });
  } else {
    const cause = `That position cannot arise when ${first.toUpperCase()} moves first`;
    change(EMPTY_BOARD, { first, remark: `${cause}, so this is a new game. Undo brings it back.` });
  }
}

function undo() {
  if (!earlier.length) return;
  [state, opener, lastBy] = earlier.pop();
  show(state, false);
  rememberGame(true);
}
