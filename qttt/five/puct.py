"""The pattern table's moves, evaluation and PUCT search, compiled by numba.

All that they need is one numpy record, a `state`, whose fields have fixed sizes. That lets the
compiler use vector instructions, and pass it around as a single pointer.

A playout walks down by the moves of highest value plus exploration, evaluates the position where
it leaves the tree, and adds that value to each node on its way back. A forced reply is a node with
one child, and needs no evaluation. Most leaves are never visited again, so a node gets its moves
only on its second visit.

A node keeps only its `width` best moves, and counts as lost when they all are. So its result is a
proof only if `width` is at least the number of cells.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache

from qttt.arrays import Ints
from qttt.five import patterns
from qttt.five.patterns import FEATURES, HIDDEN, PLACES, UNIT, Table
from qttt.game.board import EMPTY, MAX_PLAYED_SIDE, Board, O, X

F = TypeVar("F", bound=Callable[..., Any])
State = Any  # a record of STATE

CELLS = MAX_PLAYED_SIDE**2 + 1  # the one after a board's last stands for all that are off it
NUMBERS, ROWS, MARKS = 4 ** len(PLACES), len(patterns.patterns()), X + 1
# A move's rank is one integer, with its score in the high bits and its cell in the low ones.
RANKS_A_POINT, RANK_STEP, NO_RANK = 1_024, 512, -(2**31)
STATE = np.dtype(
    [
        # The table.
        ("rows", "i2", (ROWS, FEATURES)),
        ("weight_1", "f4", (FEATURES, HIDDEN)),
        ("weight_2", "f4", (HIDDEN, HIDDEN)),
        ("weight_3", "f4", (FEATURES + 1, HIDDEN)),
        ("bias_1", "f4", HIDDEN),
        ("bias_2", "f4", HIDDEN),
        ("bias_3", "f4", FEATURES + 1),
        ("row_numbers", "u2", (MARKS, NUMBERS)),
        # The rules.
        ("completes_five", "i1", NUMBERS),
        ("neighbours", "u2", (CELLS, 4, len(PLACES))),
        ("cells", "i8"),
        ("features_a_cell", "i8"),
        # The position, and the one that each playout starts from.
        ("marks", "i1", CELLS),
        ("numbers", "u8", CELLS),  # a cell's four pattern numbers, in 16 bits each
        ("root_marks", "i1", CELLS),
        ("root_numbers", "u8", CELLS),
        # For each side, what its last evaluation saw. Only the cells that differ are done again.
        ("seen", "u8", (MARKS, CELLS)),
        ("features", "i2", (MARKS, CELLS, FEATURES)),
        ("total", "i4", (MARKS, FEATURES)),
        # What that evaluation gave.
        ("inputs", "f4", FEATURES),
        ("hidden_1", "f4", HIDDEN),
        ("hidden_2", "f4", HIDDEN),
        ("weights", "f4", FEATURES),
        ("scores", "f4", CELLS),
        ("ranks", "i4", CELLS),
    ],
    align=True,
)
EXPLORATION = 1.0
UNTRIED_GAP = 0.1  # an untried move counts as this much worse than its parent's mean
NODE = np.dtype(
    [
        ("prior", "f4"),
        ("mean", "f4"),  # of the playouts through it, for the side that has just moved
        ("visits", "i4"),
        ("first", "i4"),  # its children follow one another from here, from the highest prior down
        ("count", "i2"),  # of its children
        ("cell", "i2"),  # of the move that leads to it
        # +n or -n if the side that has just moved wins or loses within n moves, that one included.
        ("result", "i2"),
    ],
    align=True,
)
Nodes = Any  # an array of NODE. The root is the first.


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's own cache raises if a file is damaged or cannot be written. This one compiles."""

    def load_overload(self, *key: Any) -> Any:
        try:
            return super().load_overload(*key)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self.flush()  # so that what is compiled now takes its place
            return None

    def save_overload(self, *entry: Any) -> None:
        with suppress(Exception):
            super().save_overload(*entry)


def compiled(function: F) -> F:
    """Compile on first use, and keep the result for the next run if there is anywhere to."""
    dispatcher = njit(fastmath=True, error_model="numpy")(function)
    with suppress(RuntimeError, OSError):  # no folder can be written
        dispatcher._cache = _Cache(function)
    return dispatcher  # type: ignore[no-any-return]


