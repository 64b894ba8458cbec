"""The curve of a network: its self-play, and short matches along the way."""

from qttt.curves.curve import Curve, Panel, Point
from qttt.game.board import EMPTY, O, X
from qttt.judge.audit import Audit
from qttt.judge.match import play_match
from qttt.progress import listening
from qttt.table.qtable import BasePlayer

STRENGTH_GAMES = 200


def network_point(network: BasePlayer, games: int, winners: list[int]) -> Point:
    """A network's strength now, beside `winners`: its latest self-play games by who won them."""
    point: Point = {"games": games}
    for name, winner in (("x_wins", X), ("draws", EMPTY), ("o_wins", O)):
        point[name] = winners[winner] / sum(winners)
    with listening(None):
        count = min(STRENGTH_GAMES, STRENGTH_GAMES * 36**2 // network.board.cells**2 + 10)
        for opponent in ("random", "tactical", "counter"):
            tally = play_match(network.board, network, opponent, count, seed=0).total
            point[f"beats_{opponent}"] = tally.wins / tally.games
            point[f"loses_to_{opponent}"] = tally.losses / tally.games
        if network.board.is_small:
            table = network.tabulate()
            point["optimal"] = 1 - Audit.of_table(table).count_wrong() / len(table)
    # Readers of the CSV count columns, so these stay last.
    return dict(sorted(point.items(), key=lambda item: item[0].endswith("counter")))


def network_curve(network: BasePlayer, points: list[Point]) -> Curve:
    strength = {
        "beats_random": "beats random",
        "beats_tactical": "beats tactical",
        "loses_to_tactical": "loses to tactical",
        "beats_counter": "beats counter",
    }
    if network.board.is_small:
        strength["optimal"] = "positions played optimally"
    self_play = {"x_wins": "X wins", "draws": "draws", "o_wins": "O wins"}
    panels = [Panel("Self-play results in each tenth", self_play), Panel("Strength", strength)]
    title = f"The {network.info['net']} network on {network.board}"
    return Curve(title, "self-play games", False, panels, points)
