"""The adapters of docs/agents.md, each around an agent whose verdict is known."""

import json
import pickle
import re
from pathlib import Path

import qttt
from tests.helpers import ROOT, needs_torch, output_of, program
from tests.reference import GAME, STATES, legal

SECTION = (ROOT / "docs" / "agents.md").read_text().split("### Adapters")[1].split("\n## ")[0]
TABLE, DQN, NODE, C = re.findall(r"```\w+\n(.*?)```", SECTION, re.DOTALL)


def wrong(cli, *args):
    return json.loads(cli("verify", *args, "--json").out)["wrong"]


def takes_a_win_or_the_first_cell(state):
    return next((c for c in legal(state) if GAME.outcome(state, c) == (1, 1)), legal(state)[0])


def test_a_table_with_its_own_keys(cli):
    keys = {state: hash(tuple("-xo".index(mark) for mark in state)) for state in STATES}
    q = {keys[s]: [GAME.values(s).get(cell, 0) for cell in range(1, 10)] for s in STATES}
    Path("q_table.pkl").write_bytes(pickle.dumps(q))
    Path("adapter.py").write_text(TABLE)
    assert cli("verify", "q_table.pkl").refused("write a function", "--function NAME")
    assert cli("verify", "adapter.py", "--function", "choose").out.startswith("Perfect: 4,520")


@needs_torch
def test_a_pytorch_dqn(cli):
    import torch

    torch.manual_seed(0)
    network = torch.nn.Linear(9, 9)
    torch.save(network.state_dict(), "dqn.pth")
    Path("model.py").write_text("import torch\nDQN = lambda: torch.nn.Linear(9, 9)")
    Path("adapter.py").write_text(DQN)

    def directly(state):
        sign = (-1) ** (9 - state.count("-"))
        return network(torch.tensor([sign * ("o-x".index(mark) - 1.0) for mark in state]))

    assert cli("verify", "dqn.pth").refused("write a function", "--function NAME")
    assert wrong(cli, "adapter.py", "--function", "choose") == qttt.verify(directly).wrong


def test_a_node_function(cli):
    program("node")
    Path("game.cjs").write_text(
        f"const lines = {GAME.lines};\n"
        "exports.bestMove = (board, player) => {\n"
        "  const free = [...board.keys()].filter((cell) => board[cell] === null);\n"
        "  const wins = (c) => lines.some((l) => l.every((n) => n === c || board[n] === player));\n"
        "  return free.find(wins) ?? free[0]; };"
    )
    Path("adapter.cjs").write_text(NODE)
    assert wrong(cli, "run:node adapter.cjs") == qttt.verify(takes_a_win_or_the_first_cell).wrong


def test_a_c_function(cli, table):
    qttt.export(table, "c", "qttt.h")
    Path("game.c").write_text(
        '#include <string.h>\n#include "qttt.h"\n'
        "int best_move(const char board[9], char player) {\n"
        "  char state[10] = {0}; memcpy(state, board, 9);\n"
        "  return qttt_move_for(state, player) - 1; }"
    )
    Path("adapter.c").write_text(C)
    output_of([program("cc"), "adapter.c", "game.c", "-o", "bot"], ".")
    assert cli("verify", "run:./bot").out.startswith("Perfect: 4,520")
