import json
from collections import Counter
from functools import cache

import pytest

import qttt
from qttt.judge.audit import KINDS
from tests.helpers import rewrite_row
from tests.reference import GAME, STATES, legal, play, turn


def replay(line):
    state = "-" * 9
    for cell in line:
        assert not GAME.over(state)
        yield state, cell
        state = play(state, cell)
    assert GAME.won(state)


def test_the_default_table_is_perfect_with_exact_rates(cli, tables):
    result = cli("verify", "--json")
    report = json.loads(result.out)
    assert result.status == 0
    assert [report[key] for key in ("perfect", "positions", "missing", "wrong")] == [
        True,
        4520,
        0,
        0,
    ]
    for side, win in (("x", 191 / 192), ("o", 866 / 945)):
        assert (report[side]["unbeatable"], report[side]["losing_line"]) == (True, None)
        rates = [report[side][key] for key in ("win", "draw", "loss")]
        assert rates == pytest.approx([win, 1 - win, 0], abs=1e-12)


def test_a_planted_blunder_is_found_drawn_and_played_out(cli, tables):
    rewrite_row(tables / "q-table-o.csv", "x--------", "-,5,0,0,0,0,0,0,0")
    report = qttt.verify(qttt.load(tables))
    assert (report.perfect, report.wrong, report.missing) == (False, 1, 0)
    assert report.x.unbeatable and not report.o.unbeatable and report.o.loss > 0
    assert report.o.losing_line[:2] == [1, 2]
    assert turn(list(replay(report.o.losing_line))[-1][0]) == "x"
    result = cli("verify", "--all")
    assert result.status == 1
    assert "may play 2 (a loss), but 5 is a draw" in result.out and " X | 2 | 3" in result.out
    assert "A losing game as O: X1 O2" in result.out


def test_a_tie_with_a_bad_move_is_wrong_though_move_avoids_it(tables):
    rewrite_row(tables / "q-table-o.csv", "x--------", "-,0,0,0,1,0,0,1,0")
    report = qttt.verify(qttt.load(tables))
    assert report.wrong == 1 and not report.o.unbeatable and report.o.losing_line[:2] == [1, 8]


def test_a_blunder_that_good_play_never_reaches_is_wrong_and_harmless(tables):
    # Whichever corner X took first, the table would have answered in the centre.
    rewrite_row(tables / "q-table-o.csv", "xox------", "-,-,-,5,0,0,0,0,0")
    report = qttt.verify(qttt.load(tables))
    assert report.wrong == 1 and report.o.unbeatable


def test_a_slower_win_is_not_wrong(tables):
    state, cell = next(
        (s, c)
        for s in STATES
        for c in legal(s)
        if GAME.outcome(s, c) == (1, 3) and c not in GAME.best(s)
    )
    fields = ",".join("1" if at == cell else "0" for at in range(1, 10))
    rewrite_row(tables / f"q-table-{turn(state)}.csv", state, fields)
    assert qttt.verify(qttt.load(tables)).perfect


def test_a_missing_position_is_reported(cli, tables):
    rewrite_row(tables / "q-table-o.csv", "x--------", None)
    report = qttt.verify(qttt.load(tables))
    assert (report.perfect, report.missing, report.wrong) == (False, 1, 0)
    assert not report.o.unbeatable
    assert "Missing: x________" in cli("verify", "--all").out


def test_a_side_with_no_table_is_absent(cli, tables):
    assert "O is absent" in cli("verify", "q-table-x.csv").out
    report = json.loads(cli("verify", "q-table-o.csv", "--json").out)
    assert (report["x"], report["positions"], report["missing"]) == (None, 2_097, 0)
    assert cli("verify", "q-table-x.csv", "q-table-o.csv").out == cli("verify").out


def best_cells(table):
    """For each state, the cells with the highest value."""
    rows = zip(STATES, table.to_frame().loc[STATES].to_numpy().tolist(), strict=True)
    highest = {state: (row, max(row[cell - 1] for cell in legal(state))) for state, row in rows}
    return {s: [c for c in legal(s) if row[c - 1] == top] for s, (row, top) in highest.items()}


