// The pattern table of qttt/five/patterns.py, evaluated as in qttt/five/puct.py.
// The marks, which are the digits of a pattern's number.
const EMPTY = 0;
const O = 1;
const X = 2;
const WALL = 3;

const FEATURES = 32; // of a cell
const HIDDEN = 64; // units in each hidden layer
const UNIT = 256; // the table is in integers, and this many make 1
const NUMBERS = 4 ** 8; // that a pattern can have
const SURE = 0.95; // no estimate goes beyond this
const VALUE_OF_A_POINT = 0.6; // of a move's score
const CELLS = data.rows * data.cols;

// JavaScript has no vector instructions, so features go in pairs, 16 bits each, in one integer.
// Each has 2 ** 13 added, so that a sum of four has its top bit set unless it is negative.
const PAIRS = FEATURES / 2;
const rowPairs = new Int32Array(decoded("rows", Int16Array).map((each) => each + 2 ** 13).buffer);
const neighbours = decoded("neighbours", Int16Array); // 32 a cell: 4 directions of 8 places
const floats = (name) => Float64Array.from(decoded(name, Float32Array));
const weight1 = floats("1.weight");
const bias1 = floats("1.bias");
const weight2 = floats("2.weight");
const bias2 = floats("2.bias");
const weight3 = floats("3.weight");
const bias3 = floats("3.bias");

// By a pattern's number: where its row starts when each side is to move, and who could make five.
const rowStarts = new Int32Array(3 * NUMBERS);
const completesFive = new Int8Array(NUMBERS);
decoded("patterns", Int32Array).forEach((pattern, row) => {
  const digits = Array.from({ length: 8 }, (_, place) => (pattern >> (2 * place)) & 3);
  const swapped = digits.map((digit) => [EMPTY, X, O, WALL][digit]);
  for (const [side, own] of [[X, digits], [O, swapped]]) {
    for (const image of [own, [...own].reverse()]) {
      const number = image.reduce((total, digit, place) => total + (digit << (2 * place)), 0);
      rowStarts[side * NUMBERS + number] = row * PAIRS;
      if (digits.join("").includes("2222")) completesFive[number] |= side;
    }
  }
});

// The position. The cell after the last stands for all that are off the board.
const marks = new Int8Array(CELLS + 1);
const numbers = new Uint16Array(4 * (CELLS + 1)); // of each cell's four patterns
const numberPairs = new Int32Array(numbers.buffer); // the same, to be compared two at a time

// For each side, what its last evaluation saw. Only the cells that differ are done again.
const seen = new Int32Array(3 * CELLS * 2); // [side][cell][pair of numbers]
const features = new Int32Array(3 * CELLS * PAIRS); // [side][cell][pair]
const hasFeatures = new Int32Array(3 * CELLS); // [side][cell]
const totals = new Int32Array(3 * FEATURES); // [side][feature]
const inputs = new Float64Array(FEATURES);
const hidden1 = new Float64Array(HIDDEN);
const hidden2 = new Float64Array(HIDDEN);
const outputs = new Float64Array(FEATURES);
const scores = new Float64Array(CELLS);
const actives = new Int32Array(HIDDEN);

/** Take up a state, which is text. */
function setUp(state) {
  marks.set([...state].map((letter) => "-ox".indexOf(letter)));
  marks[CELLS] = WALL;
  numbers.fill(0);
  neighbours.forEach((near, at) => {
    const pattern = Math.floor(at / 8);
    const place = at % 8;
    numbers[pattern] += marks[near] * 4 ** place;
  });
}

function play(cell, side) {
  marks[cell] = side;
  for (let at = 0; at < 32; at++) {
    // To its first neighbour the cell is the last, and so on. A digit has two bits.
    const near = neighbours[32 * cell + at];
    const direction = at >> 3;
    const place = 7 - (at & 7);
    numbers[4 * near + direction] += side << (2 * place);
  }
}

