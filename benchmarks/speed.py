"""3x3: whole commands against importing the dependencies, and against other learners.

pip install ".[dev]"
python benchmarks/speed.py [FOREIGN_TABLE...]
"""

import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from measure import medians, print_machine, print_ratio, qttt, run

EPISODES = 1_000_000
STEPWISE_EPISODES = 200_000
OPEN_SPIEL_EPISODES = 10_000
PREPARE = """
import pickle, random, qttt
frame = qttt.generate(3_000).to_frame()
open("states", "w").write("\\n".join(random.Random(0).choices(frame.index, k=100_000)) + "\\n")
rows = {tuple("-xo".index(mark) for mark in s): row.to_numpy() for s, row in frame.iterrows()}
pickle.dump(rows, open("agent.pkl", "wb"))
open("agent.py", "w").write('''
import sys
def choose(state):
    return state.index("-") + 1
if __name__ == "__main__":
    for line in sys.stdin:
        print(choose(line))
''')
"""
EXPORTS = ["csv", "moves", "json", "sqlite", "c", "xlsx", "html"]


def in_python(call: str, setup: str = "") -> list[str]:
    """A command that prints the seconds of the quickest of three calls."""
    timed = f"print(min(timeit.repeat(lambda: {call}, number=1, repeat=3)))"
    return [sys.executable, "-c", f"import timeit, qttt\n{setup}\n{timed}"]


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
        "plot": qttt("plot --out strategy.pdf"),
        **{f"export {kind}": qttt(f"export {kind} --out as-{kind}") for kind in EXPORTS},
    }
    tables = {
        f"verify {Path(n).parent.name}/{Path(n).name}": Path(n).resolve() for n in sys.argv[1:]
    }
    against_verify = {name: [*qttt("verify"), str(path)] for name, path in tables.items()}
    against_verify["verify a pickled dict"] = qttt("verify agent.pkl")
    against_verify["verify a function"] = qttt("verify agent.py --function choose")
    against_verify["verify a program"] = [*qttt("verify"), f"run:{sys.executable} -u agent.py"]
    against_verify["diff"] = qttt("diff . classic")
    with TemporaryDirectory() as folder:
        run([sys.executable, "-c", PREPARE], folder)
        costs = medians(against_import | against_generate | against_verify, folder, repeats=7)
        bases = {"import": against_import, "generate": against_generate, "verify": against_verify}
        for base, names in bases.items():
            for name in names:
                print_ratio(name, costs[name], costs[base], base)
        for flags in ("move -", "move - --json"):
            cost = run(qttt(flags), folder, stdin="states")
            print_ratio(f"{flags}, 100,000 lines", cost, costs["import"], "import")
        setup = "table = qttt.load(); states = open('states').read().split(); import pandas"
        moves, loc, stepwise = (
            float(run(in_python(call, setup), folder).output)
            for call in (
                "qttt.moves(table, states)",
                "table.to_frame().loc[states]",
                f"qttt.generate({STEPWISE_EPISODES}, method='stepwise')",
            )
        )
        print(f"qttt.moves, 100,000 states: {1000 * moves:.1f} ms, {moves / loc:.2f} x .loc")
        print_ratio("compare", plain := run(qttt("compare"), folder), costs["generate"], "generate")
        for method in ("tuned", "classic"):
            sweep = qttt(f"compare {method}:alpha=0.1/0.5/0.9,epsilon=0.1/0.5/1..0.05")
            print_ratio(f"a sweep of nine, {method}", run(sweep, folder), plain, "compare")

    rates = {"qttt generate, whole": EPISODES / costs["generate"].seconds}
    rates["--method stepwise"] = STEPWISE_EPISODES / stepwise
    if find_spec("open_spiel"):
        rates["OpenSpiel QLearner"] = OPEN_SPIEL_EPISODES / open_spiel(OPEN_SPIEL_EPISODES)
    else:
        print("\nOpenSpiel is not installed, so it is left out.")
    print()
    for name, rate in rates.items():
        print(f"{name:22} {rate:12,.0f} episodes/s {max(rates.values()) / rate:6.0f} x the time")


if __name__ == "__main__":
    main()
