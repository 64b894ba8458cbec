"""Functions, Python files and programs as sources."""

import csv
import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import qttt
from tests.helpers import COMMAND, DATA, posix, program, slow, windows
from tests.reference import GAME, legal, turn

FIRST_FREE = "def choose(state):\n    return state.index('-') + 1\n"
PYTHON = Path(sys.executable).as_posix()


def first_free(state):
    return state.index("-") + 1


def write(name, code):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(code)
    return name


def run_python(name, code):
    return f'run:"{PYTHON}" {write(name, code)}'


def test_a_file_may_import_its_neighbours_open_files_and_print(cli):
    write("hers/helper.py", "print('loading')\nOFFSET = int(open('offset.txt').read())")
    write("hers/offset.txt", "1")
    write(
        "hers/agent.py",
        "import os, helper\n"
        "def choose(state):\n"
        "    print('\\u265f', state); os.write(1, b'raw\\n')\n"
        "    return state.index('-') + helper.OFFSET\n"
        "if __name__ == '__main__': open('ran', 'w')",
    )
    result = cli("verify", "hers/agent.py", "--function", "choose", "--json")
    assert json.loads(result.out)["wrong"] == qttt.verify(first_free).wrong and not result.err
    assert sorted(os.listdir("hers")) == ["agent.py", "helper.py", "offset.txt"]  # noqa: PTH208


def test_a_file_opens_the_pickle_that_it_wrote_as_a_script(cli):
    code = (
        "import pickle\nclass Agent:\n    def act(self, state): return state.index('-') + 1\n"
        "if __name__ == '__main__': pickle.dump(Agent(), open('a.pkl', 'wb'))\n"
        "else: mine = pickle.load(open('a.pkl', 'rb'))"
    )
    subprocess.run([sys.executable, write("a.py", code)], check=True)
    assert qttt.move("a.py", "x--------", function="mine.act").move == 2


def test_every_command_takes_a_file_and_a_program(cli):
    program = run_python(
        "bot.py", f"import sys\n{FIRST_FREE}for s in sys.stdin: print(choose(s), flush=True)"
    )
    for source, *flags in ([write("a.py", FIRST_FREE), "--function", "choose"], [program]):
        assert "1,869 wrong" in cli("verify", source, *flags).out
        assert (
            "play cell 3" in cli("move", "ox-------", "--turn", "o", "--from", source, *flags).out
        )
        assert "The computer plays 2" in cli("play", "--from", source, *flags, stdin="1\n").out
        assert (
            json.loads(cli("match", source, DATA, "--games", 10, "--json", *flags).out)["total"][
                "wins"
            ]
            == 0
        )
        assert cli("export", "csv", "--out", "t", "--from", source, *flags).status == 0
        assert qttt.verify("t").wrong == 1_869


def test_qttt_move_is_itself_a_program():
    report = qttt.verify(qttt.program([*COMMAND, "move", "-", "--from", DATA / "q-table-x.csv"]))
    assert report.perfect and report.o is None and report.x.win == pytest.approx(191 / 192)


def test_nothing_runs_unasked(cli):
    write("a.py", f"open('ran', 'w')\n{FIRST_FREE}")
    assert cli("verify", "a.py").refused("qttt verify a.py --function NAME")
    command = f'run:"{PYTHON}" a.py'
    with pytest.raises(qttt.InputError, match=r"qttt\.program|cannot read"):
        qttt.verify(command)
    with pytest.raises(qttt.InputError, match="a list of words"):
        qttt.program(f"{PYTHON} a.py")
    assert not Path("ran").exists()


@posix
def test_a_file_named_as_a_command_is_a_file_and_there_is_no_shell(cli):
    write("run:touch ran", "name,age\nAda,36\n")
    assert cli("verify", "run:touch ran").refused("no 3x3 table")
    assert cli("verify", "run:true; touch ran").refused("cannot run 'true;'")
    assert not Path("ran").exists()