function updateFeatures(side) {
  for (let cell = 0; cell < CELLS; cell++) {
    const at = side * CELLS + cell;
    // An occupied cell counts as one with no stone in sight, which has no features.
    const first = marks[cell] ? 0 : numberPairs[2 * cell];
    const second = marks[cell] ? 0 : numberPairs[2 * cell + 1];
    if (first === seen[2 * at] && second === seen[2 * at + 1]) continue;
    seen[2 * at] = first;
    seen[2 * at + 1] = second;
    updateCell(side, at, first, second);
  }
}

function updateCell(side, at, first, second) {
  const a = rowStarts[side * NUMBERS + (first & 0xffff)];
  const b = rowStarts[side * NUMBERS + (first >>> 16)];
  const c = rowStarts[side * NUMBERS + (second & 0xffff)];
  const d = rowStarts[side * NUMBERS + (second >>> 16)];
  let any = 0;
  for (let i = 0; i < PAIRS; i++) {
    const to = at * PAIRS + i;
    const total = side * FEATURES + 2 * i;
    const sums = (rowPairs[a + i] + rowPairs[b + i] + rowPairs[c + i] + rowPairs[d + i]) | 0;
    const tops = sums & 0x80008000;
    const pair = sums & (tops - (tops >>> 15)); // the ReLU of both
    const old = features[to];
    features[to] = pair;
    totals[total] += (pair & 0xffff) - (old & 0xffff);
    totals[total + 1] += (pair >> 16) - (old >> 16);
    any |= pair;
  }
  hasFeatures[at] = any;
}

/** A dense layer of the ReLU of `from`, as far as `to` has room. Four at a time is quicker. */
function layer(from, weight, bias, to) {
  let active = 0;
  for (let i = 0; i < from.length; i++) {
    actives[active] = i;
    active += from[i] > 0; // a branch here could not be predicted, and would be slow
  }
  for (let j = 0; j < to.length; j += 4) {
    let a = bias[j];
    let b = bias[j + 1];
    let c = bias[j + 2];
    let d = bias[j + 3];
    for (let k = 0; k < active; k++) {
      const input = from[actives[k]];
      const at = actives[k] * bias.length + j;
      a += input * weight[at];
      b += input * weight[at + 1];
      c += input * weight[at + 2];
      d += input * weight[at + 3];
    }
    to[j] = a;
    to[j + 1] = b;
    to[j + 2] = c;
    to[j + 3] = d;
  }
}

/** The position's value for the side to move, before tanh. */
function evaluate(side) {
  updateFeatures(side);
  for (let i = 0; i < FEATURES; i++) inputs[i] = totals[side * FEATURES + i] / UNIT;
  layer(inputs, weight1, bias1, hidden1);
  layer(hidden1, weight2, bias2, hidden2);
  let value = bias3[FEATURES];
  for (let i = 0; i < HIDDEN; i++) {
    value += Math.max(hidden2[i], 0) * weight3[i * (FEATURES + 1) + FEATURES];
  }
  return value;
}

/** Score the moves of the position that was just evaluated. */
function scoreMoves(side) {
  layer(hidden2, weight3, bias3, outputs);
  for (let cell = 0; cell < CELLS; cell++) {
    const at = side * CELLS + cell;
    let score = marks[cell] ? -Infinity : 0;
    if (hasFeatures[at]) {
      for (let i = 0; i < PAIRS; i++) {
        const pair = features[at * PAIRS + i];
        score += outputs[2 * i] * (pair & 0xffff) + outputs[2 * i + 1] * (pair >> 16);
      }
    }
    scores[cell] = score / UNIT;
  }
}

/** Each cell's value with no search. The best has the position's, and the others less. */
function valuesOf(state, letter) {
  const side = "-ox".indexOf(letter);
  setUp(state);
  const value = evaluate(side);
  scoreMoves(side);
  const top = Math.max(...scores);
  return Array.from(scores, (score) =>
    rounded(SURE * Math.tanh(value - VALUE_OF_A_POINT * (top - score))),
  );
}
