"""The pattern table's moves, evaluation and PUCT search, compiled by numba.

All that they need is one numpy record, a `state`, whose fields have fixed sizes. That lets the
compiler use vector instructions, and pass it around as a single pointer. They share a file because
numba renews a function's cache only when that function's own file changes, and not its callees'.

The search is of a graph. Its nodes are positions in a hash table, so two orders of moves share
one, and the next move's search finds what this one learned. When the table is full, a new node
takes the place of an old or a minor one, and the search goes on.

A playout walks down by the moves of highest value plus exploration, evaluates the position where
it leaves the graph, and brings each mean up to date on its way back. An edge is a move with all the
blocks that it forces. Most leaves are never visited again, so they get a node on a second visit.

A node keeps only its `width` best moves, and counts as lost when they all are. So its result is a
proof only if `width` is at least the number of cells.
"""

from typing import Any

import numpy as np

from qttt.arrays import Ints
from qttt.five import patterns
from qttt.five.jit import compiled, inner
from qttt.five.patterns import FEATURES, HIDDEN, PLACES, UNIT, Table
from qttt.game.board import EMPTY, MAX_PLAYED_SIDE, Board, O, X, sides_to_move

State = Any  # a record of STATE

CELLS = MAX_PLAYED_SIDE**2 + 1  # the one after a board's last stands for all that are off it
NUMBERS = 4 ** len(PLACES)  # that a pattern can have
ROWS = len(patterns.patterns())
MARKS = X + 1
# A move's rank is one integer, with its score in the high bits and its cell in the low ones.
RANKS_A_POINT = 1_024
RANK_STEP = 512  # more than there are cells
NO_RANK = -(2**31)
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
        ("keys", "u8", (MARKS, CELLS)),  # random; a position's key is the XOR of its stones'
        # The clock, which counts playouts, and what it showed when this search began.
        ("clock", "i8"),
        ("began", "i8"),
        # The position, and the one that each playout starts from.
        ("marks", "i1", CELLS),
        ("numbers", "u8", CELLS),  # a cell's four pattern numbers, in 16 bits each
        ("side", "i8"),
        ("key", "u8"),
        ("root_side", "i8"),
        ("root_key", "u8"),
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
# The weight of exploration grows with a node's visits, or a long search would only go deeper.
EXPLORATION = 0.8
GROWTH = 0.3
GROWTH_VISITS = 500
UNTRIED_GAP = 0.1  # an untried move counts as this much worse than its parent's mean
BUCKET = 4  # slots, next to one another, in which a position may be
NODE = np.dtype(
    [
        ("key", "u8"),  # of its position
        ("used", "i8"),  # when a playout last passed, by the clock
        ("value", "f4"),  # at first sight. It and the next two are for the side to move.
        ("mean", "f4"),
        ("result", "i2"),  # +n or -n if it wins or loses within n moves
        ("count", "i2"),  # of its edges
        ("visits", "i4"),
    ],
    align=True,
)
# A move and the blocks that it forces. `mean` and `result` are for the side that makes it.
EDGE = np.dtype(
    [("prior", "f4"), ("mean", "f4"), ("visits", "i4"), ("cell", "i2"), ("result", "i2")]
)
Nodes = Any  # (slots,) of NODE
Edges = Any  # (slots, width) of EDGE, from the highest prior down


def new_state(table: Table, board: Board) -> State:
    """The record for a search with this table on this board."""
    state = np.zeros(1, STATE)[0]
    state["rows"] = table["rows"]
    state["weight_1"] = table["1.weight"] / UNIT
    state["weight_2"] = table["2.weight"]
    state["weight_3"] = table["3.weight"].T
    for layer in "123":
        state[f"bias_{layer}"] = table[f"{layer}.bias"]
    state["row_numbers"] = patterns.row_numbers()
    state["completes_five"] = patterns.completes_five()
    state["neighbours"][: board.cells] = patterns.neighbours(board)
    state["cells"] = board.cells
    state["features_a_cell"] = FEATURES
    state["keys"][O:] = np.random.default_rng(0).integers(2**64, size=(2, CELLS), dtype=np.uint64)
    return state