BAD = {
    "raises": ("1 / 0", "in xo_______ the function raised ZeroDivisionError"),
    "exits": ("sys.exit(3)", "in xo_______ the function exited with code 3"),
    "dies": ("os._exit(4)", "in xo_______ the function exited with code 4"),
    "hangs": ("time.sleep(999)", "in xo_______ the function gave no answer in 3 s"),
    "asks": ("input('Your move?')", "in xo_______ the function waited for input()"),
    "nags": (
        "while True:\n            try: input()\n            except: pass",
        "waited for input()",
    ),
    "floods": ("while True: print('x' * 999)", "in xo_______ the function gave no answer"),
    "babbles": ("return 'centre'", "in xo_______ the function gave 'centre'"),
}


@slow
def test_a_bad_agent_costs_only_its_own_row(cli):
    for name, (line, _) in BAD.items():
        start = "import os, sys, time\ndef choose(state):\n    if state == 'xo-------':\n"
        write(f"{name}.py", f"{start}        {line}\n    return state.index('-') + 1")
    others = [
        write("typo.py", "def choose(:"),
        write("other.py", "def pick(s): pass"),
        write("good.py", FIRST_FREE),
        DATA,
    ]
    result = cli(
        "verify",
        "--each",
        *(f"{name}.py" for name in BAD),
        *others,
        "--function",
        "choose",
        "--timeout",
        3,
        "--csv",
    )
    *bad, good, ours = csv.DictReader(result.out.splitlines())
    causes = [*(cause for _, cause in BAD.values()), "SyntaxError", "no function named 'choose'"]
    assert [cause in row["feedback"] for cause, row in zip(causes, bad, strict=True)] == [
        True
    ] * 10, bad
    assert (good["likeliest_bug"], ours["perfect"]) == ("never_blocks", "yes")
    assert result.err.count("\n") == 1 and "read as a table" in result.err


@pytest.mark.parametrize(
    "code, cause",
    [
        ("import sys\nfor line in sys.stdin: print(line.index('-') + 1)", "may need to flush"),
        ("import sys\nsys.exit('no weights')", "exited with code 1, after 'no weights'"),
        (
            "import subprocess, sys\n"
            "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)']); 1 / 0",
            "exited with code 1, after 'ZeroDivisionError",
        ),
        ("while True: print(5)", "flooded its output"),
        ("while True: print('5' * 9999, end='')", "flooded its output"),
        ("while input(): print('I play 5', flush=True)", "gave 'I play 5'"),
    ],
)
def test_a_bad_program_gets_one_line_with_the_state(cli, monkeypatch, code, cause):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    timeout = 0.5 if "flush" in cause else 3  # only that program makes the test wait it out
    result = cli("verify", run_python("bot.py", code), "--timeout", timeout)
    assert result.refused("in _________ the program", cause)


@pytest.mark.parametrize(
    "ending", ["its end", "a timeout", "a kill", pytest.param("Ctrl-C", marks=posix)]
)
@slow
def test_no_process_is_left_behind(cli, ending):
    write(
        "child.py", "import time\nwhile True:\n    open('beat', 'a').write('.'); time.sleep(0.02)"
    )
    wait = "" if ending == "its end" else "time.sleep(999)"
    start = "import os, subprocess, sys, time\nsubprocess.Popen([sys.executable, 'child.py'])\n"
    write(
        "a.py", f"{start}while not os.path.exists('beat'): time.sleep(0.01)\n{wait}\n{FIRST_FREE}"
    )
    timeout = "4" if ending == "a timeout" else "99"
    command = [*COMMAND, "move", "x--------", "--from", "a.py", "--function", "choose"]
    with subprocess.Popen([*command, "--timeout", timeout]) as process:
        while ending in ("Ctrl-C", "a kill") and not Path("beat").exists():
            time.sleep(0.01)
        if ending == "Ctrl-C":
            process.send_signal(signal.SIGINT)
        if ending == "a kill":
            process.kill()
    codes = {"its end": 0, "a timeout": 2, "Ctrl-C": 130, "a kill": -9 if os.name == "posix" else 1}
    assert process.returncode == codes[ending]
    time.sleep(0.5)
    beats = Path("beat").read_text()
    time.sleep(0.3)
    assert Path("beat").read_text() == beats


@pytest.mark.parametrize("otherwise", [lambda: None, lambda: 1 / 0, lambda: -1])
def test_an_agent_for_one_side_is_judged_on_it_and_told_so(otherwise):
    report = qttt.verify(lambda state: GAME.best(state)[0] if turn(state) == "o" else otherwise())
    assert report.o.unbeatable and report.x is None
    assert ("Fails as X" if report.failures else "no answer as X") in str(report)
    assert report.perfect == (not report.failures)


