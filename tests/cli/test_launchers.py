"""Ranks with tasks of their own, and launchers that belong to another MPI. test_slurm.py has those of Slurm."""

import os
import shutil

import pytest

from support import MIXBOUND, TWO_STATES, call, root_variables, write
from test_batches import MPI, mpirun

pytestmark = pytest.mark.thorough

HYDRA = ["mpiexec.mpich", "-launcher", "fork", "-iface", "lo", "-n", 2]
needs_mpich = pytest.mark.skipif(not shutil.which(HYDRA[0]), reason="needs Debian's mpich")


@pytest.fixture
def whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    call("run", write(tmp_path, {**TWO_STATES, "runs": 200, "steps": 50}), "-o", "whole.h5")
    return root_variables("whole.h5")


def launch(launcher, *ranks, status=0):
    """Each rank has its own flags."""
    words = [word for flags in ranks for word in [":", "-n", 1, MIXBOUND, "run", "study.yaml", *flags.split()]]
    return call(*words[4:], prefix=[*launcher[:-1], 1], env=MPI, status=status)


def merged(*parts):
    call("merge", "-o", "merged.h5", *parts)
    return root_variables("merged.h5")


@pytest.mark.parametrize("launcher", [mpirun(2), pytest.param(HYDRA, marks=needs_mpich)], ids=["open_mpi", "mpich"])
def test_each_rank_makes_its_own_shard(whole, launcher):
    launch(launcher, "--shard 0/2 -o 0.h5", "--shard 1/2 -o 1.h5")
    assert merged("0.h5", "1.h5") == whole


def test_ranks_with_the_same_shard_share_it(whole):
    done = launch(mpirun(4), "--shard 0/2 -o 0.h5", "--shard 1/2 -o 1.h5", "--shard 0/2 -o 0.h5", "--shard 1/2")
    assert done.stderr.count("wrote") == 2 and not os.path.exists("study.h5")
    assert merged("0.h5", "1.h5") == whole


def test_every_output_that_is_named_is_written(whole):
    launch(mpirun(2), "-o a.h5", "-o b.h5 --set seed=2")
    call("run", "study.yaml", "-o", "second.h5", "--set", "seed=2")
    assert root_variables("a.h5") == whole != root_variables("b.h5") == root_variables("second.h5")


def test_a_fault_in_one_shard_lets_the_others_finish(whole):
    done = launch(mpirun(2), "--shard 0/2 -o 0.h5 --set runs=0", "--shard 1/2 -o 1.h5 --set steps=1e6 --set exact=no",
                  status=2)
    assert "runs is 0" in done.stderr and "wrote 1.h5" in done.stderr


@needs_mpich
def test_the_launcher_of_another_mpi_is_named(whole):
    said = call("run", "study.yaml", prefix=HYDRA, env=MPI, status=2).stderr
    assert "built with Open MPI" in said and "MPICH" in said and not os.path.exists("study.h5")


def test_a_rank_that_finds_itself_alone_says_so(whole):
    said = call("run", "study.yaml", env={**MPI, "PMI_SIZE": "2", "PMI_RANK": "0"}, status=2).stderr
    assert "built with Open MPI" in said and "PMI launcher" in said and not os.path.exists("study.h5")
