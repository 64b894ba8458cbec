"""The laws, on learners that are written as source text and then given a slip."""

import random
from dataclasses import replace

import numpy as np
import pytest

import qttt
from benchmarks.learners import REWARDS, SHARED, SOURCES, Run, settings_for
from benchmarks.mutants import mutants_of
from benchmarks.students import LINES, winner
from tests.helpers import sampled, slow
from tests.reference import GAME, STATES, legal, turn

PLAIN = {"win": 1, "draw": 0, "loss": -1, "step": 0, "start": 0, "noise": 0, "alpha": 0.3}
PLAIN |= {"gamma": 0.9, "epsilon": 0.3, "episodes": 4_000, "sides": "xo", "saves_nine": True}


def trained(style, old="", new="", **changes):
    source = SHARED + SOURCES[style]
    assert old in source
    settings = replace(settings_for(style, 0), **PLAIN | changes)
    return Run(source.replace(old, new), settings).saved()


@pytest.mark.parametrize(
    "style, old, new, code",
    [
        ("two agents", "alpha * error", "int(alpha * error)", "untrained"),
        ("two agents", "target - q[board][cell]", "target", "diverged"),
        ("negamax", "for cell in legal(board))", "for cell in range(9))", "no_propagation"),
        ("sarsa", "gamma * q[later][following]", "0", "no_propagation"),
        ("monte carlo", "return win", "return draw", "win_punished"),
        ("two agents", "return loss", "return win", "loss_rewarded"),
    ],
)
def test_a_slip_breaks_its_law_and_is_not_told_to_train_longer(style, old, new, code):
    report = qttt.verify(trained(style, old, new))
    assert report.likeliest_bug == code and "more episodes" not in str(report)
    assert code != "no_propagation" or report.findings[0].example.strip("-")


def test_a_table_of_positions_that_only_a_rule_has_filled_is_untrained():
    rows = trained("afterstates", alpha=0, start=0.5, epsilon=1)
    results = {"x": 1.0, "o": 0.0, None: 0.5}
    table = {board: results[winner(board.lower(), LINES)] for board in rows}
    assert {finding.code for finding in qttt.verify(table).findings} == {"untrained"}


def test_wins_that_go_both_ways_break_a_law():
    slip = "update(board, cell, target * (-1 if board[0] == 'o' else 1))"
    table = trained("against random", "update(board, cell, target)\n", f"{slip}\n")
    assert "have fallen" in qttt.verify(table, layout="view=mover").findings[0].text


@pytest.mark.parametrize("style", SOURCES)
@pytest.mark.parametrize("win, draw, loss", sampled(REWARDS[1:], every=5))
def test_a_sound_learner_is_never_accused_and_always_has_a_next_step(style, win, draw, loss):
    report = qttt.verify(trained(style, win=win, draw=draw, loss=loss, step=-0.01, start=0.3))
    assert report.likeliest_bug is None and report.next_step and "Next: " in str(report)


def test_a_loss_at_the_start_gets_both_explanations():
    report = qttt.verify(trained("two agents", draw=0.1, loss=0))
    assert report.likeliest_bug is None
    assert "your reward for a loss, or the loser is not updated" in report.next_step


def test_a_young_table_is_said_to_be_too_young():
    report = qttt.verify(trained("two agents", episodes=60))
    assert "too young" in report.findings[0].text and "more episodes" not in str(report)


def test_more_episodes_are_advised_with_the_laws_that_were_tested():
    report = qttt.verify(trained("two agents", episodes=8_000, alpha=0.5, draw=0.5))
    assert "more episodes" in report.next_step and "share a ceiling" in report.findings[0].text


@slow
def test_an_o_that_learned_against_random_play_is_sent_to_self_play():
    table = trained("against random", sides="o", alpha=0.05, epsilon=0.6, episodes=100_000)
    report = qttt.verify(table)
    assert report.findings[0].code == "weak_opponent" and report.likeliest_bug is None
    assert "self-play" in report.next_step


def test_a_verdict_that_depends_on_ties_says_so_first():
    table = {s: [GAME.values(s).get(c, -99) for c in range(1, 10)] for s in STATES}
    table["x--------"][8] = table["x--------"][4]  # a corner loses, and comes after the centre
    report = qttt.verify(table)
    assert str(report).startswith("It depends on ties: as O") and not report.unbeatable
    assert "ties" in report.next_step and turn(report.wrong_examples[0].state) == "o"


@slow
def test_an_agent_that_still_explores_is_told_how_often():
    rng = random.Random(0)
    best = {state: GAME.best(state)[0] for state in STATES}
    report = qttt.verify(lambda s: rng.choice(legal(s)) if rng.random() < 0.1 else best[s])
    assert [finding.code for finding in report.findings] == ["explores", "explores"]
    assert "About 10%" in report.findings[0].text


@slow
def test_random_play_between_wins_is_not_exploration():
    rng = random.Random(0)
    wins = {
        s: [c for c in legal(s) if GAME.outcome(s, c) == GAME.outcome("xx-oo----", 3)]
        for s in STATES
    }
    assert qttt.verify(lambda s: rng.choice(wins[s] or legal(s))).likeliest_bug == "never_blocks"


def test_a_highest_value_on_an_occupied_cell_is_noted():
    (note,) = qttt.verify(lambda state: np.arange(9.0)).notes
    assert f"In {sum(s[8] != '-' for s in STATES):,} positions" in note and "argmax" in note


def test_each_mutant_differs_from_its_source_by_one_slip():
    mutants = mutants_of("x = a - max(b)")
    assert set(mutants) == {"pass", "x = a", "x = max(b)", "x = a + max(b)", "x = a - min(b)"}
