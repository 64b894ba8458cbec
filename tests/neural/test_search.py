import json

import numpy as np
import pytest

pytest.importorskip("torch", reason="torch is not installed")

import qttt
from qttt.five.search import scores_at
from qttt.five.tree import PROVED, Node, Tree
from qttt.game.board import Board
from qttt.game.state import to_marks, to_states
from qttt.neural.network import network_of
from tests.neural.test_learners import fresh, self_play
from tests.reference import Reference, legal


def untrained(*shape):
    return network_of(fresh("q", Board(*shape)))


@pytest.mark.parametrize("shape, step", [((3, 3, 3), 23), ((3, 4, 3), 499)])
@pytest.mark.parametrize("positions", [1, 15, 200])
def test_it_never_claims_what_the_solver_denies(shape, step, positions):
    game, search = Reference(*shape), untrained(*shape).searching(positions)
    states, claims = game.states()[::step], set()
    proofs = search.proved(search.score(to_marks(states, search.board)))
    for state, row in zip(states, proofs.tolist(), strict=True):
        for cell in (cell for cell in legal(state) if row[cell - 1]):
            result, moves = game.outcome(state, cell)
            assert result == np.sign(row[cell - 1]) and moves <= abs(row[cell - 1])
            claims.add(row[cell - 1])
    assert claims >= {1, -2, *[3, -4] * (positions > 1)}


def test_with_room_for_the_whole_game_it_is_perfect_whatever_the_network():
    game = Reference()
    states = [state for state in game.states() if state.count("-") < 7][::17]
    for state, cell in zip(
        states, qttt.moves(untrained(3, 3, 3), states, search=5_000), strict=True
    ):
        assert game.outcome(state, cell)[0] == max(game.outcome(state, c)[0] for c in legal(state))


def test_it_looks_at_no_more_than_it_may_and_always_moves_alike():
    network, asked = untrained(7, 7, 4), []

    score = network.quick_score
    network.quick_score = lambda marks: asked.append(len(marks)) or score(marks)
    first, again = (qttt.move(network.searching(100), "x".ljust(49, "-")) for _ in range(2))
    assert first == again and 150 < sum(asked) <= 200 and first.outcome is None


def test_on_a_big_board_a_proof_is_the_outcome():
    network = untrained(9, 9, 5)
    rows = ["o-------o", *["-" * 9] * 3, "---xxx---", *["-" * 9] * 3, "o--------"]
    assert qttt.move(network, "".join(rows)).outcome is None
    answer = qttt.move(network, "".join(rows), search=20_000)
    assert (answer.outcome, answer.move in (39, 43)) == ("win", True) and answer.moves_left >= 2
    rows[4] = "--xxxx---"
    lost = qttt.move(network, "".join(rows), search=2)
    assert (lost.outcome, lost.moves_left) == ("loss", 1)


@pytest.mark.parametrize("positions", [1, 600])
def test_when_it_is_lost_it_still_blocks_an_end(positions):
    rows = ["--------o", *["-" * 9] * 3, "--xxxx---", *["-" * 9] * 3, "o-------o"]
    answer = qttt.move(untrained(9, 9, 5), "".join(rows), search=positions)
    assert (answer.outcome, answer.moves_left, answer.best) == ("loss", 1, [answer.move])
    assert answer.move in (38, 43)


def test_a_slow_proved_loss_is_played_before_a_hopeless_move_with_no_proof_yet():
    network, marks = untrained(3, 3, 3), np.zeros(9, dtype=np.int8)

    def move_beside(estimate):
        root = Node(marks, np.array([0.5, 0.4, *[estimate] * 7]))
        root.update(0, 4 - PROVED, is_proved=True)
        root.update(1, 10 - PROVED, is_proved=True)
        return scores_at(network.new_search().tree, root).argmax()

    assert (move_beside(-0.8), move_beside(-0.5)) == (1, 2)


def test_a_threat_is_blocked_however_hopeless_that_looks():
    network = untrained(3, 3, 3)
    tree = Tree(network.board, lambda marks: np.where(marks, np.nan, -0.99), 0.9)
    root = tree.root_at(to_marks(["xx--o----"], network.board)[0])
    assert np.nanargmax(scores_at(tree, root)) == 2


def test_the_move_alone_is_the_move_of_the_whole_answer():
    network = untrained(5, 5, 4)
    states = to_states(self_play(fresh("q", network.board, seed=1), 6).decisions()[0])
    answers = [qttt.move(network, state, search=20).move for state in states]
    assert qttt.moves(network, states, search=20) == answers


def test_a_position_reached_twice_is_scored_once_and_a_tree_keeps_what_can_follow():
    network, asked = untrained(5, 5, 4), []

    def score(marks):
        asked.extend(row.tobytes() for row in marks)
        return network.score(marks)

    tree = Tree(network.board, score, 0.9)
    root = tree.root_at(np.zeros(25, dtype=np.int8))
    for _ in range(40):
        tree.grow(root)
    assert len(asked) == len(set(asked)) == len(tree) < root.total_visits
    child = root.edges[0][1]
    assert tree.root_at(child.marks) is child and child.total_visits > 0
    assert 1 < len(tree) < len(asked)


def test_the_commands_take_it_and_a_match_gives_each_side_its_own(cli, tables):
    cli("train", "--out", "n.pt", "--board", "5x5", "--win", "4", "--games", "1")

    def ahead(search):
        result = cli("match", "n.pt", "n.pt", "--games", 20, "--search", search, "--json")
        total = json.loads(result.out)["total"]
        return total["wins"] - total["losses"]

    assert ahead("30:0") > 3 and ahead("0:30") < -3
    state = "xxx--oo---o".ljust(25, "-")
    assert cli("move", "-", "--from", "n.pt", "--search", 1, stdin=state).out == "4\n"
    assert "leads to a" not in cli("move", state, "--from", "n.pt").out
    assert cli("move", "x--------", "--search", 5).refused("networks")
    assert cli("match", "n.pt", "random", "--search", "5:5").refused("networks")
    assert cli("match", "n.pt", "random", "--search", "1e9").refused("100,000")


def test_play_searches_at_the_level_best_only(cli, monkeypatch):
    cli("train", "--out", "n.pt", "--games", "1")
    asked, real = [], Node.__init__
    monkeypatch.setattr(Node, "__init__", lambda *given: asked.append(given) or real(*given))

    def positions_searched(*options):
        asked.clear()
        assert cli("play", "--from", "n.pt", *options, stdin="5\n").status == 0
        return len(asked)

    assert positions_searched("--level", "easy") == positions_searched("--search", "0") == 0
    assert 1 < positions_searched("--search", "7") <= 7 < positions_searched()
