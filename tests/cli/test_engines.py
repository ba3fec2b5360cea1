"""The conformance suite: every engine and instruction set against a naive replay of the same samples."""

import itertools

import numpy as np
import pytest
import scipy.stats

from support import HOLDS, REFUTED, TWO_STATES, run, trace, write
from truth import assert_accurate, assert_floor_covers, assert_floor_is_below, truth_of
from soak.draw import INSTRUCTION_SETS

pytestmark = pytest.mark.thorough

PROBLEMS = [  # states, dimension, kernel, average
    (1, 1, {"type": "gaussian"}, "none"), (3, 2, {"type": "matern32", "length": 0.7}, "all"),
    (8, 1, {"type": "laplace", "scale": 3}, "none"), (8, 2, {"type": "linear"}, "tail"),
    (7, 3, {"type": "polynomial", "degree": 3, "offset": 0.5}, "none"), (13, 2, {"type": "polynomial"}, "all"),
    (34, 3, {"type": "matern52"}, "none"), (20, 1, {"type": "spline", "order": 2}, "tail"),
    (60, 1, {"type": "gaussian", "length": 0.3}, "all"), (150, 5, {"type": "laplace"}, "tail"),
    (150, 5, {"type": "laplace"}, "none")]


@pytest.mark.parametrize("states, dimension, kernel, average", PROBLEMS)
def test_engines_match_a_naive_replay(tmp_path, states, dimension, kernel, average):
    random = np.random.default_rng(states)
    matrix = random.dirichlet(np.full(states, 0.3), states)
    x, y, start = random.random((states, dimension)), random.normal(size=states), random.normal(size=states) / states
    study = {"runs": 19, "steps": 600, "times": 12, "keep_runs": True, "exact": False, "kernel": kernel,
             "chain": {"type": "matrix", "matrix": matrix},
             "data": {"x": x, "y": y, "noise": {"type": "normal", "size": 0.3}},
             "learner": {"lambda": 0.05, "theta": 0.7, "start": start, "average": average}}
    truth = None
    for engine, isa in itertools.product(["blas", "simd", "features"] + ["lanes"] * (states <= 8), INSTRUCTION_SETS):
        results = run(tmp_path, study, "--engine", engine, "--isa", isa)
        truth = truth or truth_of(tmp_path, study, results.t.values, (0, 18))
        assert results.attrs["engine"] == engine and results["floor"].max() < 1e-5
        assert_accurate(results, truth, 1e-9, (0, 18))
        assert_floor_covers(results, truth, (0, 18))
        assert_floor_is_below(results, truth, 1e-4)


@pytest.mark.parametrize("size", [1, 3, 8, 11])
def test_quadratic_engine_matches_a_naive_replay(tmp_path, size):
    random = np.random.default_rng(size)
    matrix = random.dirichlet(np.ones(4), 4)
    a, b = np.eye(size) + 0.3 * random.normal(size=(4, size, size)), random.normal(size=(4, size))
    np.savetxt(tmp_path / "a.txt", a.reshape(-1, size))
    study = {"runs": 3, "steps": 300, "keep_runs": True, "chain": {"type": "matrix", "matrix": matrix},
             "quadratic": {"A": "a.txt", "B": b}, "learner": {"theta": 0.8, "average": "all"}}
    truth = None
    for isa in INSTRUCTION_SETS:
        results = run(tmp_path, study, "--isa", isa)
        truth = truth or truth_of(tmp_path, {**study, "quadratic": {"A": a, "B": b}}, results.t.values, [2])
        assert_accurate(results, truth, 1e-9, [2])
        assert_floor_covers(results, truth, [2])
        assert_floor_is_below(results, truth, 1e-4)
        assert results.kappa[0] == pytest.approx(np.linalg.eigvalsh((a + a.transpose(0, 2, 1)) / 2).min())


