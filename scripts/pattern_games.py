"""Games for the pattern table to learn from: those of `five`, and its own with a search."""

import numpy as np

import qttt
from qttt.five.pattern_player import WIDTH, PatternSearch, PatternTable
from qttt.five.patterns import Table, evaluate
from qttt.five.search import Limits
from qttt.game.board import EMPTY, Board, side_after
from qttt.game.rollout import pick_any, play_games

BOARD = Board(15, 15, 5)
# A position with nothing forced, its value for the mover, and the best moves with their shares.
EXAMPLE = np.dtype(
    [("marks", "i1", BOARD.cells), ("value", "f4"), ("cells", "i2", WIDTH), ("shares", "f2", WIDTH)]
)
TEMPERATURE = 0.04  # of the softmax that makes shares of the values of `five`
NOISE = (0.01, 0.2)  # the range of the temperatures that `five` plays at
GAMES_AT_ONCE = 64
LONGEST_OPENING = 8  # random moves
PLAYOUTS = 250  # for each move of self-play: more give better targets, and fewer of them
EVEN, EVEN_SHARE = 0.4, 0.8  # most random openings are won already, so this share is kept that even
LONGEST_GAME = 110  # moves: a longer one is a dead draw, and teaches little
SLIPS = 0.06  # of the moves are any that was searched, since a search meets poor moves too
LATER = 0.6  # the weight in a value's target of what came later in the game, as in TD(lambda)


def opening_odds(rng: np.random.Generator) -> np.ndarray:
    """(cells,): a bell around a random cell, which may be near an edge."""
    rows, cols = np.divmod(np.arange(BOARD.cells), BOARD.cols)
    row, col = rng.uniform(2, BOARD.rows - 3, size=2)
    return np.exp(-((rows - row) ** 2 + (cols - col) ** 2) / (2 * rng.uniform(1.2, 3) ** 2))


def examples_of_five(count: int, seed: tuple[int, ...]) -> np.ndarray:
    """Let `five` play itself with some noise, and note what it thinks of each position."""
    five, rng, examples = qttt.open_source("five"), np.random.default_rng(seed), []

    def move(marks: np.ndarray) -> np.ndarray:
        wins, threats = BOARD.wins_and_threats(marks)
        cells = (2 * wins + threats).argmax(axis=1)
        if (is_free := ~(wins | threats).any(axis=1)).any():
            values = np.nan_to_num(five.quick_score(marks[is_free]), nan=-np.inf)
            examples.append(_copied(marks[is_free], values))
            noise = np.exp(rng.uniform(*np.log(NOISE), size=(len(values), 1)))
            cells[is_free] = (values / noise + rng.gumbel(size=values.shape)).argmax(axis=1)
        return cells

    while sum(map(len, examples)) < count:
        openings = rng.integers(1, LONGEST_OPENING + 1, size=GAMES_AT_ONCE)
        play_games(BOARD, move, move, openings, rng, opening_odds(rng))
    return np.concatenate(examples)[:count]


def _copied(marks: np.ndarray, values: np.ndarray) -> np.ndarray:
    examples = np.zeros(len(marks), EXAMPLE)
    examples["marks"], examples["value"] = marks, values.max(axis=1)
    examples["cells"] = cells = np.argsort(-values)[:, :WIDTH]
    odds = np.exp(np.take_along_axis(values, cells, axis=1) / TEMPERATURE)
    examples["shares"] = odds / odds.sum(axis=1, keepdims=True)
    return examples


def random_opening(table: Table, rng: np.random.Generator, within: float) -> np.ndarray:
    """(cells,): a few random moves, after which the table's value is within so much of 0."""
    while True:
        marks, odds = np.zeros(BOARD.cells, dtype=np.int8), opening_odds(rng)
        for depth in range(rng.integers(1, LONGEST_OPENING + 1)):
            marks[pick_any(marks[None] == EMPTY, rng, odds)] = side_after(depth)
        if abs(np.tanh(evaluate(table, BOARD, marks)[0])) <= within:
            return marks


def examples_of_self_play(table: Table, count: int, seed: tuple[int, ...]) -> np.ndarray:
    search, rng = PatternSearch(PatternTable(table, BOARD)), np.random.default_rng(seed)
    games, total = [], 0
    while total < count:
        opening = random_opening(table, rng, within=EVEN if rng.random() < EVEN_SHARE else 1)
        games.append(_game(search, opening, rng))
        total += len(games[-1])
    return np.concatenate(games)[:count]


def _game(search: PatternSearch, marks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    examples, depths, were_best = np.zeros(LONGEST_GAME, EXAMPLE), [], []
    for depth in range(np.count_nonzero(marks), LONGEST_GAME):
        wins, threats = BOARD.wins_and_threats(marks[None])
        if wins.any() or threats.sum() > 1:
            break
        cell = threats.argmax()
        if not threats.any():
            root, moves = search.run(marks, Limits(positions=PLAYOUTS))
            shares = _fill_in(examples[len(depths)], marks, root, moves)
            slips = rng.random() < SLIPS
            chosen = rng.integers(len(moves)) if slips else rng.choice(len(moves), p=_sharp(shares))
            cell = moves["cell"][chosen]
            depths.append(depth)
            were_best.append(shares[chosen] > shares.max() / 2)
        marks[cell] = side_after(depth)
    _add_hindsight(examples["value"], depths, were_best)
    return examples[: len(depths)]


def _add_hindsight(values: np.ndarray, depths: list[int], were_best: list[bool]) -> None:
    """Move each value towards the next one of its game, unless a poor move came between."""
    for at in reversed(range(len(depths) - 1)):
        if were_best[at] and abs(values[at]) < 1:
            later = values[at + 1] * (-1) ** (depths[at + 1] - depths[at])
            values[at] += LATER * (later - values[at])


def _fill_in(example: np.void, marks: np.ndarray, root: np.void, moves: np.ndarray) -> np.ndarray:
    """Record what a search found, and return the share of each of its moves."""
    results, visits = moves["result"], moves["visits"].astype(float)
    if root["result"]:
        value = np.sign(root["result"])
        weights = (results > 0).astype(float) if value > 0 else visits
    else:
        weights = (visits + moves["prior"]) * (results == 0) + 1e-9
        value = _sharp(weights) @ np.where(visits, moves["mean"], root["mean"])
    example["marks"], example["value"] = marks, value
    example["cells"], example["shares"] = moves["cell"], weights / weights.sum()
    return weights / weights.sum()


def _sharp(shares: np.ndarray) -> np.ndarray:
    """Cubed, the shares of the moves that were only explored all but vanish."""
    return shares**3 / (shares**3).sum()