def set_root(state: State, board: Board, marks: Ints) -> None:
    """Make this the position that every playout starts from."""
    state["root_marks"][: board.cells + 1] = patterns.with_a_wall(marks)
    state["root_side"] = sides_to_move(marks)
    stones = np.bitwise_xor.reduce(state["keys"][marks, np.arange(board.cells)])
    state["root_key"] = ~stones  # a free slot has key 0, and so the empty board must not
    numbers = patterns.pattern_numbers(board, marks).astype(np.uint64)
    shifts = np.arange(0, 64, 16, dtype=np.uint64)
    state["root_numbers"][: board.cells] = (numbers << shifts).sum(axis=1)


@compiled
def back_to_the_root(state: State) -> None:
    state.side = state.root_side
    state.key = state.root_key
    for cell in range(state.cells + 1):
        state.marks[cell] = state.root_marks[cell]
        state.numbers[cell] = state.root_numbers[cell]


@compiled
def play(state: State, cell: int, side: int) -> None:
    state.marks[cell] = side
    state.key ^= state.keys[side, cell]
    for direction in range(4):
        for place in range(8):
            # To its first neighbour the cell is the last, and so on. A digit has two bits.
            digit = np.uint64(side << (16 * direction + 2 * (7 - place)))
            state.numbers[state.neighbours[cell, direction, place]] += digit


@inner
def _number(numbers: Any, direction: int) -> Any:
    return np.uint16(numbers >> np.uint64(16 * direction))


@inner
def _threats_after(state: State, cell: int, side: int) -> tuple[int, int]:
    """Count the cells where the side that has just played `cell` could make five. Name one too."""
    count = 0
    threat = -1
    for direction in range(4):
        for place in range(8):
            near = state.neighbours[cell, direction, place]
            makes_five = state.completes_five[_number(state.numbers[near], direction)] & side
            if makes_five and state.marks[near] == EMPTY:
                count += 1
                threat = near
    return count, threat


@inner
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


@inner
def _layer(inputs: Any, weight: Any, bias: Any, outputs: Any) -> None:
    for j in range(HIDDEN):
        outputs[j] = bias[j]
    for i in range(len(inputs)):
        active = inputs[i]
        if active > 0:  # which is the ReLU of the layer before
            for j in range(HIDDEN):
                outputs[j] += active * weight[i, j]


@inner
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
def grow(state: State, nodes: Nodes, edges: Edges, root: int, playouts: int) -> int:
    """Make playouts from the root's slot, until it is solved. Return how many."""
    path = np.zeros((CELLS, 3), dtype=np.int64)  # each step's slot, edge and number of moves
    for done in range(playouts):
        if nodes[root].result:
            return done
        _playout(state, nodes, edges, root, path)
    return playouts


@compiled
def open_root(state: State, nodes: Nodes, edges: Edges, block: int) -> int:
    """Return the root's slot. With a threat to block, that is its only move."""
    back_to_the_root(state)
    state.clock += 1
    state.began = state.clock
    slot = _find(state, nodes)
    if slot < 0:
        slot = _expand(state, nodes, edges, value_of(state, state.side))
    if block >= 0 and nodes[slot].count > 1:
        nodes[slot].count = 1
        edges[slot, 0].cell = block
        edges[slot, 0].prior = 1
    return slot


@inner
def _playout(state: State, nodes: Nodes, edges: Edges, slot: int, path: Any) -> None:
    """Walk down from the slot to a leaf, evaluate that, and carry its value back."""
    back_to_the_root(state)
    state.clock += 1
    depth = 0
    value = 0.0  # for the side to move at the end
    result = 0  # likewise
    while True:
        nodes[slot].used = state.clock
        at = _select(nodes[slot], edges[slot])
        edge = edges[slot, at]
        moves, is_lost = _play_and_follow(state, edge.cell)
        path[depth, 0] = slot
        path[depth, 1] = at
        path[depth, 2] = moves
        depth += 1
        if is_lost:
            value = -1.0
            result = -2
            break
        slot = _find(state, nodes)
        if slot < 0:
            value = value_of(state, state.side)
            if edge.visits:  # a leaf gets its node on the second visit
                slot = _expand(state, nodes, edges, value)
            if slot < 0:
                break
        node = nodes[slot]
        # Other paths may have visited it more often than this edge has, and then it has news.
        if node.result or not node.count or node.visits > edge.visits:
            value = node.mean
            result = node.result
            break
    _back_up(nodes, edges, path[:depth], value, result)


