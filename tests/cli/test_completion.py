import pytest


def offered(cli, capsys, monkeypatch, line):
    """What bash is offered when Tab is pressed at the end of the line."""
    monkeypatch.setenv("_QTTT_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", line)
    monkeypatch.setenv("COMP_CWORD", str(line.count(" ")))
    with pytest.raises(SystemExit) as ended:
        cli()
    out, err = capsys.readouterr()
    assert (ended.value.code, err) == (0, "")
    return out.split()


@pytest.mark.parametrize(
    "line, expected",
    [
        ("qttt gen", ["plain,generate"]),
        ("qttt move --turn ", ["plain,x", "plain,o"]),
        ("qttt move x________ --from ", ["file,"]),
        ("qttt explain --from q", ["file,q"]),
        ("qttt verify ", ["file,"]),
        ("qttt match random ", ["file,"]),
        ("qttt engine --from ", ["file,"]),
        ("qttt generate --seed 1 --seed 2 --method cl", ["plain,classic"]),
    ],
)
def test_an_unfinished_line_is_completed(cli, capsys, monkeypatch, line, expected):
    assert offered(cli, capsys, monkeypatch, line) == expected
