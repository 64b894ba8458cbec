// The network of qttt/five/line_net.py. Features are arrays with an entry for each channel.
const LINES_SHARE = 0.5;

/** A layer by its name, as a function from features to features. */
function linear(name) {
  const weight = decoded(`${name}.weight`, Float32Array);
  const bias = decoded(`${name}.bias`, Float32Array);
  return (inputs) => {
    const outputs = [];
    for (let unit = 0; unit < bias.length; unit++) {
      const row = unit * inputs.length;
      let total = bias[unit];
      for (let i = 0; i < inputs.length; i++) total += weight[row + i] * inputs[i];
      outputs.push(total);
    }
    return outputs;
  };
}

function sum(list) {
  const total = list[0].slice();
  for (let item = 1; item < list.length; item++) {
    const features = list[item];
    for (let i = 0; i < total.length; i++) total[i] += features[i];
  }
  return total;
}

const relu = (features) => features.map((value) => Math.max(0, value));
const scaled = (features, factor) => features.map((value) => value * factor);
const maximum = (list) => list[0].map((_, i) => Math.max(...list.map((features) => features[i])));

/** For each cell, the numbers of the lines that it lies on. */
const linesThrough = [...EMPTY_BOARD].map((_, cell) =>
  lines.flatMap((line, number) => (line.includes(cell) ? [number] : [])),
);

/** Each line sums its cells. Then each cell sums its lines, and sees the maximum of all. */
function exchange(name) {
  const toLine = linear(`${name}.to_line`);
  const fromLines = linear(`${name}.from_lines`);
  const fromBoard = linear(`${name}.from_board`);
  const fromSelf = linear(`${name}.from_self`);
  const out = linear(`${name}.out`);
  return (cells) => {
    const ofLines = lines.map((line) => relu(toLine(sum(line.map((cell) => cells[cell])))));
    const shared = fromBoard(maximum(ofLines));
    return cells.map((own, cell) => {
      const around = sum(linesThrough[cell].map((line) => ofLines[line]));
      const hidden = relu(sum([shared, fromSelf(own), fromLines(scaled(around, LINES_SHARE))]));
      return sum([own, out(hidden)]);
    });
  };
}

const embed = linear("embed");
const head = linear("head");
const exchanges = Object.keys(data.arrays)
  .filter((name) => name.endsWith(".out.bias"))
  .map((name) => exchange(name.replace(".out.bias", "")));

/** Each cell's value for the side to move, from -1 to 1, rounded as qttt rounds it. */
function valuesOf(state, side) {
  const planes = (mark) => [side, OTHER[side], "-"].map((plane) => Number(mark === plane));
  let cells = [...state].map((mark) => embed(planes(mark)));
  for (const layer of exchanges) cells = layer(cells);
  return cells.map((features) => rounded(Math.tanh(head(features)[0] / 2)));
}