@inner
def _play_and_follow(state: State, cell: int) -> tuple[int, bool]:
    """Play a move, and any blocks that it forces. Say how many, and if two threats end them."""
    moves = 0
    while True:
        play(state, cell, state.side)
        threats, cell = _threats_after(state, cell, state.side)
        state.side = X + O - state.side
        moves += 1
        if threats != 1:
            return moves, threats > 1


@inner
def _bucket(state: State, nodes: Nodes) -> int:
    """The first of the slots in which the position may be."""
    return int(state.key % np.uint64(len(nodes) - BUCKET + 1))


@inner
def _find(state: State, nodes: Nodes) -> int:
    """The position's slot, or -1."""
    first = _bucket(state, nodes)
    for slot in range(first, first + BUCKET):
        if nodes[slot].key == state.key:
            return slot
    return -1


@inner
def _free_slot(state: State, nodes: Nodes) -> int:
    """A slot to take over: the longest idle, else the least visited, and none on this path."""
    first = _bucket(state, nodes)
    best = -1
    least = np.inf
    for slot in range(first, first + BUCKET):
        node = nodes[slot]
        worth = node.visits if node.used >= state.began else node.used - state.began
        if worth < least and node.used != state.clock:
            best = slot
            least = worth
    return best


@inner
def _expand(state: State, nodes: Nodes, edges: Edges, value: float) -> int:
    """Give the position that was just evaluated a slot, and its best moves with their softmax."""
    slot = _free_slot(state, nodes)
    if slot < 0:
        return slot
    score_moves(state, state.side)
    count = 0
    highest = 0.0
    total = 0.0
    while count < edges.shape[1]:
        cell = take_best_move(state)
        if cell < 0:
            break
        if count == 0:
            highest = state.scores[cell]
        edge = edges[slot, count]
        edge.cell = cell
        edge.prior = np.exp(state.scores[cell] - highest)
        edge.mean = 0
        edge.visits = 0
        edge.result = 0
        count += 1
        total += edge.prior
    for at in range(count):
        edges[slot, at].prior /= total
    node = nodes[slot]
    node.key = state.key
    node.used = state.clock
    node.count = count
    node.visits = 1
    node.result = 0
    node.value = value if count else 0.0  # a full board is a draw
    node.mean = node.value
    return slot


@inner
def _select(node: Any, edges: Edges) -> int:
    """Choose among the moves that are not lost. Of the untried, only the first can be best."""
    best = -1
    highest = -1e9
    weight = EXPLORATION + GROWTH * np.log(1 + node.visits / GROWTH_VISITS)
    bonus = weight * np.sqrt(node.visits)
    for at in range(node.count):
        edge = edges[at]
        if edge.result:
            continue
        mean = edge.mean if edge.visits else node.mean - UNTRIED_GAP
        promise = mean + bonus * edge.prior / (1 + edge.visits)
        if promise > highest:
            best = at
            highest = promise
        if not edge.visits:
            break
    return best


@inner
def _back_up(nodes: Nodes, edges: Edges, path: Any, value: float, result: int) -> None:
    """Update each edge and node of the path, from its end to the root."""
    for step in range(len(path) - 1, -1, -1):
        slot = path[step, 0]
        node = nodes[slot]
        edge = edges[slot, path[step, 1]]
        moves = path[step, 2]
        sign = -1 if moves % 2 else 1
        edge.mean = sign * value
        edge.result = sign * (result + np.sign(result) * moves)
        edge.visits += 1
        node.visits += 1
        _sum_up(node, edges[slot])
        value = node.mean
        result = node.result


@inner
def _sum_up(node: Any, edges: Edges) -> None:
    """Set a node's mean and result. It is won if one move wins, and lost if all lose."""
    total = np.float64(node.value)
    weight = 1.0
    slowest = 0
    is_open = False
    for at in range(node.count):
        edge = edges[at]
        if edge.result > 0:
            node.mean = 1
            node.result = edge.result
            return
        slowest = min(slowest, edge.result)
        is_open = is_open or edge.result == 0
        if not edge.visits:
            break
        if edge.result == 0:  # lost moves count in no mean
            total += edge.visits * edge.mean
            weight += edge.visits
    node.mean = total / weight if is_open else -1.0
    node.result = 0 if is_open else slowest
