"""What kind of player this is. A table that is just as qttt learned it has none of these traits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

EDITED = "edited"  # its files were changed after qttt wrote them
UNCONFIRMED = "unconfirmed"  # they have no digest that could show a change
DOUBTS = (EDITED, UNCONFIRMED)


@dataclass(frozen=True)
class Traits:
    was_asked: bool = False  # whether its values are the answers of a function or a program
    layout: str | None = None  # how its file was read, if another program wrote that
    gives_moves: bool = False  # whether it only says which move to play, and has no values
    samples: int = 0  # the most times that it was asked about one position, if it uses chance
    doubt: str | None = None  # one of DOUBTS, for a file of qttt's own; `info` does not show it

    def as_info(self) -> dict[str, Any]:
        """The keys under which `info`, and so a saved file, shows them."""
        info = {
            "asked": self.was_asked,
            "layout": self.layout,
            "gives": "moves" if self.gives_moves else None,
            "samples": self.samples,
        }
        return {key: value for key, value in info.items() if value}

    @classmethod
    def recorded_in(cls, info: Mapping[str, Any]) -> "Traits":
        """The traits that a saved file's info shows."""
        layout = info.get("layout")
        samples = info.get("samples")
        return cls(
            was_asked=bool(info.get("asked")),
            layout=layout if isinstance(layout, str) else None,
            gives_moves=info.get("gives") == "moves",
            samples=samples if isinstance(samples, int) else 0,
        )


NO_TRAITS = Traits()
