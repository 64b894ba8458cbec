// What the rules and the data say of a position. It is a state, and the side that opened its game.

const lead = (state, opener) => count(state, opener) - count(state, OTHER[opener]);
const turnIn = (state, opener) => (lead(state, opener) === 0 ? opener : OTHER[opener]);

/** The position's entry in the data, which knows only games that X opened. */
function entryOf(state, opener) {
  if (opener === "x") return data.positions[state];
  const swapped = [...state].map((mark) => OTHER[mark]).join("");
  return data.positions[swapped];
}

/** Why no game that `opener` opened can reach this state, or null. */
function impossibility(state, opener) {
  if (![0, 1].includes(lead(state, opener))) {
    return `${opener.toUpperCase()} moves first and the sides take turns`;
  }
  const mover = turnIn(state, opener);
  const won = linesOf(state, OTHER[mover]);
  const isInEveryLine = (cell) => won.every((line) => line.includes(cell));
  const oneMoveMadeThemAll = won.length === 0 || won[0].some(isInEveryLine);
  if (linesOf(state, mover).length || !oneMoveMadeThemAll) return "play went on after a win";
  return null;
}

/** Whether the state can arise only if the other side opened. */
function needsOtherOpener(state, opener) {
  return impossibility(state, opener) !== null && impossibility(state, OTHER[opener]) === null;
}
