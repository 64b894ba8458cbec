// What the table and the solver say of a position, in words and colours. It is all in the data.
const largest = data.verdicts.reduce((most, [value]) => Math.max(most, Math.abs(value)), 1e-9);
const LONGEST_NUMBER = 10; // characters, which fit a cell on a phone

/** What the solver and the table know of each empty cell. A value is null if it has none. */
function movesOf(state, opener) {
  const [tablesMove, ...verdicts] = entryOf(state, opener);
  return emptyCells(state).map((cell, index) => {
    const [value, outcome, grade, losing, isEqual] = data.verdicts[verdicts[index]];
    const replies = outcome === "win in 1" ? 0 : verdicts.length - 1;
    const chosen = cell === tablesMove - 1;
    return { cell, value, outcome, grade, losing, replies, chosen, isEqual };
  });
}

/** The same moves, each with its value as text, and whether it ties with the table's choice. */
function withNumbers(moves) {
  const chosen = moves.find((move) => move.chosen);
  if (!chosen) return moves; // the table has no row, so only the solver speaks
  const spell = speller(moves.map((move) => move.value ?? 0));
  return moves.map((move) => ({
    ...move,
    tied: !move.chosen && move.value === chosen.value,
    number: move.value === null ? "no value" : spell(move.value),
  }));
}

const fits = (text) => text.length <= LONGEST_NUMBER;

/** A value to as many digits as fit a cell. */
function fitted(value) {
  const spellings = [7, 6, 5, 4, 3].map((digits) => String(Number(value.toPrecision(digits))));
  return spellings.find(fits) ?? value.toExponential(2);
}

/** A function that spells these values with the fewest decimals that tell them apart, and from 0. */
function speller(values) {
  const distinct = (spell) => new Set([0, ...values].map((value) => Number(spell(value)))).size;
  for (let digits = 2; digits <= 6; digits++) {
    const spell = (value) => value.toFixed(digits);
    if (distinct(spell) >= distinct(fitted) && values.map(spell).every(fits)) return spell;
  }
  return fitted;
}

/** 1 if the move wins with best play, 0 if it draws, and -1 if it loses. */
const resultOf = (move) => Math.sign(move.grade);

/** The moves with the best true outcome, whatever the table thinks. */
function bestOf(moves) {
  const top = Math.max(...moves.map((move) => move.grade));
  return moves.filter((move) => move.grade === top);
}

/** The moves that keep the best result, however slowly. */
function soundOf(moves) {
  const [best] = bestOf(moves);
  return moves.filter((move) => resultOf(move) === resultOf(best));
}

/** Say what the table plays, and what would be better. */
function advice(moves, isMine) {
  const chosen = moves.find((move) => move.chosen);
  const bests = bestOf(moves);
  const solvers = `${cellsOf(bests, "or")}: ${bests[0].outcome}`;
  if (!chosen) return `The table has no row here. The solver plays ${solvers}.`;

  const who = isMine ? "In your place, the table" : "The table";
  let text = `${who} plays ${cellsOf([chosen])}: ${chosen.outcome}.`;
  const ties = moves.filter((move) => move.tied);
  if (ties.length) text += ` The same value: ${cellsOf(ties, "and")}.`;
  if (resultOf(chosen) < resultOf(bests[0])) {
    text += ` Better is ${solvers}.`;
  } else if (chosen.grade > 0 && chosen.grade < bests[0].grade) {
    text += ` Quicker is ${solvers}.`;
  }
  return text;
}

/** Name the moves' cells, as in "cell 2", "cell 2 or 4" and "cells 2, 4 and 6". */
function cellsOf(moves, word) {
  const numbers = moves.map((move) => move.cell + 1);
  const last = numbers.pop();
  if (!numbers.length) return `cell ${last}`;
  const noun = word === "and" ? "cells" : "cell";
  return `${noun} ${numbers.join(", ")} ${word} ${last}`;
}

function heat(value) {
  if (!value) return "";
  const strength = Math.min(1, Math.abs(value) / largest);
  const lightness = `calc(var(--pale) + ${strength.toFixed(3)} * var(--deepen))`;
  const hue = value > 0 ? 208 : 24; // blue, or orange
  return `hsl(${hue} 85% ${lightness})`;
}

function span(className, textContent) {
  return Object.assign(document.createElement("span"), { className, textContent });
}

/** Draw a state, and what `moves` says of its cells. `replier` would answer those moves. */
function drawBoard(state, moves, replier, isPlayable) {
  const winning = winningCells(state);
  buttons.forEach((button, cell) => {
    const move = moves.find((each) => each.cell === cell);
    drawCell(button, cell, state[cell], move, replier);
    button.classList.toggle("winning", winning.includes(cell));
    button.setAttribute("aria-disabled", !isPlayable(cell));
  });
}

function drawCell(button, cell, mark, move, replier) {
  const parts = [span("number", cell + 1)];
  const words = [mark === "-" ? "empty" : mark.toUpperCase()];
  if (mark !== "-") parts.push(span("mark", mark.toUpperCase()));
  if (move) {
    const traps = trapsOf(move, replier);
    parts.push(span("star", starOf(move)), span("outcome", move.outcome));
    parts.push(span("value", move.number ?? ""), span("replies", traps));
    words.push(move.outcome, move.number, traps.replace("\n", " "));
    if (move.chosen) words.push("the table's choice");
    if (move.tied) words.push("a tie");
    if (move.isAnswer) words.push("a right answer");
  }
  button.style.background = heat(move?.value);
  button.replaceChildren(...parts);
  button.setAttribute("aria-label", `Cell ${cell + 1}: ${words.filter(Boolean).join(", ")}`);
  button.classList.toggle("best", Boolean(move?.chosen || move?.isAnswer));
  button.classList.toggle("tied", Boolean(move?.tied));
}

function starOf(move) {
  if (move.isAnswer) return "\u2713";
  if (move.chosen) return "\u2605";
  return move.tied ? "\u2606" : "";
}

function trapsOf({ losing, replies }, replier) {
  return replies ? `${losing} of ${replier.toUpperCase()}'s ${replies}\nreplies lose` : "";
}
