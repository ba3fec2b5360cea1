"""However the work is split or interrupted, the bits are the same and the last good file survives."""

import os
import random
import signal
import subprocess
import time

import h5py
import pytest
import xarray

from support import MIXBOUND, TWO_STATES, call, root_variables, run, write

pytestmark = pytest.mark.thorough

STUDY = {**TWO_STATES, "runs": 2500, "steps": 300, "keep_runs": True, "times": 8,
         "chain": {"type": "cycle", "states": 12, "lazy": 0.3},
         "data": {"y": "sin(6 * x)", "noise": {"type": "uniform", "size": 1}}, "kernel": {"type": "laplace"},
         "claims": [{"name": "mine", "error": "sampling", "bound": "t^-0.3", "holds": "uniformly"}],
         "sweep": {"chain.lazy": [0.3, 0.6]}}
LONG = ["--set", "steps=20000", "--set", "exact=false"]
ENDLESS = ["--set", "steps=1e11", "--set", "exact=false"]
MPI = {**os.environ, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_pml": "ob1",
       "OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo"}


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path, STUDY)


def whole(study, *flags):
    call("run", study, "-o", "whole.h5", "--threads", 1, *flags)
    return root_variables("whole.h5")


def mpirun(ranks):
    return ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]


def wait_for(condition):
    deadline = time.time() + 120
    while not condition():
        assert time.time() < deadline
        time.sleep(0.002)


def runs_in(path):
    with h5py.File(path) as file:
        return file["runs"][:].sum()


def start(study, *flags, prefix=()):
    return subprocess.Popen([*prefix, MIXBOUND, "run", study, "--quiet", *flags], stderr=subprocess.PIPE, text=True,
                            env=MPI)


def test_threads_extension_and_ranks_give_the_same_bits(study):
    expected = whole(study)
    for threads in (2, 5):
        call("run", study, "--force", "--threads", threads)
        assert root_variables("study.h5") == expected
    for runs in (1000, 1003, 2500, 50):
        call("run", study, "-o", "grown.h5", "--set", f"runs={runs}")
    call("run", study, "-o", "ranks.h5", "--set", "runs=1000", prefix=mpirun(2), env=MPI)
    assert call("run", study, "-o", "ranks.h5", prefix=mpirun(3), env=MPI).stdout.count("Conclusion") == 1
    assert root_variables("grown.h5") == root_variables("ranks.h5") == expected


def test_shards_merge_in_any_order_and_in_stages(study):
    for shard in range(7):
        call("run", study, "--shard", f"{shard}/7", "-o", f"{shard}.h5", "--fail-on-refuted")
    before = open("3.h5", "rb").read()
    partial = call("merge", "-o", "a.h5", "6.h5", "0.h5", "3.h5").stdout
    assert "partial" in partial and "provisional" in partial and "16-47, 64-95" in partial
    call("merge", "-o", "all.h5", "5.h5", "a.h5", "1.h5", "4.h5", "2.h5")
    assert root_variables("all.h5") == whole(study)
    assert "3.h5: this part overlaps 'a.h5'" in call("merge", "-o", "x.h5", "1.h5", "a.h5", "3.h5", status=2).stderr
    call("run", study, "--shard", "1/7", "-o", "other.h5", "--set", "seed=2")
    assert "other.h5: this file holds another study: seed" in call("merge", "-o", "x.h5", "a.h5", "other.h5",
                                                                   status=2).stderr
    call("merge", "-o", "3.h5", "3.h5", "1.h5", status=2)
    assert "runs that the parts lack" in call("merge", "-o", "all.h5", "1.h5", status=2).stderr
    assert open("3.h5", "rb").read() == before and not os.path.exists("x.h5")


def test_ranks_keep_a_surplus_of_runs(study):
    expected = whole(study, "--set", "runs=256")
    said = call("run", study, "-o", "whole.h5", "--set", "runs=128", prefix=mpirun(2), env=MPI).stderr
    assert "all of them are kept" in said and root_variables("whole.h5") == expected
    call("run", study, "-o", "part.h5", "--set", "runs=256", "--shard", "1/2")
    call("run", study, "-o", "part.h5", "--set", "runs=20", prefix=mpirun(2), env=MPI)
    assert root_variables("part.h5") == expected


