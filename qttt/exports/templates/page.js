// The table's page. It shows a game or a puzzle, as the address says, and ties the controls to them.
const DEFAULTS = {
  position: EMPTY_BOARD,
  puzzle: null,
  side: data.seats[1] ? "x" : "o",
  first: "x",
  level: "best",
  values: "show",
};
const isState = (text) => /^[-_xo]*$/.test(text) && text.length === EMPTY_BOARD.length;
const ALLOWED = {
  position: isState,
  puzzle: isState,
  side: (text) => ["x", "o", "setup"].includes(text),
  first: (text) => ["x", "o"].includes(text),
  level: (text) => Object.hasOwn(data.levels, text),
  values: (text) => ["show", "hide"].includes(text),
};

function draw() {
  document.body.dataset.mode = puzzle ? "puzzle" : "game";
  byId("sharing").hidden = true;
  if (puzzle) drawPuzzle();
  else drawGame();
}

function choose(cell) {
  if (puzzle) chooseInPuzzle(cell);
  else chooseInGame(cell);
}

/** Take up what the address holds. The table waits to be asked, or Back could never pass it. */
function recall() {
  const { settings, unread, isRetracing } = readAddress(DEFAULTS, ALLOWED);
  const kept = keptWithAddress();
  if (settings.puzzle) {
    recallPuzzle(settings, kept, isRetracing, remarkOn(unread));
  } else if (puzzle && isRetracing) {
    // Behind a puzzle lies the position that it was made from, with its answer on show.
    showPuzzle({ remark: 'Only "Leave the puzzle" ends it.' });
  } else {
    puzzle = null;
    takeUpGame(settings, kept, isRetracing);
    show(state, location.hash === "", remarkOn(unread));
    rememberGame(false);
  }
}

function recallPuzzle(settings, kept, isRetracing, remark) {
  const start = settings.puzzle.replaceAll("_", "-");
  const first = needsOtherOpener(start, settings.first) ? OTHER[settings.first] : settings.first;
  const cause = whyNoPuzzle(start, first);
  if (cause) {
    puzzle = null;
    takeUpGame({ ...DEFAULTS, position: start, side: "setup", first }, null, false);
    show(state, false, `${remark} This is no puzzle: ${cause}.`);
    rememberGame(false);
    return;
  }

  // The game that waits is the one from before a reload, or the one on the page, or a new one.
  const isFreshPage = state === undefined;
  if (kept?.waiting) takeUpGame(kept.waiting, kept, isRetracing);
  else if (isFreshPage) takeUpGame(DEFAULTS, null, false);
  puzzle = kept?.puzzle ?? newPuzzle(start, first);
  showPuzzle({ remark });
}

function listLevels() {
  for (const [name, share] of Object.entries(data.levels)) {
    const label = share ? `${name}: ${Math.round(100 * share)}% random` : name;
    byId("level").add(new Option(label, name));
  }
}

function tellOfAMissingSide() {
  if (!data.seats.includes(false)) return;
  const [has, lacks] = data.seats[0] ? ["first", "second"] : ["second", "first"];
  byId("seats").textContent =
    `It has rows only for the side that moves ${has}; moving ${lacks}, it plays at random.`;
}

/** Each of these buttons may give its place to another, so the focus leaves it for the status. */
function listenToOffers() {
  const offers = { go: letTheTableMove, accept: changeOpener, pose };
  for (const [id, act] of Object.entries(offers)) {
    byId(id).addEventListener("click", () => {
      act();
      byId("status").focus({ preventScroll: true });
    });
  }
}

/** Arrow keys pass through the modes on their way to another, so after them the table waits. */
function listenToModes() {
  let isArrowing = false;
  const modes = byId("modes");
  modes.addEventListener("pointerdown", () => (isArrowing = false));
  modes.addEventListener("keyup", () => (isArrowing = false));
  modes.addEventListener("keydown", (event) => {
    isArrowing = event.key.startsWith("Arrow");
    if (event.key === "Enter" || event.key === " ") letTheTableMove();
  });
  modes.addEventListener("change", (event) => changeMode(event.target.value, !isArrowing));
}

const buttons = layOutBoard(choose);
byId("board").classList.toggle("crowded", cols > 3);
listLevels();
tellOfAMissingSide();

listenToOffers();
listenToModes();
leadArrowsToBoard();
ignoreSecondClicks();
byId("board").addEventListener("keydown", (event) => {
  if (!puzzle) typeMark(event);
});
byId("undo").addEventListener("click", undo);
byId("restart").addEventListener("click", startAgain);
byId("opener").addEventListener("change", changeOpener);
byId("level").addEventListener("change", () => rememberGame(false));
byId("hints").addEventListener("change", () => {
  draw();
  rememberGame(false);
});

byId("retry").addEventListener("click", tryAgain);
byId("reveal").addEventListener("click", reveal);
byId("copy").addEventListener("click", copyLink);
byId("leave").addEventListener("click", leavePuzzle);

window.addEventListener("popstate", recall);
window.addEventListener("pageshow", draw); // a browser may have put the controls as they once were
recall();
