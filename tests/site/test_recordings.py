"""Every trace and every line of lab output on the site is what a run gives today."""

import pytest

from grader.course import ROOT, shown
from grader.labs.catalogue import labs
from grader.labs.recording import record


@pytest.mark.parametrize("name", labs())
def test_the_committed_files_match_a_fresh_recording(name):
    lab = labs()[name]
    if lab.module.startswith("grader."):
        pytest.importorskip("pkb.server", reason="a handout has no finished server")
    for path, fresh in record(lab).items():
        assert path.read_text(encoding="utf-8") == fresh, (
            f"{shown(path)} is stale. Run: nox -s record -- {name}"
        )
        assert ROOT.as_posix() not in fresh
        assert ">A request.<" not in fresh, "Explain its method in grader/viewer/meanings.py."
