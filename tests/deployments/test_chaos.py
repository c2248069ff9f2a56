"""A short run of the benchmark, in which every kind of part is killed."""

import pytest

from benchmarks.chaos import SETTINGS, Storm


@pytest.mark.parametrize(("kind", "n_jobs", "n_kills"), [("embedded", 30, 3), ("scaled", 60, 5)])
def test_every_job_ends_once_whatever_is_killed(request, deploy, kind, n_jobs, n_kills):
    servers = request.getfixturevalue("servers") if kind == "scaled" else None
    storm = Storm(deploy(servers, **SETTINGS), n_jobs, n_kills)
    outcome = storm.run()
    assert len(storm.kills) == n_kills
    assert (outcome.lost, outcome.doubled, outcome.partial) == (0, 0, 0)
    assert set(outcome.failures) <= {"crashed"}
    assert outcome.succeeded + len(outcome.failures) == n_jobs
