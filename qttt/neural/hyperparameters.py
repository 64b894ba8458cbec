"""The q network's hyper-parameters, in a set for each kind of board."""

from dataclasses import dataclass, replace

from qttt.game.board import Board
from qttt.game.rewards import DISCOUNT


@dataclass(frozen=True)
class Hyperparameters:
    discount: float
    learning_rate: float  # for the first half of the run; then it falls to almost 0
    batch_size: int
    replay_capacity: int  # positions
    replay_ratio: int  # examples trained on for each position played
    epsilon: float  # the share of random moves in self-play
    # The moves of a position that get a target. Each costs a pass through the network, and on a
    # big board a few moves of many positions teach more than every move of a few.
    searched_moves: int
    favourite_moves: int  # of those, the ones that the network rates highest
    long_openings: float  # the share of games whose random opening may be long ...
    opening_fill: float  # ... which is up to this share of the cells ...
    opening_limit: int  # ... and fewer moves than this
    # How many cells from its middle an opening tends to lie; None for anywhere. Marks that are
    # scattered over a big board never meet, and teach little.
    opening_spread: float | None
    # How much the opponent's average reply counts, beside its best, when all self-play is drawn.
    # Without it a good network sees that every sound move draws, and stops setting traps.
    mean_weight: float


# For tiny boards, where the aim is the right move in every position.
DENSE = Hyperparameters(
    discount=DISCOUNT,
    learning_rate=4e-3,
    batch_size=256,
    replay_capacity=5_000,
    replay_ratio=8,
    epsilon=0.1,
    searched_moves=9,
    favourite_moves=3,
    long_openings=1,
    opening_fill=1,
    opening_limit=9,
    opening_spread=None,
    mean_weight=0,
)
# For the others, where the aim is strength.
LINES = Hyperparameters(
    discount=0.96,  # wins here are many moves away, and at 0.9 quiet positions look alike
    learning_rate=4e-3,
    batch_size=64,
    replay_capacity=20_000,
    replay_ratio=2,
    epsilon=0.01,  # on a big board a random move throws the game away
    searched_moves=5,
    favourite_moves=3,
    long_openings=0.6,
    opening_fill=2 / 3,
    opening_limit=16,
    opening_spread=2.2,
    mean_weight=0.1,
)
# The same on a cramped board, where only a mistake or a long random opening leads to a win.
CRAMPED = replace(
    LINES,
    discount=DISCOUNT,
    epsilon=0.05,
    long_openings=1,
    opening_fill=5 / 6,
    opening_limit=225,
    opening_spread=None,
    mean_weight=0.4,
)


def hyperparameters_for(board: Board) -> Hyperparameters:
    if board.is_tiny:
        return DENSE
    return CRAMPED if board.is_cramped else LINES
