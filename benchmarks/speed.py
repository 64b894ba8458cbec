"""3x3: whole commands against importing the dependencies, and against two other learners.

pip install -r benchmarks/requirements.txt
python benchmarks/speed.py
"""

import random
import sys
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from time import perf_counter

from measure import medians, print_machine, print_ratio, qttt

EPISODES = 1_000_000
OPEN_SPIEL_EPISODES = 20_000
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
EXPORTS = ["csv", "moves", "json", "sqlite", "c", "xlsx", "html"]


def plain_loop(episodes: int) -> float:
    """The seconds that the tuned rule takes, one move at a time in plain Python."""
    started, rng = perf_counter(), random.Random(0)
    q: dict[str, dict[int, float]] = {}
    for episode in range(episodes):
        alpha = gamma = min(episode / episodes, 0.9)
        state, game = "-" * 9, []
        for depth, cell in enumerate(rng.sample(range(9), 9)):
            mark = "xo"[depth % 2]
            after = state[:cell] + mark + state[cell + 1 :]
            won = depth > 3 and any(after[a] == after[b] == after[c] == mark for a, b, c in LINES)
            game.append((state, cell, 9 if won else -1, after))
            state = after
            if won:
                break
        for state, cell, reward, after in reversed(game):
            row, best = q.setdefault(state, {}), max(q[after].values()) if after in q else 0
            row[cell] = (1 - alpha) * row.get(cell, 0) + alpha * (reward + gamma * -best)
    return perf_counter() - started


def open_spiel(episodes: int) -> float:
    """The seconds that OpenSpiel's tabular Q-learner takes for self-play."""
    from open_spiel.python import rl_environment
    from open_spiel.python.algorithms.tabular_qlearner import QLearner

    game = rl_environment.Environment("tic_tac_toe")
    agents = [QLearner(player_id=side, num_actions=9) for side in (0, 1)]
    started = perf_counter()
    for _ in range(episodes):
        step = game.reset()
        while not step.last():
            step = game.step([agents[step.observations["current_player"]].step(step).action])
        for agent in agents:
            agent.step(step)
    return perf_counter() - started


def main() -> None:
    print_machine()
    against_import = {
        "import": [sys.executable, "-c", "import numpy, pandas, click"],
        "generate": qttt("generate"),
        "move": qttt("move x---o----"),
        "--help": qttt("--help"),
        "verify": qttt("verify"),
    }
    against_generate = {
        "generate --method classic": qttt("generate --method classic --out classic"),
        "generate --episodes 1e12": qttt("generate --episodes 1e12 --out long"),
        **{f"export {kind}": qttt(f"export {kind} --out as-{kind}") for kind in EXPORTS},
    }
    with TemporaryDirectory() as folder:
        costs = medians(against_import | against_generate, folder, repeats=21)
    for base, names in (("import", against_import), ("generate", against_generate)):
        for name in names:
            print_ratio(name, costs[name], costs[base], base)

    rates = {"qttt generate, whole": EPISODES / costs["generate"].seconds}
    rates["plain Python loop"] = EPISODES / plain_loop(EPISODES)
    if find_spec("open_spiel"):
        rates["OpenSpiel QLearner"] = OPEN_SPIEL_EPISODES / open_spiel(OPEN_SPIEL_EPISODES)
    else:
        print("\nOpenSpiel is not installed, so it is left out.")
    print()
    for name, rate in rates.items():
        print(f"{name:22} {rate:12,.0f} episodes/s {max(rates.values()) / rate:6.0f} x the time")


if __name__ == "__main__":
    main()
