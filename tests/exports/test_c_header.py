import re
import subprocess

import pytest

import qttt
from tests.helpers import output_of, program, slow
from tests.reference import CASES

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror"]
HOST = """#include "qttt.h"
#include "qttt.h"
#include <stdio.h>
int main(int n, char **v)
{
    while (--n) { ++v; printf("%d ", **v == '?' ? qttt_move(*v + 1) : qttt_move_for(*v + 1, **v)); }
    return 0;
}
"""
# An Uno that says three moves on its serial port, and stops.
UNO = """#include "qttt.h"
#include <avr/io.h>
#include <avr/interrupt.h>
#include <avr/sleep.h>
static void say(int c) { while (!(UCSR0A & 1 << UDRE0)) {} UDR0 = (unsigned char)c; }
int main(void)
{
    UCSR0B = 1 << TXEN0;
    say('=');
    say('0' + qttt_move("oo-xx----"));
    say('0' + qttt_move_for("oo-xx----", 'o'));
    say('0' + qttt_move("xxoxo----"));
    say('\\n');
    cli();
    sleep_mode();
}
"""


def asked(table, folder, questions):
    """Each question is the turn, or ? for none, and then the state."""
    qttt.export(table, "c", folder / "qttt.h")
    (folder / "main.c").write_text(HOST)
    output_of([program("cc"), *STRICT, "main.c", "-o", "main"], folder)
    return list(map(int, output_of([folder / "main", *questions], folder).split()))


def for_avr(table, folder, source, *flags):
    qttt.export(table, "c", folder / "qttt.h")
    (folder / "main.c").write_text(source)
    command = [
        program("avr-gcc"),
        "-mmcu=atmega328p",
        "-Os",
        *STRICT,
        *flags,
        "main.c",
        "-o",
        "uno",
    ]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_it_is_strict_c99_and_gives_0_where_there_is_no_move(tmp_path, table_3x4):
    bad = ["", "x", "-" * 13, "xxx-oo------", "xxxxxxxxxxxx", "?-----------"]
    questions = [turn + state for turn in "?xo" for state in bad]
    questions += ["xx-----------", "oo-----------", "?o-----------", "z------------"]
    assert asked(table_3x4, tmp_path, ["?O..XO..X....", *questions]) == [12] + [0] * len(questions)


def test_it_plays_what_move_plays_whoever_opened(tmp_path, poor):
    states, turns, _ = zip(*CASES, strict=True)
    questions = [turn + state for state, turn, _ in CASES]
    assert asked(poor, tmp_path, questions) == qttt.moves(poor, states, turn=turns)


@pytest.mark.parametrize(
    "defines", [[], ["-DQTTT_STORAGE=PROGMEM", "-DQTTT_READ(address)=pgm_read_byte(address)"]]
)
@slow
def test_on_an_uno_the_table_stays_in_flash_and_is_read_right(tmp_path, table, defines):
    done = for_avr(table, tmp_path, UNO, *defines)
    assert done.returncode == 0, done.stderr
    flash, data, zeroed = map(int, output_of([program("avr-size"), "uno"], tmp_path).split()[6:9])
    assert flash > 9_842 and data + zeroed < 100
    command = [program("simavr"), "-m", "atmega328p", "-f", "16000000", "uno"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert re.search(r"=(\d+)", said.stdout + said.stderr)[1] == "637"


@pytest.mark.parametrize("board, fits", [("2x5", True), ("1x11", False)])
@slow
def test_on_avr_ten_cells_fit_and_more_are_refused_in_words(tmp_path, board, fits):
    table = qttt.generate(method="exact", board=board, win=3)
    source = '#include "qttt.h"\nchar state[12];\nint main(void) { return qttt_move(state); }\n'
    done = for_avr(table, tmp_path, source)
    assert (done.returncode == 0, "at most 10 cells" in done.stderr) == (fits, not fits)


@pytest.mark.parametrize("second, compiles", [("copy.h", True), ("easy.h", False)])
def test_two_different_tables_in_one_file_do_not_compile(tmp_path, table, poor, second, compiles):
    for name, source in (("qttt.h", table), ("copy.h", table), ("easy.h", poor)):
        qttt.export(source, "c", tmp_path / name)
    (tmp_path / "main.c").write_text(f'#include "{second}"\n{HOST}')
    done = subprocess.run([program("cc"), "main.c"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode == 0, "another table" in done.stderr) == (compiles, not compiles)