@pytest.mark.parametrize("settings", [{"episodes": 300}, {"method": "classic"}])
def test_a_weak_table_is_judged_as_the_reference_judges_it(settings):
    weak = qttt.generate(**settings)
    report, best = qttt.verify(weak), best_cells(weak)

    def is_wrong(state):
        results = {cell: GAME.outcome(state, cell)[0] for cell in legal(state)}
        return any(results[cell] < max(results.values()) for cell in best[state])

    assert report.wrong == sum(map(is_wrong, STATES)) > 0
    for state, cell in replay(report.o.losing_line):
        assert turn(state) == "x" or qttt.move(weak, state).move == cell


def test_a_side_that_loses_by_force_can_still_be_perfect(table_3x4):
    report = qttt.verify(table_3x4)
    assert report.perfect and report.x.win == 1
    assert report.o.lost_by_force and len(report.o.losing_line) == 7


@pytest.mark.parametrize(
    "settings, x, o",
    [({}, 0.96781, 0.77748), ({"episodes": 1, "symmetry": False}, 0.58492, 0.28810)],
)
def test_rates_with_even_ties_lead_and_compare_fairly(cli, tmp_path, settings, x, o):
    qttt.save(qttt.generate(**settings), tmp_path)
    report, text = json.loads(cli("verify", "--json").out), cli("verify", "--all").out
    assert [report[side]["even_ties"]["win"] for side in "xo"] == pytest.approx([x, o], abs=1e-5)
    assert report["x"]["wrong"] + report["o"]["wrong"] == report["wrong"]
    assert text.index(f"{x:.2%}") < text.index(f"{report['x']['win']:.2%}")


def test_a_blank_table_borrows_no_strength(table):
    blank = qttt.generate(1, symmetry=False)
    assert qttt.moves(blank, STATES) == [legal(state)[0] for state in STATES]

    @cache
    def wins(state, side):
        if GAME.over(state):
            return GAME.won(state) and turn(state) != side
        cells = legal(state)[: 1 if turn(state) == side else None]
        return sum(wins(play(state, cell), side) for cell in cells) / len(cells)

    report = qttt.verify(blank)
    assert [report.x.win, report.o.win] == pytest.approx([wins("-" * 9, side) for side in "xo"])
    assert qttt.match(blank, "random").total.wins < qttt.match(table, "random").total.wins - 200


def test_only_a_side_with_no_wrong_position_gets_the_tie_break(tables, table):
    rewrite_row(tables / "q-table-o.csv", "xox------", "-,-,-,5,0,0,0,0,0")
    report = qttt.verify(tables)
    assert (report.x.wrong, report.o.wrong, report.o.missing) == (0, 1, 0)
    assert (report.x.win, report.o.win) == pytest.approx((191 / 192, 0.80635), abs=1e-5)


def test_faults_are_counted_by_kind_and_by_whether_play_reaches_them(poor):
    best = best_cells(poor)
    report = qttt.verify(poor)
    for side in "xo":
        met, layer, counts = set(), {"-" * 9}, Counter()
        while layer:
            met |= layer
            layer = {play(s, c) for s in layer for c in (best[s] if turn(s) == side else legal(s))}
            layer = {state for state in layer if not GAME.over(state)}
        for state in (state for state in STATES if turn(state) == side):
            possible = [GAME.outcome(state, cell) for cell in legal(state)]
            played = [GAME.outcome(state, cell) for cell in best[state]]
            if min(played)[0] < max(possible)[0]:
                signs = [
                    (1, 1) in possible,
                    (-1, 2) in played,
                    (1, 3) in possible,
                    (-1, 4) in played,
                ]
                counts[state in met, KINDS[[*signs, True].index(True)]] += 1
        found = getattr(report, side)
        assert found.reached == {kind: counts[True, kind] for kind in KINDS}
        assert found.unreached == {kind: counts[False, kind] for kind in KINDS}
