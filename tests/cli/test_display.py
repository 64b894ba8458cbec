from qttt.cli import display


def test_time_outside_any_stage_does_not_use_up_the_quiet_second(monkeypatch, capsys):
    clock = iter([0, 5, 5.5, 9, 9.2, 9.8])
    monkeypatch.setattr(display, "monotonic", lambda: next(clock))
    shown = display.Display()
    for stage, share in [("Listing", 0), ("Listing", 0.5), ("Asking", 0), ("Asking", 0.2)]:
        shown.show(stage, share)
    assert not capsys.readouterr().err
    shown.show("Asking", 0.4)
    assert capsys.readouterr().err == "Asking: 40%\n"
