// A puzzle: find a move that keeps the best result. The solver marks it, whatever the table thinks.
//
// It is a mode of its own. The game waits, untouched and with its controls hidden, until the puzzle
// is left. The address holds only the unsolved position, so no link can give the answer away.
let puzzle = null; // or { start, opener, answers, isRevealed }; `answers` are the person's cells

/** Why this position makes no puzzle, or null. */
function whyNoPuzzle(state, opener) {
  const cause = impossibility(state, opener);
  if (cause) return cause;
  if (isOver(state)) return "the game is over";
  const moves = movesOf(state, opener);
  const side = turnIn(state, opener).toUpperCase();
  if (moves.every((move) => resultOf(move) < 0)) return `${side} loses whatever it plays`;
  if (soundOf(moves).length < moves.length) return null;
  return `every move ${resultOf(moves[0]) > 0 ? "wins" : "draws"}, so no answer could be wrong`;
}

/**
 * Play the person's answers through, with the solver's replies.
 * Return the last position that they were asked about or have reached, and what to say of it.
 * If their last answer was wrong, `wrong` is its cell, and it is not played in that position.
 */
function progress() {
  const { start, opener, answers } = puzzle;
  const side = turnIn(start, opener);
  let state = start;
  let words = `Puzzle: find the best move for ${side.toUpperCase()}.`;
  for (const cell of answers) {
    const moves = movesOf(state, opener);
    const move = moves.find((each) => each.cell === cell);
    if (!soundOf(moves).includes(move)) return { state, wrong: cell, words: whyWrong(state, move) };

    words = praise(move, moves);
    state = withMark(state, cell, side);
    if (!isOver(state)) {
      const [reply] = bestOf(movesOf(state, opener));
      words += ` The best reply is ${cellsOf([reply])}.`;
      state = withMark(state, reply.cell, OTHER[side]);
    }
    words += isOver(state) ? " The puzzle is solved." : " Find the next move.";
  }
  return { state, wrong: null, words };
}

/** The number in an outcome such as "win in 2", which counts the mover's own moves. */
const movesLeft = (move) => Number(move.outcome.split(" ").at(-1));

/** Say what a move leads to, as in "draws" and "wins in 2 moves". */
function does(move) {
  if (resultOf(move) === 0) return "draws";
  const verb = resultOf(move) > 0 ? "wins" : "loses";
  return `${verb} in ${movesLeft(move)} ${movesLeft(move) === 1 ? "move" : "moves"}`;
}

function praise(move, moves) {
  const right = `Right: ${cellsOf([move])} ${does(move)}`;
  return bestOf(moves).includes(move) ? `${right}.` : `${right}, but another cell wins sooner.`;
}

/** Say why a move fails. A reply is named only if its cell is not a right answer. */
function whyWrong(state, move) {
  const side = turnIn(state, puzzle.opener);
  const opponent = OTHER[side].toUpperCase();
  const rightCells = soundOf(movesOf(state, puzzle.opener)).map((each) => each.cell);
  const replies = bestOf(movesOf(withMark(state, move.cell, side), puzzle.opener));
  const reply = replies.find((each) => !rightCells.includes(each.cell));

  const how = reply ? ` replies in ${cellsOf([reply])} and` : "";
  const why = `Wrong: after ${cellsOf([move])}, ${opponent}${how} ${does(replies[0])}`;
  return resultOf(move) === 0 ? `${why}, but you could have won.` : `${why}.`;
}

function drawPuzzle() {
  const { state, wrong, words } = progress();
  const side = turnIn(puzzle.start, puzzle.opener);
  const isOpen = (cell) => state[cell] === "-" && !isOver(state);
  let status = words;
  if (puzzle.isRevealed) {
    const moves = movesOf(state, puzzle.opener);
    const sound = soundOf(moves);
    const outcomes = moves.map((move) => {
      return { cell: move.cell, outcome: move.outcome, isAnswer: sound.includes(move) };
    });
    drawBoard(state, outcomes, OTHER[side], isOpen);
    const bests = bestOf(moves);
    status = `The answer: ${cellsOf(bests, "or")} ${does(bests[0])}.`;
  } else if (wrong === null) {
    drawBoard(state, [], OTHER[side], isOpen);
  } else {
    drawBoard(withMark(state, wrong, side), [], OTHER[side], () => false);
    status = `${words} Press "Try again".`;
  }
  byId("status").textContent = `${status} ${news}`.trim();
  enable("retry", puzzle.answers.length > 0 || puzzle.isRevealed);
  enable("reveal", wrong !== null && !puzzle.isRevealed);
}

/** The opener comes first, so that a link that is cut short is never another puzzle. */
function puzzleSettings() {
  if (puzzle.opener === "o") return { first: "o", puzzle: puzzle.start };
  return { puzzle: puzzle.start };
}

/** Show the puzzle. A reload finds its answers, and the game that waits, beside the address. */
function showPuzzle({ isStep = false, remark = "" } = {}) {
  news = remark;
  draw();
  writeAddress(puzzleSettings(), { puzzle, waiting: gameSettings(), earlier, lastBy }, isStep);
}

function newPuzzle(start, opener) {
  return { start, opener, answers: [], isRevealed: false };
}

/** Make a puzzle of the position that is set up, or say why it is none. */
function pose() {
  const cause = whyNoPuzzle(state, opener);
  if (cause) {
    show(state, false, `This is no puzzle: ${cause}.`);
    return;
  }
  puzzle = newPuzzle(state, opener);
  showPuzzle({ isStep: true });
}

function chooseInPuzzle(cell) {
  const { state, wrong } = progress();
  const mustTryAgain = wrong !== null && !puzzle.isRevealed;
  if (mustTryAgain || isOver(state) || state[cell] !== "-") return;
  if (wrong !== null) puzzle.answers.pop();
  puzzle.answers.push(cell);
  puzzle.isRevealed = false;
  showPuzzle();
}

/** Take back a wrong answer. After a right one, go back to the start. */
function tryAgain() {
  if (progress().wrong === null) puzzle.answers = [];
  else puzzle.answers.pop();
  puzzle.isRevealed = false;
  showPuzzle();
}

function reveal() {
  if (progress().wrong === null) return;
  puzzle.isRevealed = true;
  showPuzzle();
}

/** Copy the link. It is shown and selected too, as a browser may refuse the clipboard. */
async function copyLink() {
  const [page] = location.href.split("#");
  const field = byId("link");
  field.value = page + fragmentOf(puzzleSettings());
  byId("sharing").hidden = false;
  field.select();
  let words = "The link is copied.";
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    words = "Copy this link.";
  }
  byId("copied").textContent = IS_A_FILE ? `${words} ${SEND_THE_FILE}` : words;
}

function leavePuzzle() {
  puzzle = null;
  show(state, false);
  rememberGame(true);
  byId("status").focus({ preventScroll: true }); // as the button is gone
}