def test_a_shard_keeps_only_its_own_runs(study):
    expected = whole(study)
    call("run", study, "--shard", "3/100", "-o", "part.h5")
    part, everything = xarray.load_dataset("part.h5"), xarray.load_dataset("whole.h5")
    assert list(part.run) == [*range(48, 64), *range(1648, 1664)]
    xarray.testing.assert_equal(part.run_errors, everything.run_errors.sel(run=part.run))
    call("run", study, "--shard", "499/500", "-o", "empty.h5")
    call("merge", "-o", "merged.h5", "empty.h5", "part.h5")
    merged = xarray.load_dataset("merged.h5").run_errors
    xarray.testing.assert_equal(merged, part.run_errors.reindex(run=everything.run))
    call("run", study, "--shard", "0/2", "-o", "part.h5")
    call("run", study, "-o", "part.h5")
    assert root_variables("part.h5") == expected
    # The whole would need 51 GB.
    call("run", study, "--shard", "7/100000", "-o", "vast.h5", "--set", "runs=1e8", "--threads", 1,
         prefix=["env", "OMP_NUM_THREADS=1", "prlimit", "--as=2000000000"])
    assert os.path.getsize("vast.h5") < os.path.getsize("whole.h5")


def test_parts_from_different_cpus_merge_and_say_so(study):
    call("run", study, "--shard", "0/2", "-o", "a.h5", "--isa", "portable")
    call("run", study, "--shard", "1/2", "-o", "b.h5")
    same = xarray.load_dataset("b.h5").attrs["instruction_set"] == "portable"
    assert ("different kinds of CPU" in " ".join(call("merge", "-o", "c.h5", "a.h5", "b.h5").stdout.split())) != same


def test_twenty_kills_lose_nothing(study):
    flags = ["--set", "steps=1e5", "--set", "exact=false"]
    moments, done = random.Random(1), 0
    for _ in range(20):
        process = start(study, *flags, "--threads", "1", "--checkpoint-every", "0.01")
        wait_for(lambda: os.path.exists("study.h5") and runs_in("study.h5") > done)
        time.sleep(moments.uniform(0, 0.03))
        process.kill()
        process.communicate()
        done = runs_in("study.h5")
    assert done < 5000 and "partial" in call("summary", "study.h5", "--fail-on-refuted").stdout
    call("run", study, *flags)
    assert root_variables("study.h5") == whole(study, *flags)
    assert sorted(os.listdir()) == ["study.h5", "study.yaml", "whole.h5"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1])
def test_a_signal_saves_even_within_an_endless_run(study, number):
    process = start(study, *ENDLESS, "--checkpoint-every", "0.05")
    wait_for(lambda: os.path.exists("study.h5"))
    assert "another process" in call("run", study, *ENDLESS, status=1).stderr
    process.send_signal(number)
    assert "saved" in process.communicate(timeout=60)[1] and process.returncode == 75


def test_time_limits(study):
    assert "no block of runs" in call("run", study, *ENDLESS, "--time-limit", "0.5s", status=1).stderr
    many = ["--set", "runs=1e9", "--set", "keep_runs=false", "--set", "exact=false", "--time-limit", "2s"]
    call("run", study, *many, status=75)
    before = runs_in("study.h5")
    call("run", study, *many, status=75, prefix=mpirun(3), env=MPI)
    assert 0 < before < runs_in("study.h5")


def test_ranks_checkpoint_and_resume_after_one_is_killed(study):
    process = start(study, *LONG, "--set", "runs=20000", "--checkpoint-every", "0.05", prefix=mpirun(3))
    wait_for(lambda: os.path.exists("study.h5") and runs_in("study.h5") > 0)
    ranks = subprocess.check_output(["cat", *(f"/proc/{process.pid}/task/{task}/children"
                                              for task in os.listdir(f"/proc/{process.pid}/task"))]).split()
    os.kill(int(ranks[-1]), signal.SIGKILL)
    process.communicate(timeout=60)
    assert process.returncode != 0
    call("run", study, *LONG, "--set", "runs=20000", prefix=mpirun(2), env=MPI)
    assert root_variables("study.h5") == whole(study, *LONG, "--set", "runs=20000")


