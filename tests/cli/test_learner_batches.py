"""The other algorithms and chains give the same bits however the work is split or interrupted."""

import signal

import pytest

from support import call, root_variables, write
from test_batches import MPI, mpirun, runs_in, start, wait_for, whole
from test_learners import Finite, Gaussian, TemporalDifferences, learner_with, variants_for

FORMULA = {**Gaussian.study, "chain": {"type": "formula", "next": "0.8 * sin(x) + 0.3 * z", "burn_in": 20, "thin": 2}}


def study_of(model, sections):
    names = variants_for(model)
    learners = [learner_with(model, each, "tail") for each in [(), *zip(names), names[:-1]]]
    return {**sections, "runs": 300, "budget": 400, "times": 4, "keep_runs": True, "sweep": {"learner": learners},
            "errors": ["sampling", "total", "weighted", "averaged"], "tails": {"populations": 3, "size": 32}}


@pytest.mark.thorough
@pytest.mark.parametrize("study", [
    study_of(Finite, Finite.study), study_of(TemporalDifferences, TemporalDifferences.study),
    study_of(Gaussian, FORMULA)], ids=["finite", "td", "formula"])
def test_threads_shards_ranks_and_resumption(tmp_path, monkeypatch, study):
    monkeypatch.chdir(tmp_path)
    path = write(tmp_path, study)
    expected = whole(path)
    call("run", path, "-o", "grown.h5", "--set", "runs=37", "--set", "tails.populations=1")
    call("run", path, "-o", "grown.h5", "--threads", 5)
    call("run", path, "-o", "ranks.h5", prefix=mpirun(2), env=MPI)
    for shard in range(2):
        call("run", path, "--shard", f"{shard}/2", "-o", f"{shard}.h5")
    call("merge", "-o", "merged.h5", "1.h5", "0.h5")
    for name in ("grown.h5", "ranks.h5", "merged.h5"):
        assert root_variables(name) == expected, name

    many = ["--set", "runs=3000", "--set", "tails=false"]
    process = start(path, *many, "--checkpoint-every", "0.01", "--threads", "1")
    wait_for(lambda: (tmp_path / "study.h5").exists() and runs_in("study.h5") > 0)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    assert runs_in("study.h5") < 3000 * len(study["sweep"]["learner"])
    call("run", path, *many)
    call("run", path, *many, "-o", "at_once.h5")
    assert root_variables("study.h5") == root_variables("at_once.h5")
