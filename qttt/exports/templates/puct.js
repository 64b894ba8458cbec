// The search of qttt/five/puct.py, and the values that qttt/five/pattern_player.py makes of it.
// Those files give the reasons for these numbers.
const WIDTH = 24;
const UNTRIED_GAP = 0.1;
const EXPLORATION = 0.8;
const GROWTH = 0.3;
const GROWTH_VISITS = 500;
const STEP = 1e-4;
const ESTIMATE = 0.97;
const TIE_BREAK = 1e-5;
const RARE_GAP = 0.1;
const PLAYOUTS_A_STEP = 256; // between two looks at the clock
const MOST_NODES = 100_000; // that are kept for the next move, so that memory stays bounded

// A position's key is the XOR of its stones' keys. That takes 32 bits, so a key has two parts.
const randomKeys = (bits) => Int32Array.from({ length: 3 * CELLS }, () => Math.random() * 2 ** bits);
const highKeys = randomKeys(21); // with the other 32, as many bits as a number holds exactly
const lowKeys = randomKeys(32);
const nodes = new Map();
let mover = X;
let highKey = 0;
let lowKey = 0;

const key = () => highKey * 2 ** 32 + (lowKey >>> 0);

function addToKey(cell, side) {
  highKey ^= highKeys[3 * cell + side];
  lowKey ^= lowKeys[3 * cell + side];
}

/** Play a move, and any blocks that it forces. Say how many, and if two threats end them. */
function playAndFollow(cell) {
  for (let moves = 1; ; moves++) {
    play(cell, mover);
    addToKey(cell, mover);
    let threats = 0;
    const first = 32 * cell;
    for (let at = 0; at < 32; at++) {
      const near = neighbours[first + at];
      const direction = at >> 3;
      const makesFive = completesFive[numbers[4 * near + direction]] & mover;
      if (makesFive && marks[near] === EMPTY) {
        threats++;
        cell = near;
      }
    }
    mover = X + O - mover;
    if (threats !== 1) return { moves, isLost: threats > 1 };
  }
}

/** The empty cells of highest score, from the best. This is quicker than sorting them all. */
function bestCells() {
  const cells = [];
  for (let cell = 0; cell < CELLS; cell++) {
    const isOutranked = cells.length === WIDTH && scores[cell] <= scores[cells[WIDTH - 1]];
    if (marks[cell] || isOutranked) continue;
    let at = Math.min(cells.length, WIDTH - 1);
    while (at > 0 && scores[cells[at - 1]] < scores[cell]) {
      cells[at] = cells[at - 1];
      at--;
    }
    cells[at] = cell;
  }
  return cells;
}

/** Make a node of the position that was just evaluated. A move gets its edge when it is tried. */
function expand(value) {
  scoreMoves(mover);
  const cells = bestCells();
  const odds = cells.map((cell) => Math.exp(scores[cell] - scores[cells[0]]));
  const total = odds.reduce((sum, each) => sum + each, 0);
  const priors = odds.map((each) => each / total);
  if (!cells.length) value = 0; // a full board is a draw
  const node = { cells, priors, edges: [], value, mean: value, result: 0, visits: 1 };
  nodes.set(key(), node);
  return node;
}

/** Choose among the moves that are not lost. Of the untried, only the first can be best. */
function select({ cells, priors, edges, mean, visits }) {
  const bonus = (EXPLORATION + GROWTH * Math.log(1 + visits / GROWTH_VISITS)) * Math.sqrt(visits);
  let best = null;
  let highest = -Infinity;
  for (let at = 0; at < edges.length; at++) {
    const edge = edges[at];
    const promise = edge.mean + (bonus * priors[at]) / (1 + edge.visits);
    if (edge.result || promise <= highest) continue;
    best = edge;
    highest = promise;
  }
  const next = edges.length;
  if (next < cells.length && mean - UNTRIED_GAP + bonus * priors[next] > highest) {
    best = { cell: cells[next], mean: 0, result: 0, visits: 0 };
    edges.push(best);
  }
  return best;
}