def test_late_step_sizes_and_the_diffusion_kernel(tmp_path):
    files = {"g.csv": "source,target,weight\n0,1,2\n1,2,1\n2,0,1\n2,3,5\n"}
    (tmp_path / "g.csv").write_text(files["g.csv"])
    study = {"runs": 1, "steps": 20000, "keep_runs": True, "chain": {"type": "graph", "file": "g.csv"},
             "data": {"y": [1, 0, -1, 2]}, "kernel": {"type": "diffusion", "time": 3},
             "learner": {"lambda": 0.01, "theta": 0.6}}
    results = run(tmp_path, study)
    truth = truth_of(tmp_path, study, results.t.values, files=files)
    assert_accurate(results, truth, 1e-9)
    assert_floor_covers(results, truth)
    assert_floor_is_below(results, truth, 1e-4)


@pytest.mark.parametrize("states", [3, 12])
def test_samples_follow_the_law(tmp_path, states):
    """Each test has a false-alarm rate of 1e-9, and rejects a law that is off by a little."""
    matrix = np.random.default_rng(1).dirichlet(np.full(states, 5), states)
    write(tmp_path, {**TWO_STATES, "steps": 200001, "chain": {"type": "matrix", "matrix": matrix},
                     "data": {"y": "0", "noise": {"type": "normal", "size": 2}}})
    path, _, noise = trace(tmp_path, 77)
    counts = np.zeros((states, states))
    np.add.at(counts, (path[:-1], path[1:]), 1)

    def p_value(law):
        expected = counts.sum(1, keepdims=True) * law
        return scipy.stats.chi2.sf(((counts - expected) ** 2 / expected).sum(), states * (states - 1))
    assert p_value(matrix) > 1e-9 > p_value(0.98 * matrix + 0.02 * np.eye(states))
    assert scipy.stats.kstest(noise / 2, "norm").pvalue > 1e-9 > scipy.stats.kstest(noise / 2.1, "norm").pvalue


def test_neighbouring_seeds_share_no_run(tmp_path):
    study = {**TWO_STATES, "keep_runs": True, "steps": 200}
    seven, eight = (run(tmp_path, {**study, "seed": seed}).run_errors.values[0, :, 1, -1] for seed in (7, 8))
    assert len(set(seven) | set(eight)) == 2000


def test_an_error_below_the_range_of_doubles_is_still_judged(tmp_path):
    claims = [{"name": name, "error": "initial", "holds": "surely", "bound": f"r1 * exp(-{rate} * (t^0.4 - 1))"}
              for name, rate in (("loose", 1.2), ("tight", 1.6))]
    results = run(tmp_path, {**TWO_STATES, "runs": 16, "steps": 10 ** 7, "times": [], "exact": False, "claims": claims,
                             "learner": {"lambda": 1, "theta": 0.6}}).isel(case=0, delta=0, t=-1)
    assert results.largest.sel(error="initial") == 0
    names = ["loose", "tight", "proved.initial", "published.initial"]
    assert list(results.verdict.sel(claim=names)) == [HOLDS, REFUTED, HOLDS, REFUTED]
    assert list(results.exceedances.sel(claim=names)) == [0, 16, 0, 16]


def test_a_run_that_diverges_is_infinite(tmp_path):
    claims = [{"name": "huge", "error": "total", "bound": "1e300"}]
    results = run(tmp_path, {**TWO_STATES, "learner": {"lambda": 0.1, "step": 50}, "claims": claims}).isel(case=0)
    assert results.diverged[-1] == 1000 and np.isposinf(results.quantiles[..., -1]).all()
    assert not np.isnan(results.quantiles).any() and (results.verdict.sel(claim="huge") == REFUTED).all()


@pytest.mark.parametrize("data, kernel", [({"x": [0, 1e-7], "y": [1, -1]}, "gaussian"),
                                          ({"x": np.linspace(0.1, 1, 8), "y": "sin(3 * x)"}, "linear")])
def test_rounding_refutes_nothing(tmp_path, data, kernel):
    results = run(tmp_path, {**TWO_STATES, "runs": 64, "steps": 10 ** 5, "chain": {"type": "sticky"}, "data": data,
                             "kernel": {"type": kernel}, "learner": {"lambda": 1, "theta": 0.6}})
    assert (results.exceedances.sel(claim="proved.initial") == 0).all()
