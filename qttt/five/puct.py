"""A PUCT search with proofs, over a flat array of nodes, compiled by numba.

A playout walks down by the moves of highest value plus exploration, evaluates the position where
it leaves the tree, and adds that value to each node on its way back. A forced reply is a node with
one child, and needs no evaluation. Most leaves are never visited again, so a node gets its moves
only on its second visit.

A node keeps only its `width` best moves, and counts as lost when they all are. So its result is a
proof only if `width` is at least the number of cells.
"""

from typing import Any

import numpy as np

from qttt.five import kernel
from qttt.five.kernel import State, compiled
from qttt.game.board import O, X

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


@compiled
def grow(
    state: State, nodes: Nodes, used: int, side: int, playouts: int, width: int
) -> tuple[int, int]:
    """Make playouts for `side`, until it is solved or full. Return the nodes used, and how many."""
    path = np.zeros(kernel.CELLS, dtype=np.int64)
    for done in range(playouts):
        if nodes[0].result or used + 2 * state.cells > len(nodes):
            return used, done
        used = _playout(state, nodes, used, side, width, path)
    return used, playouts


@compiled
def _playout(state: State, nodes: Nodes, used: int, side: int, width: int, path: Any) -> int:
    kernel.back_to_the_root(state)
    depth, node, value = 0, nodes[0], 0.0  # the value is for the side to move at the end
    while True:
        if not node.count:
            value = kernel.value_of(state, side)
            if not node.visits:
                break
            used = _expand(state, nodes, used, node, side, width)
            if not node.count:  # the board is full
                value = 0.0
                break
        depth += 1
        path[depth] = _select(nodes, node)
        node = nodes[path[depth]]
        kernel.play(state, node.cell, side)
        threats, threat = (0, 0) if node.visits else kernel.threats_after(state, node.cell, side)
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
    kernel.score_moves(state, side)
    count, highest, total = 0, 0.0, 0.0
    while count < width:
        cell = kernel.take_best_move(state)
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