def new_state(table: Table, board: Board) -> State:
    state = np.zeros(1, STATE)[0]
    state["rows"], state["weight_1"] = table["rows"], table["1.weight"] / UNIT
    state["weight_2"], state["weight_3"] = table["2.weight"], table["3.weight"].T
    for layer in "123":
        state[f"bias_{layer}"] = table[f"{layer}.bias"]
    state["row_numbers"] = patterns.row_numbers()
    state["completes_five"] = patterns.completes_five()
    state["neighbours"][: board.cells], state["cells"] = patterns.neighbours(board), board.cells
    state["features_a_cell"] = FEATURES
    return state


def set_root(state: State, board: Board, marks: Ints) -> None:
    state["root_marks"][: board.cells + 1] = np.append(marks, patterns.WALL)
    numbers = patterns.pattern_numbers(board, marks).astype(np.uint64)
    shifts = np.arange(0, 64, 16, dtype=np.uint64)
    state["root_numbers"][: board.cells] = (numbers << shifts).sum(axis=1)


@compiled
def back_to_the_root(state: State) -> None:
    for cell in range(state.cells + 1):
        state.marks[cell] = state.root_marks[cell]
        state.numbers[cell] = state.root_numbers[cell]


@compiled
def play(state: State, cell: int, side: int) -> None:
    state.marks[cell] = side
    for direction in range(4):
        for place in range(8):
            # To its first neighbour the cell is the last, and so on. A digit has two bits.
            digit = np.uint64(side << (16 * direction + 2 * (7 - place)))
            state.numbers[state.neighbours[cell, direction, place]] += digit


@compiled
def _number(numbers: Any, direction: int) -> Any:
    return np.uint16(numbers >> np.uint64(16 * direction))


@compiled
def threats_after(state: State, cell: int, side: int) -> tuple[int, int]:
    """Count the cells where the side that has just played `cell` could make five. Name one too."""
    count, threat = 0, -1
    for direction in range(4):
        for place in range(8):
            near = state.neighbours[cell, direction, place]
            makes_five = state.completes_five[_number(state.numbers[near], direction)] & side
            if makes_five and state.marks[near] == EMPTY:
                count, threat = count + 1, near
    return count, threat


@compiled
def _update_features(state: State, side: int) -> None:
    for cell in range(state.cells):
        # An occupied cell counts as one with no stone in sight, which has no features.
        numbers = state.numbers[cell] if state.marks[cell] == EMPTY else np.uint64(0)
        if numbers == state.seen[side, cell]:
            continue
        state.seen[side, cell] = numbers
        a = state.row_numbers[side, _number(numbers, 0)]
        b = state.row_numbers[side, _number(numbers, 1)]
        c = state.row_numbers[side, _number(numbers, 2)]
        d = state.row_numbers[side, _number(numbers, 3)]
        for i in range(FEATURES):
            rows = state.rows[a, i] + state.rows[b, i] + state.rows[c, i] + state.rows[d, i]
            feature = max(np.int16(rows), np.int16(0))
            state.total[side, i] += feature - state.features[side, cell, i]
            state.features[side, cell, i] = feature


@compiled
def _layer(inputs: Any, weight: Any, bias: Any, outputs: Any) -> None:
    for j in range(HIDDEN):
        outputs[j] = bias[j]
    for i in range(len(inputs)):
        active = inputs[i]
        if active > 0:  # which is the ReLU of the layer before
            for j in range(HIDDEN):
                outputs[j] += active * weight[i, j]


@compiled
def _output(state: State, number: int) -> Any:
    total = state.bias_3[number]
    for i in range(HIDDEN):
        total += max(state.hidden_2[i], np.float32(0)) * state.weight_3[number, i]
    return total


@compiled
def value_of(state: State, side: int) -> Any:
    """Evaluate the position for the side to move, from -1 to 1."""
    _update_features(state, side)
    for i in range(FEATURES):
        state.inputs[i] = state.total[side, i]
    _layer(state.inputs, state.weight_1, state.bias_1, state.hidden_1)
    _layer(state.hidden_1, state.weight_2, state.bias_2, state.hidden_2)
    return np.tanh(_output(state, FEATURES))


