"""`generate` and `verify` tell one story about a table that qttt made."""

import json
import re
from pathlib import Path

import pytest

import qttt
from tests.helpers import rewrite_row, slow


@pytest.mark.parametrize(
    "options, step",
    [
        ("--episodes 1000", "Raise --episodes to 1,000,000."),
        ("--episodes 1000 --no-symmetry --epsilon 0.5", "to 10,000,000 and --epsilon to 1."),
        ("--alpha 0.00001", "Raise --alpha to 0.9."),
        ("--method stepwise --episodes 300", "Raise --episodes to 1,000,000."),
        ("--method classic", "use --method tuned."),
        ("--no-negate", "drop --no-negate."),
        ("--gamma 0", "use --gamma 0.9."),
        ("--penalty 0", "add --reward 1."),
        ("--episodes 20000", "Raise --episodes to 1,000,000."),
    ],
)
def test_verify_gives_the_advice_that_generate_gave(cli, options, step):
    said = cli("generate", *options.split()).out
    report = json.loads(cli("verify", "--json").out)
    assert report["next_step"].endswith(step) and report["findings"] == []
    assert " ".join([*report["notes"], report["next_step"]]) in said
    screen = " ".join(cli("verify", "--all").out.split())
    assert f"Next: {report['next_step']}" in screen
    assert "replay" not in screen and "Found" not in screen


@pytest.mark.parametrize("method", ["tuned", "exact", pytest.param("stepwise", marks=slow)])
def test_a_settled_table_gets_no_advice(cli, method):
    assert "settled" not in cli("generate", "--method", method).out
    report = qttt.verify(".")
    assert report.perfect and (report.notes, report.next_step) == ([], None)


def test_a_perfect_table_says_how_far_it_is_from_settled_and_the_advice_settles_it(cli, table):
    said = cli("generate", "--episodes", "20000").out
    gap = (qttt.load().to_frame() - table.to_frame()).abs().max().max()
    assert "Perfect" in said and f"not settled: they are up to {gap:.3g} from" in said
    enough = re.search(r"--episodes to ([\d,]+)", said)[1]
    assert "settled" not in cli("generate", "--episodes", enough).out


def test_an_edited_table_is_not_explained_by_its_settings(cli):
    cli("generate", "--episodes", "1000")
    rewrite_row(Path("q-table-o.csv"), "x--------", "-99,5,0,0,0,0,0,0,0")
    assert "--episodes" not in cli("verify").out


def test_every_state_on_the_screen_can_be_found_in_the_csvs(cli):
    cli("generate", "--episodes", "300")
    saved = Path("q-table-x.csv").read_text() + Path("q-table-o.csv").read_text()
    states = re.findall(r"(?<=in )[-_xo]{9}\b", cli("verify", "--all").out)
    assert len(states) > 3 and all(f"\n{state}," in saved for state in states)
    assert cli("move", "xxxoo----").refused("xxxoo____")


def test_a_rate_names_its_rule_for_ties_only_where_that_matters():
    report = qttt.verify(qttt.generate(1_000))
    screen, x, o = str(report), report.x, report.o
    assert x.even_ties == x.first_top and f"Against random play it wins {x.win:.2%}" in screen
    assert f"Ties broken evenly: wins {o.even_ties.win:.2%}" in screen
    assert f"First of its best: wins {o.first_top.win:.2%}" in screen


def following(advice, options):
    """The options, by flag, after doing what the advice says."""
    options = dict(options)
    for flag, value in re.findall(r"(?<![Ww]ith )(--[a-z]+)(?: to)? ([\d.,]*\d|tuned)", advice):
        options[flag] = value
    for flag in re.findall(r"[Dd]rop (--[a-z-]+)", advice):
        del options[flag]
    return options


@pytest.mark.parametrize(
    "typed",
    [
        "--episodes 100 --no-symmetry --epsilon 0.5 --alpha 0.1",
        "--method classic --episodes 100 --alpha 0.1",
        "--no-negate --penalty 0 --gamma 0",
        "--reward -1 --gamma 0.01",
        "--method stepwise --episodes 9 --board 3x4 --no-symmetry --explore guided --trace t.csv",
        pytest.param("--method stepwise --episodes 9 --trace t.csv", marks=slow),
    ],
)
def test_each_piece_of_advice_is_accepted_and_leads_to_a_settled_table(cli, typed):
    options = dict(re.findall(r"(--[a-z-]+)(?: (?!--)(\S+))?", typed))
    for _ in range(5):
        result = cli("generate", *[word for pair in options.items() for word in pair if word])
        assert result.status == 0, result.err
        if "Perfect:" in result.out and "settled" not in result.out:
            assert "--trace" not in options
            return
        options = following(result.out, options)
    pytest.fail(result.out)


def test_a_gamma_of_0_is_not_blamed_on_rounding(cli):
    assert "looks no move ahead" in cli("generate", "--gamma", "0").out
    assert "sixth decimal" in cli("generate", "--gamma", "0.001").out
