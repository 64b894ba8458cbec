"""What kind of player something is. `abilities.py` has what some players can do besides scoring."""

from dataclasses import dataclass

from qttt.table.provenance import Provenance


@dataclass(frozen=True)
class Traits:
    noun: str = "player"  # what messages call it
    # Whether a game goes on at random where it has no values. Someone else's agent meets
    # positions that it never saw, while a gap in our own tables is damage.
    guesses: bool = False
    # Whether its values can depend on the batch, as a network's last decimal does.
    one_at_a_time: bool = False
    is_asked: bool = False  # whether it is someone's code, which may answer otherwise next time
    is_network: bool = False  # with or without a search


def traits_of(player: object) -> Traits:
    """Our own players have `_traits`. Anyone else's need only a board, info and score."""
    return getattr(player, "_traits", Traits())


def table_traits(provenance: Provenance) -> Traits:
    return Traits(noun="table", guesses=provenance.is_foreign)
