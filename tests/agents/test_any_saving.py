"""One agent gets one verdict, however it was saved."""

import re

import pytest

import qttt
from tests.agents.learners import counts_in
from tests.agents.saving import best_move, saved_agent
from tests.helpers import sampled


@pytest.mark.parametrize("seed", sampled(range(120), every=8))
def test_a_file_gives_its_agents_true_counts_or_offers_the_reading_that_does(tmp_path, seed):
    saved, path = saved_agent(seed), tmp_path / "agent"
    path.write_bytes(saved.data)
    try:
        report = qttt.verify(path)
    except qttt.InputError as refusal:
        # A weak agent's bare moves need not show whose they are. One of the offers is then right.
        assert "which mark moves when both have as many" in str(refusal), saved.choices
        assert saved.choices["shape"] is best_move
        offers = re.findall(r"layout='([^']+)'", str(refusal))
        assert saved.counts in [counts_in(qttt.verify(path, layout=offer)) for offer in offers]
    else:
        if counts_in(report) != saved.counts:
            # Only a sound agent's values overturn custom. The report then offers the true reading.
            assert saved.choices["bug"] or saved.choices["shape"] is best_move, saved.choices
            (offer,) = re.findall(r"By custom.*layout='([^']+)'", "\n".join(report.notes))
            assert counts_in(qttt.verify(path, layout=offer)) == saved.counts, saved.choices
        assert all(word in " ".join(report.left_out) for word in saved.left_out), saved.choices
