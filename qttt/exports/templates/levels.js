// How the network chooses among its moves, as in qttt/five/levels.py.

/** The cells where `side` would complete a line. */
const winsFor = (state, side) =>
  lines.flatMap((line) => {
    const rest = line.filter((cell) => state[cell] !== side);
    return rest.length === 1 && state[rest[0]] === "-" ? rest : [];
  });

/** These cells with their values, from the best. Of equal ones the first comes first. */
function ranked(state, side, cells) {
  const values = valuesOf(state, side);
  const moves = [...new Set(cells)].map((cell) => ({ cell, value: values[cell] }));
  return moves.sort((a, b) => b.value - a.value || a.cell - b.cell);
}

/** The winning cells, or else the blocks, or else null. */
const urgentCells = (state, side) =>
  [side, OTHER[side]].map((owner) => winsFor(state, owner)).find((cells) => cells.length) ?? null;

/** The best of `cells`, from 0. Of all the empty ones, that is the cell that `qttt move` plays. */
function bestMove(state, side, cells = emptyCells(state)) {
  return state === EMPTY_BOARD ? data.opening : ranked(state, side, cells)[0].cell;
}

/** Moves with how likely each is at this level. It always takes a win, and else blocks. */
function oddsOfMoves(state, side, level) {
  const urgent = urgentCells(state, side);
  const moves = ranked(state, side, urgent ?? emptyCells(state));
  if (!urgent && level in data.easier) {
    const { moves: count, temperature } = data.easier[level];
    return moves.slice(0, count).map(({ cell, value }) => [cell, Math.exp(value / temperature)]);
  }
  const top = moves[0].value;
  const slack = top === 0 || Math.abs(top) > data.decisive ? 0 : data.nearlyEqual;
  return moves.filter(({ value }) => value >= top - slack).map(({ cell }) => [cell, 1]);
}

function moveAt(state, side, level) {
  if (state === EMPTY_BOARD) return data.opening;
  const odds = oddsOfMoves(state, side, level);
  let left = Math.random() * odds.reduce((total, [, weight]) => total + weight, 0);
  return (odds.find(([, weight]) => (left -= weight) < 0) ?? odds[0])[0];
}
