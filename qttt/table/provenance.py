"""Where a table's values came from. Its info records that, so it survives saving and loading."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Info = Mapping[str, Any]
NETWORK = "network"  # the method that a table's info records, if a network's values filled it


@dataclass(frozen=True)
class Provenance:
    is_network: bool
    is_foreign: bool  # it was read from a file that another program wrote
    is_asked: bool  # it holds the answers of a function or a program
    is_sampled: bool  # that code uses chance, so it was asked many times
    has_values: bool  # False if it only says which move to play

    @classmethod
    def of(cls, info: Info) -> "Provenance":
        return cls(
            is_network=info.get("method") == NETWORK,
            is_foreign="layout" in info,
            is_asked="asked" in info,
            is_sampled="samples" in info,
            has_values=info.get("gives") != "moves",
        )
