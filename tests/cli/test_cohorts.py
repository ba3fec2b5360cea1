"""The cases of a sweep go through the same samples together, and no way of splitting the work changes their bits."""

import itertools

import numpy as np
import pytest

from support import call, kernel_matrix, replay, root_variables, run, trace, write
from test_batches import MPI, mpirun

pytestmark = pytest.mark.thorough

STATES = 40
LAMBDAS, THETAS = [0.02, 0.1, 30], [0.1, 0.6, 1]  # at 30 and 0.1 the lazy scale is folded every few dozen steps
STUDY = {"runs": 40, "steps": 400, "times": [2, 7, 131], "keep_runs": True,
         "chain": {"type": "cycle", "states": STATES, "lazy": 0.4},
         "data": {"y": "sin(6 * x)", "noise": {"type": "uniform", "size": 1}}, "kernel": {"type": "laplace"},
         "learner": {"average": "tail"}, "sweep": {"learner.lambda": LAMBDAS, "learner.theta": THETAS}}
CIRCLE = {"chain": {"type": "circle", "step": 0.1}, "kernel": {"type": "gaussian", "length": 0.3}}


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("engine", ["simd", "blas", "features"])
@pytest.mark.parametrize("states", [7, STATES, 230])
def test_each_case_matches_a_naive_replay(tmp_path, engine, states):
    study = {**STUDY, "exact": False, "chain": {**STUDY["chain"], "states": states}}
    results = run(tmp_path, study, "--engine", engine, "--threads", 1)
    x = np.arange(states)[:, None] / states
    gram = kernel_matrix(study["kernel"], x, x)
    visited, _, labels = trace(tmp_path, 21)
    for case, (lam, theta) in enumerate(itertools.product(LAMBDAS, THETAS)):
        gamma = np.arange(1, 400, dtype=np.longdouble) ** -theta / (1 + lam)
        expected = replay(gram, np.full(states, 1 / states), np.sin(6 * x[:, 0]), visited, labels, lam, gamma,
                          results.t.values.astype(int), average="tail")
        found = results.run_errors.values[case, 21]
        assert np.allclose(found, expected, rtol=1e-8, atol=1e-300)


@pytest.mark.parametrize("changes, engine", [({}, "simd"), ({"errors": ["sampling"]}, "simd"), (CIRCLE, "basis")])
def test_a_case_has_the_bits_that_it_has_alone(tmp_path, changes, engine):
    swept = run(tmp_path, {**STUDY, **changes}, "--engine", engine, "--threads", 1)
    for case, (lam, theta) in enumerate(itertools.product(LAMBDAS, THETAS)):
        study = {**STUDY, **changes, "sweep": {"learner.lambda": [lam], "learner.theta": [theta]}}
        alone = run(tmp_path, study, "--engine", engine)
        assert swept.run_errors.values[case].tobytes() == alone.run_errors.values[0].tobytes()


@pytest.mark.parametrize("engine", ["simd", "blas", "features"])
def test_each_case_has_its_own_noise(tmp_path, engine):
    """With labels of 0 the error after one step of 1 is the noise itself."""
    study = {**STUDY, "runs": 160, "steps": 2, "times": [2], "data": {"y": "0"}, "learner": {"step": 1},
             "sweep": {"data.noise.type": ["sign", "uniform"], "data.noise.size": [0.1, 0, 3],
                       "learner.lambda": [0.1, 0.2]}}
    found = run(tmp_path, study, "--engine", engine, "--threads", 1).run_errors.sel(error="sampling", t=2).values
    for errors, (law, size, _) in zip(found, itertools.product(*study["sweep"].values())):
        if law == "sign":
            np.testing.assert_allclose(errors, size, rtol=1e-9)
        else:
            assert errors.min() <= 0.1 * size and 0.9 * size <= errors.max() <= size


@pytest.mark.parametrize("engine", ["simd", "blas"])
def test_threads_shards_extension_and_ranks_give_the_same_bits(tmp_path, engine):
    """With many threads and few runs the cohorts are split. The ranks also share the exact moments."""
    study = write(tmp_path, {**STUDY, "sweep": {"chain.lazy": [0.4, 0.7], **STUDY["sweep"], "steps": [131, 400]}})

    def bits(name, *flags, **options):
        call("run", study, "--engine", engine, "-o", name, *flags, **options)
        return root_variables(name)
    expected = bits("whole.h5", "--threads", 1)
    assert bits("few.h5", "--threads", 20) == bits("many.h5", "--threads", 60) == expected
    assert bits("ranks.h5", "--threads", 1, prefix=mpirun(3), env=MPI) == expected
    bits("grown.h5", "--set", "runs=19")
    assert bits("grown.h5") == expected
    for shard in range(2):
        bits(f"{shard}.h5", "--shard", f"{shard}/2")
    call("merge", "-o", "merged.h5", "1.h5", "0.h5")
    assert root_variables("merged.h5") == expected


@pytest.mark.parametrize("engine", ["simd", "blas"])
def test_cases_that_stop_early_leave_the_others_as_they_are(tmp_path, engine):
    study = {**STUDY, "runs": 4096, "steps": 150, "times": [150], "exact": False, "learner": {}}
    whole = run(tmp_path, study, "--engine", engine, "--threads", 1)
    stopped = run(tmp_path, {**study, "stop": {"precision": 0.12}}, "--engine", engine, "--threads", 1)
    assert len(set(stopped.runs.values)) > 1
    for case, runs in enumerate(stopped.runs.values.astype(int)):
        assert stopped.run_errors.values[case, :runs].tobytes() == whole.run_errors.values[case, :runs].tobytes()
