"""However populations are split or interrupted, the bits are the same."""

import signal

import h5py
import pytest
import xarray

from support import call, root_variables, write
from test_batches import MPI, STUDY, mpirun, start, wait_for, whole

pytestmark = pytest.mark.thorough

TAILS = {"populations": 9, "size": 256, "errors": ["sampling", "total"], "times": [20, 100]}


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path, {**STUDY, "runs": 200, "steps": 100, "delta": [0.1, 1e-7], "tails": TAILS})


def test_threads_extension_and_ranks(study):
    expected = whole(study)
    call("run", study, "--threads", 5)
    for populations in (1, 4, 9, 2):
        call("run", study, "-o", "grown.h5", "--set", f"tails.populations={populations}")
    call("run", study, "-o", "ranks.h5", "--set", "tails.populations=4", prefix=mpirun(2), env=MPI)
    call("run", study, "-o", "ranks.h5", prefix=mpirun(3), env=MPI)
    assert root_variables("study.h5") == root_variables("grown.h5") == root_variables("ranks.h5") == expected
    assert list(xarray.load_dataset("grown.h5").populations) == [9, 9]


def test_shards(study):
    for shard in range(4):
        call("run", study, "--shard", f"{shard}/4", "-o", f"{shard}.h5")
    assert "partial" in call("merge", "-o", "a.h5", "3.h5", "0.h5").stdout
    call("merge", "-o", "all.h5", "2.h5", "a.h5", "1.h5")
    assert root_variables("all.h5") == whole(study)
    assert "overlaps" in call("merge", "-o", "x.h5", "a.h5", "3.h5", status=2).stderr


def populations_in(path):
    with h5py.File(path) as file:
        return file["populations"][:].sum()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_batch_goes_on(study, tmp_path, stop):
    many = ["--set", "tails.populations=150"]
    process = start(study, *many, "--checkpoint-every", "0.02", "--threads", "1")
    wait_for(lambda: (tmp_path / "study.h5").exists() and populations_in("study.h5") > 0)
    process.send_signal(stop)
    process.communicate()
    assert populations_in("study.h5") < 300
    call("run", study, *many)
    assert root_variables("study.h5") == whole(study, *many)


@pytest.mark.parametrize("change", ["tails.size=512", "tails.times=[100]", "tails.errors=[total]", "tails=false"])
def test_other_tails_are_another_study(study, change):
    expected = whole(study)
    assert "another study: tails" in call("run", study, "-o", "whole.h5", "--set", change, status=2).stderr
    assert root_variables("whole.h5") == expected
