// How the network chooses among its moves, as in qttt/game/levels.py.

/** The cells where `side` would complete a line. */
const winsFor = (state, side) =>
  lines.flatMap((line) => {
    const rest = line.filter((cell) => state[cell] !== side);
    return rest.length === 1 && state[rest[0]] === "-" ? rest : [];
  });

/** These cells with their values, from the best. Of equal ones the first comes first. */
function ranked(values, cells) {
  const moves = [...new Set(cells)].map((cell) => ({ cell, value: values[cell] }));
  return moves.sort((a, b) => b.value - a.value || a.cell - b.cell);
}

/** The winning cells, or else the blocks, or else null. */
function urgentCells(state, side) {
  const wins = winsFor(state, side);
  if (wins.length) return wins;
  const blocks = winsFor(state, OTHER[side]);
  return blocks.length ? blocks : null;
}

/** The best of `cells`, from 0. Of all the empty ones, that is the cell that `qttt move` plays. */
function bestMove(state, values, cells = emptyCells(state)) {
  return state === EMPTY_BOARD ? data.opening : ranked(values, cells)[0].cell;
}

/** Even odds for the best few moves that really differ, each shared with its mirror images. */
function varied(state, moves) {
  const leavesAlone = (images) => images.every((image, cell) => state[image] === state[cell]);
  const mirrors = data.symmetries.filter(leavesAlone);
  const imagesOf = (cell) => [...new Set(mirrors.map((images) => images[cell]))];
  const good = moves.filter(({ value }) => value >= moves[0].value - data.variety.gap);
  const kinds = [...new Set(good.map(({ cell }) => Math.min(...imagesOf(cell))))];
  const chosen = kinds.slice(0, data.variety.moves).map(imagesOf);
  return chosen.flatMap((images) => images.map((cell) => [cell, 1 / images.length]));
}

/** Moves with how likely each is at this level. It always takes a win, and else blocks. */
function oddsOfMoves(state, side, values, level) {
  const urgent = urgentCells(state, side);
  const moves = ranked(values, urgent ?? emptyCells(state));
  if (!urgent && level in data.easier) {
    const { moves: count, temperature } = data.easier[level];
    return moves.slice(0, count).map(({ cell, value }) => [cell, Math.exp(value / temperature)]);
  }
  const stones = state.length - count(state, "-");
  if (!urgent && stones <= data.variety.stones) return varied(state, moves);
  const top = moves[0].value;
  const slack = top === 0 || Math.abs(top) > data.decisive ? 0 : data.nearlyEqual;
  return moves.filter(({ value }) => value >= top - slack).map(({ cell }) => [cell, 1]);
}

function moveAt(state, side, values, level) {
  if (state === EMPTY_BOARD) return data.opening;
  const odds = oddsOfMoves(state, side, values, level);
  const total = odds.reduce((sum, [, weight]) => sum + weight, 0);
  let left = Math.random() * total;
  for (const [cell, weight] of odds) {
    left -= weight;
    if (left < 0) return cell;
  }
  return odds[0][0]; // rounding has left a little over
}