@pytest.mark.parametrize("other, words", [(["absent.yaml"], "on rank 1: cannot read"),
                                          (["study.yaml", "--set", "seed=2"], "rank 1 has another study")])
def test_a_fault_on_one_rank_ends_the_job(study, other, words):
    done = call("run", study, ":", "-n", 1, MIXBOUND, "run", *other, prefix=mpirun(1), env=MPI, status=2)
    assert words in done.stderr and not os.path.exists("study.h5")


def test_a_full_disk_and_other_refusals_keep_the_last_good_file(study):
    call("run", study, "--set", "runs=100")
    before = open("study.h5", "rb").read()
    limited = call("run", study, prefix=["prlimit", f"--fsize={len(before)}"], status=1)
    assert "too large" in limited.stderr and open("study.h5", "rb").read() == before
    assert "cannot write" in call("run", study, *ENDLESS, "-o", "/proc/none.h5", status=1).stderr
    with h5py.File("study.h5") as reader:
        call("run", study, "--set", "runs=200")
        assert reader["runs"][0] == 100
    assert runs_in("study.h5") == 400
    os.mkdir("small")
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", "small"], capture_output=True).returncode:
        pytest.skip("a small file system cannot be mounted here")
    script = ('mount -t tmpfs -o size=1m none small && cp study.h5 small; "$@"; status=$?; '
              'cmp study.h5 small/study.h5 && ls -A small && exit $status')
    full = call("run", study, "-o", "small/study.h5", prefix=["unshare", "-rm", "sh", "-c", script, "sh"], status=1)
    assert "No space left" in full.stderr and full.stdout == "study.h5\n"


def test_a_damaged_file_is_refused_by_every_command(study):
    call("run", study, "--set", "runs=20")
    good = open("study.h5", "rb").read()
    places = random.Random(2)
    damaged = [good[:length] for length in (0, 5, 100, len(good) // 2, len(good) - 24, len(good) - 1)]
    for at in [0, 9, 30, 60, len(good) - 20, len(good) - 7, len(good) - 1] + places.sample(range(len(good)), 30):
        damaged.append(good[:at] + bytes([good[at] ^ 1 << places.randrange(8)]) + good[at + 1:])
    for bad in damaged:
        open("bad.h5", "wb").write(bad)
        for words in (["summary"], ["report"], ["plot", "--figure", "errors"], ["merge", "-o", "m.h5"],
                      ["run", study, "-o"]):
            message = call(*words, "bad.h5", status=2).stderr
            assert message.startswith("bad.h5: ") and "damaged" in message and message.count("\n") == 1
        assert open("bad.h5", "rb").read() == bad


def test_stopping_early_depends_on_the_study_alone(tmp_path):
    study = {**TWO_STATES, "runs": 10 ** 6, "steps": 100, "stop": {"precision": 0.3, "decided": True},
             "data": {"y": [1, 0], "noise": {"type": "uniform", "size": 1}}, "sweep": {"learner.lambda": [0.1, 1]}}
    results = run(tmp_path, study, "--threads", 5)
    assert all(runs in [256 << k for k in range(1, 11)] for runs in results.runs.values)
    assert (results.verdict != 2).all()
    for runs, prefix in ((700, []), (10 ** 6, mpirun(2))):
        call("run", tmp_path / "study.yaml", "-o", tmp_path / "b.h5", "--set", f"runs={runs}", prefix=prefix, env=MPI)
    assert root_variables(tmp_path / "b.h5") == root_variables(tmp_path / "out.h5")
    assert "--shard" in call("run", tmp_path / "study.yaml", "--shard", "0/2", status=2).stderr


@pytest.mark.parametrize("prefix", [["env", "OMP_NUM_THREADS=1"], ["env", "SLURM_CPUS_PER_TASK=1"],
                                    ["taskset", "-c", min(os.sched_getaffinity(0))]])
def test_the_default_thread_count(study, prefix):
    assert "on 1 thread " in call("check", study, prefix=prefix).stdout