/** A position is won if one move wins, and lost if all lose. Lost moves count in no mean. */
function sumUp(node) {
  let total = node.value;
  let weight = 1;
  let slowest = 0;
  let isOpen = node.edges.length < node.cells.length;
  for (const { mean, result, visits } of node.edges) {
    if (result > 0) return Object.assign(node, { mean: 1, result });
    slowest = Math.min(slowest, result);
    if (result) continue;
    isOpen = true;
    total += visits * mean;
    weight += visits;
  }
  node.mean = isOpen ? total / weight : -1;
  node.result = isOpen ? 0 : slowest;
  return node;
}

/** Go down from `node` to a leaf, and bring every mean on the way up to date. */
function playout(node) {
  const edge = select(node);
  const { moves, isLost } = playAndFollow(edge.cell);
  const { mean, result } = isLost ? { mean: -1, result: -2 } : lookBeyond(edge);
  const sign = moves % 2 ? -1 : 1;
  edge.mean = sign * mean;
  edge.result = result && sign * (result + Math.sign(result) * moves);
  edge.visits++;
  node.visits++;
  return sumUp(node);
}

/** What the position after an edge is worth. It gets a node on its second visit. */
function lookBeyond(edge) {
  let node = nodes.get(key());
  if (!node) {
    const value = Math.tanh(evaluate(mover));
    if (!edge.visits) return { mean: value, result: 0 };
    node = expand(value);
  }
  const isSettled = node.result !== 0 || node.cells.length === 0;
  const hasNews = node.visits > edge.visits; // from another path that leads to it
  return isSettled || hasNews ? node : playout(node);
}

/** Search a state where nobody can make five, and return its node. */
function search(state, letter, seconds, playouts = Infinity) {
  const deadline = performance.now() + 1_000 * seconds;
  if (nodes.size > MOST_NODES) nodes.clear();
  setUp(state);
  mover = "-ox".indexOf(letter);
  highKey = 0;
  lowKey = 0;
  for (let cell = 0; cell < CELLS; cell++) {
    if (marks[cell] !== EMPTY) addToKey(cell, marks[cell]);
  }
  const start = { marks: marks.slice(), numbers: numbers.slice(), mover, highKey, lowKey };
  const root = nodes.get(key()) ?? expand(Math.tanh(evaluate(mover)));
  for (let done = 1; done < playouts && !root.result; done++) {
    playout(root);
    marks.set(start.marks);
    numbers.set(start.numbers);
    ({ mover, highKey, lowKey } = start);
    if (done % PLAYOUTS_A_STEP === 0 && performance.now() > deadline) break;
  }
  return root;
}

/** Each cell's value after a search. The highest is a win, or else the most visited move. */
function searchedValues(state, letter, seconds, playouts) {
  const firstSight = valuesOf(state, letter);
  const { cells, edges } = search(state, letter, seconds, playouts);
  const moves = cells.map((cell, at) => edges[at] ?? { cell, mean: 0, result: 0, visits: 0 });
  const visitsOf = (move) => (move.result ? 0 : move.visits);
  const meanOf = (move) => Math.min(SURE, Math.max(-SURE, move.mean));
  const most = Math.max(...moves.map(visitsOf));
  const favourite = moves.find((move) => visitsOf(move) === most);
  const best = meanOf(favourite);
  const found = moves.map((move) => {
    const { cell, result, visits } = move;
    if (result) return Math.sign(result) * (ESTIMATE - STEP * (Math.abs(result) - 1));
    const gap = move === favourite ? 0 : TIE_BREAK + RARE_GAP * (1 - visits / Math.max(most, 1));
    const estimate = Math.min(visits ? meanOf(move) : firstSight[cell], best - gap);
    return Math.max(estimate, Math.min(best, -SURE) - TIE_BREAK);
  });
  const ceiling = Math.max(Math.max(...found) - RARE_GAP, -ESTIMATE);
  const values = firstSight.map((value) => Math.min(value, ceiling));
  cells.forEach((cell, at) => (values[cell] = found[at]));
  return values.map(rounded);
}
