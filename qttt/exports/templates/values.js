// What the table and the solver say of a position, in words and colours. It is all in the data.
const largest = data.verdicts.reduce((most, [value]) => Math.max(most, Math.abs(value)), 1e-9);
const VERBS = { win: "wins", draw: "draws", loss: "loses" };
const LONGEST_NUMBER = 10; // characters, which fit a cell on a phone

/** What is known of each empty cell, from the position's entry in the data. */
function movesOf(state, [move, ...numbers]) {
  const moves = emptyCells(state).map((cell, index) => {
    const [value, outcome, grade, losing] = data.verdicts[numbers[index]];
    const replies = outcome === "win in 1" ? 0 : numbers.length - 1;
    return { cell, value, outcome, grade, losing, replies, chosen: cell === move - 1 };
  });
  if (!move) return moves; // the table has no row, so only the solver speaks
  const top = moves.find((each) => each.chosen).value;
  const spell = speller(moves.map((each) => each.value ?? 0));
  return moves.map((each) => ({
    ...each,
    tied: !each.chosen && each.value === top,
    number: each.value === null ? "no value" : spell(each.value),
  }));
}

const fits = (text) => text.length <= LONGEST_NUMBER;

/** A value to as many digits as fit a cell. */
function fitted(value) {
  const spellings = [7, 6, 5, 4, 3].map((digits) => String(+value.toPrecision(digits)));
  return spellings.find(fits) ?? value.toExponential(2);
}

/** The fewest decimals that tell these values from each other and from 0, as far as a cell can. */
function speller(values) {
  const distinct = (spell) => new Set([0, ...values].map((value) => +spell(value))).size;
  const fixed = [2, 3, 4, 5, 6].map((digits) => (value) => value.toFixed(digits));
  const willDo = (spell) => distinct(spell) >= distinct(fitted) && values.map(spell).every(fits);
  return fixed.find(willDo) ?? fitted;
}

function advice(moves, isMine) {
  const chosen = moves.find((move) => move.chosen);
  const [best] = bestOf(moves);
  const ties = moves.filter((move) => move.tied);
  const bests = listed(bestOf(moves), "or");
  if (!chosen) return `The table has no row here. The solver plays cell ${bests}: ${best.outcome}.`;
  const who = isMine ? "In your place, the table" : "The table";
  let text = `${who} plays cell ${chosen.cell + 1}: ${chosen.outcome}.`;
  if (ties.length) text += ` The same value: ${listed(ties, "and")}.`;
  if (Math.sign(best.grade) > Math.sign(chosen.grade)) {
    text += ` Better is cell ${bests}: ${best.outcome}.`;
  } else if (chosen.grade > 0 && best.grade > chosen.grade) {
    text += ` Quicker is cell ${bests}: ${best.outcome}.`;
  }
  return text;
}

/** The moves with the best true outcome, whatever the table thinks. */
function bestOf(moves) {
  const top = Math.max(...moves.map((move) => move.grade));
  return moves.filter((move) => move.grade === top);
}

/** What the answer to a puzzle was worth, as in "Wrong: 3 loses in 2; 2 or 4 draws." */
function marked(moves, cell) {
  const [own, bests] = [moves.find((move) => move.cell === cell), bestOf(moves)];
  const does = (some) =>
    `${listed(some, "or")} ${some[0].outcome.replace(/^\w+/, (result) => VERBS[result])}`;
  if (bests.includes(own)) return `Right: ${does([own])}.`;
  return `${own.grade > 0 ? "Right, but slow" : "Wrong"}: ${does([own])}; ${does(bests)}.`;
}

function listed(moves, word) {
  return moves.map((move) => move.cell + 1).join(", ").replace(/, (?=\d+$)/, ` ${word} `);
}

function heat(value) {
  const strength = Math.min(1, Math.abs(value) / largest);
  const lightness = `calc(var(--pale) + ${strength.toFixed(3)} * var(--deepen))`;
  return value ? `hsl(${value > 0 ? 208 : 24} 85% ${lightness})` : "";
}

function span(className, textContent) {
  return Object.assign(document.createElement("span"), { className, textContent });
}

/** `replier` is the side that would answer `move`. */
function drawCell(button, cell, mark, move, replier) {
  const parts = [span("number", cell + 1)];
  let label = mark === "-" ? "empty" : mark.toUpperCase();
  if (mark !== "-") parts.push(span("mark", label));
  if (move) {
    const { number, outcome, losing, replies, chosen, tied } = move;
    const traps = replies ? `${losing} of ${replier.toUpperCase()}'s ${replies}\nreplies lose` : "";
    parts.push(span("star", chosen ? "\u2605" : tied ? "\u2606" : ""), span("outcome", outcome));
    parts.push(span("value", number ?? ""), span("replies", traps));
    const remark = chosen ? "the table's choice" : tied ? "a tie" : "";
    label = [label, outcome, number, traps.replace("\n", " "), remark].filter(Boolean).join(", ");
  }
  button.style.background = heat(move?.value);
  button.replaceChildren(...parts);
  button.setAttribute("aria-label", `Cell ${cell + 1}: ${label}`);
  button.classList.toggle("best", !!move?.chosen);
  button.classList.toggle("tied", !!move?.tied);
}