@posix
def test_a_node_program_that_throws_shows_its_error(cli):
    program("node")
    write("bot.js", "throw new Error('no weights');")
    assert cli("verify", "run:node bot.js").refused("after 'Error: no weights'")


@posix
def test_a_script_that_exists_runs_or_gets_the_true_cause(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    script, loop = Path("bot.sh"), "while read state; do echo 2; done\n"
    script.write_text(f"#!/bin/sh\n{loop}")
    assert cli("move", "x--------", "--from", "run:./bot.sh").refused("chmod +x")
    script.chmod(0o755)
    for source in ("run:bot.sh", "run:~/bot.sh"):
        assert "play cell 2" in cli("move", "x--------", "--from", source).out
    for first_line, cause in (("#!/bin/sh\r\n", "CRLF"), ("#!/bin/gone\n", "names '/bin/gone'")):
        script.write_text(first_line + loop)
        assert cli("verify", "run:./bot.sh").refused(cause)


@windows
def test_a_cmd_file_is_found_by_its_bare_name(cli):
    write("bot.py", f"import sys\n{FIRST_FREE}for s in sys.stdin: print(choose(s), flush=True)")
    write("mybot.cmd", f'@"{sys.executable}" bot.py\n')
    assert "play cell 2" in cli("move", "x--------", "--from", "run:mybot").out


@pytest.mark.parametrize("is_a_package", [False, True])
def test_a_file_may_import_relatively(cli, is_a_package):
    write("pkg/helper.py", FIRST_FREE)
    write("pkg/agent.py", "from .helper import choose\nfrom . import helper")
    if is_a_package:
        write("pkg/__init__.py", "")
    assert qttt.move("pkg/agent.py", "x--------", function="choose").move == 2


@slow
def test_an_agent_that_uses_chance_is_sampled_and_asked_afresh():
    rng = random.Random(0)

    def anything(state):
        return rng.choice(legal(state))

    report = qttt.verify(anything)
    assert report.x.even_ties.win == report.x.win == pytest.approx(0.585, abs=0.02)
    assert "evidence, and no proof" in " ".join(str(report).split()) and not report.unbeatable
    for seed in range(3):
        total = qttt.match(anything, "random", games=4_000, seed=seed).total
        assert total.wins / total.games == pytest.approx(0.437, abs=0.02)


@slow
def test_a_rare_slip_counts_as_wrong_and_hardly_moves_the_rates():
    rng = random.Random(0)
    report = qttt.verify(lambda s: rng.choice(legal(s) if rng.random() < 0.02 else GAME.best(s)))
    assert report.wrong > 500 and report.x.win > 0.93


@slow
def test_a_random_opening_is_noticed():
    rng = random.Random(1)
    report = qttt.verify(lambda s: rng.choice([1, 5]) if s == "-" * 9 else GAME.best(s)[0])
    assert report.perfect and "uses chance" in report.notes[0]
    assert not qttt.verify(first_free).notes


def test_only_what_is_needed_is_asked_on_any_board():
    asked = []

    def agent(state):
        asked.append(state)
        return first_free(state)

    assert qttt.move(agent, "x--------").move == 2
    assert qttt.moves(agent, ["xo" + "-" * 14], board="4x4", win=3) == [3]
    assert asked == ["x--------", "xo" + "-" * 14]
    assert (
        qttt.move({"X        ": {3: -1.0}}, "x--------", layout="absent=none,moves=from-1").move
        == 3
    )


def test_no_answer_is_played_at_random_in_a_match_and_is_called_what_it_is():
    def gaps(state):
        return None if state == "-" * 9 else first_free(state)

    with pytest.warns(qttt.QtttWarning, match="at random where the function has no answer"):
        assert qttt.match(gaps, "random", games=10).games == 10
    with pytest.raises(qttt.InputError, match="the function has no answer for _________"):
        qttt.move(gaps, "-" * 9)


def test_values_are_judged_as_given():
    assert qttt.verify(lambda state: [1e-8 * (9 - cell) for cell in range(9)]).wrong == 1_869