@compiled
def score_moves(state: State, side: int) -> None:
    """Score and rank the moves of the position that was just evaluated."""
    for i in range(FEATURES):
        state.weights[i] = _output(state, i) / UNIT
    for cell in range(state.cells):
        score = np.float32(0)
        for i in range(state.features_a_cell):  # a constant bound is unrolled, and not vectorised
            score += state.weights[i] * np.float32(state.features[side, cell, i])
        state.scores[cell] = score
    for cell in range(state.cells):
        rank = np.int32(state.scores[cell] * RANKS_A_POINT) * RANK_STEP + RANK_STEP - 1 - cell
        state.ranks[cell] = rank if state.marks[cell] == EMPTY else NO_RANK


@compiled
def take_best_move(state: State) -> int:
    """Return the best cell that has not been taken yet, or -1. This is quicker than sorting."""
    best: Any = np.int32(NO_RANK)
    for cell in range(state.cells):
        best = max(best, state.ranks[cell])
    if best == NO_RANK:
        return -1
    cell = int(RANK_STEP - 1 - best % RANK_STEP)
    state.ranks[cell] = NO_RANK
    return cell


@compiled
def grow(
    state: State, nodes: Nodes, used: int, side: int, playouts: int, width: int
) -> tuple[int, int]:
    """Make playouts for `side`, until it is solved or full. Return the nodes used, and how many."""
    path = np.zeros(CELLS, dtype=np.int64)
    for done in range(playouts):
        if nodes[0].result or used + 2 * state.cells > len(nodes):
            return used, done
        used = _playout(state, nodes, used, side, width, path)
    return used, playouts


@compiled
def _playout(state: State, nodes: Nodes, used: int, side: int, width: int, path: Any) -> int:
    back_to_the_root(state)
    depth, node, value = 0, nodes[0], 0.0  # the value is for the side to move at the end
    while True:
        if not node.count:
            value = value_of(state, side)
            if not node.visits:
                break
            used = _expand(state, nodes, used, node, side, width)
            if not node.count:  # the board is full
                value = 0.0
                break
        depth += 1
        path[depth] = _select(nodes, node)
        node = nodes[path[depth]]
        play(state, node.cell, side)
        threats, threat = (0, 0) if node.visits else threats_after(state, node.cell, side)
        side = X + O - side
        if threats > 1:
            node.result, value = 3, -1.0
            break
        if threats:
            node.first, node.count, used = used, 1, used + 1
            start_node(nodes[node.first], threat, 1.0)
    _back_up(nodes, path, depth, value)
    return used


@compiled
def start_node(node: Any, cell: int, prior: float) -> None:
    node.cell, node.prior = cell, prior
    node.mean = node.visits = node.first = node.count = node.result = 0


@compiled
def _expand(state: State, nodes: Nodes, used: int, node: Any, side: int, width: int) -> int:
    """Give a node its best moves, with the softmax of their scores."""
    score_moves(state, side)
    count, highest, total = 0, 0.0, 0.0
    while count < width:
        cell = take_best_move(state)
        if cell < 0:
            break
        highest = highest if count else state.scores[cell]
        start_node(nodes[used + count], cell, np.exp(state.scores[cell] - highest))
        count, total = count + 1, total + nodes[used + count].prior
    for at in range(used, used + count):
        nodes[at].prior /= total
    node.first, node.count = used, count
    return used + count


@compiled
def _select(nodes: Nodes, node: Any) -> int:
    """Choose among the children that are not lost. Of the untried, only the first can be best."""
    best, highest = -1, -1e9
    bonus = EXPLORATION * np.sqrt(node.visits)
    for at in range(node.first, node.first + node.count):
        child = nodes[at]
        if child.result:
            continue
        mean = child.mean if child.visits else -node.mean - UNTRIED_GAP
        promise = mean + bonus * child.prior / (1 + child.visits)
        if promise > highest:
            best, highest = at, promise
        if not child.visits:
            break
    return best


@compiled
def _back_up(nodes: Nodes, path: Any, depth: int, value: float) -> None:
    for step in range(depth, -1, -1):
        node, value = nodes[path[step]], -value
        if step < depth and nodes[path[step + 1]].result:
            node.result = _result_of(nodes, node)
        node.visits += 1
        node.mean += (value - node.mean) / node.visits


@compiled
def _result_of(nodes: Nodes, node: Any) -> int:
    """A move loses if one reply wins, and wins if every reply loses."""
    slowest, is_open = 0, False
    for at in range(node.first, node.first + node.count):
        if nodes[at].result > 0:
            return int(-nodes[at].result - 1)
        slowest, is_open = max(slowest, -nodes[at].result), is_open or not nodes[at].result
    return 0 if is_open else slowest + 1
