"""Continuous chains: their laws, and each engine against a naive replay."""

import json

import numpy as np
import pytest
import scipy.stats

from support import DATA, FINDINGS, TWO_STATES, call, run, trace, write
from truth import assert_accurate, assert_floor_covers, assert_floor_is_below, truth_of

PROBLEMS = [
    ({"type": "circle", "step": 0.1}, {"type": "gaussian", "length": 0.2}, {"theta": 0.7, "average": "tail"}),
    ({"type": "sticky", "dimension": 2, "stay": 0.5}, {"type": "gaussian", "length": 0.6}, {"theta": 0.6}),
    ({"type": "ar1", "correlation": 0.8, "copula": True, "dimension": 2}, {"type": "polynomial", "degree": 3},
     {"theta": 0.7, "average": "all"}),
    ({"type": "ar1", "correlation": -0.5, "start": 1}, {"type": "gaussian"}, {"theta": 0.8}),
    ({"type": "ar1", "correlation": 0.5, "dimension": 2, "thin": 2}, {"type": "linear"}, {"step": "0.02"}),
    ({"type": "sticky", "dimension": 1}, {"type": "spline", "order": 2, "scale": 700}, {"theta": 0.6}),
    ({"type": "circle", "step": 0.2, "lazy": 0.3}, {"type": "spline", "scale": 12}, {"theta": 0.6, "average": "all"}),
    ({"type": "sticky", "dimension": 1}, {"type": "laplace"}, {"theta": 0.7})]


@pytest.mark.parametrize("chain, kernel, learner", PROBLEMS)
def test_the_engines_match_a_naive_replay(tmp_path, chain, kernel, learner):
    study = {"runs": 2, "steps": 300, "times": 10, "keep_runs": True, "chain": chain, "kernel": kernel,
             "data": {"y": "sin(2 * x1)", "noise": {"type": "uniform", "size": 0.3}},
             "learner": {"lambda": 0.05, **learner}}
    rough = kernel["type"] in ("spline", "laplace")
    truth = None
    for engine in ["expansion"] + ["basis"] * (kernel["type"] != "laplace") + ["tree"] * rough:
        results = run(tmp_path, study, "--engine", engine)
        truth = truth or truth_of(tmp_path, study, results.t.values, [1], effort=2)
        assert_accurate(results, truth, 0.02 if rough else 1e-6, [1])
        assert_floor_covers(results, truth, [1])
        assert_floor_is_below(results, truth, 0.3 if rough else 1e-3)
        assert results["floor"].sel(error="total").max() < (0.3 if rough else 1e-4)


def test_a_fine_finite_chain_agrees_with_its_limit(tmp_path):
    study = {**TWO_STATES, "runs": 20000, "steps": 200, "times": [20], "kernel": {"type": "gaussian", "length": 0.3}}
    x = (np.arange(200) + 0.5) / 200
    limit = run(tmp_path, {**study, "chain": {"type": "sticky", "stay": 0.7, "dimension": 1}, "data": {"y": "x^2"}})
    fine = run(tmp_path, {**study, "chain": {"type": "sticky", "stay": 0.7}, "data": {"x": x, "y": "x^2"},
                          "runs": 1, "exact": True})
    assert (abs(limit.mean_square - fine.exact_mean_square) < 6 * limit.mean_square_se).all()
    assert limit.r1[0] == pytest.approx(float(fine.r1), rel=1e-4) and limit.t_mix == fine.t_mix == 4


def describe(folder, chain):
    return json.loads(call("chain", write(folder, {"chain": chain}), "--format", "json").stdout)


@pytest.mark.parametrize("lazy, thin", [(0, 1), (0.4, 3)])
def test_the_circle_has_its_exact_distance(tmp_path, lazy, thin):
    found = describe(tmp_path, {"type": "circle", "step": 0.05, "lazy": lazy, "thin": thin})
    x = (np.arange(20000) + 0.5) / 20000
    for k in (1, 4, 20):
        chance = scipy.stats.binom.pmf(np.arange(k * thin + 1), k * thin, 1 - lazy)
        density = sum(chance[m] * scipy.stats.norm.pdf(x + turn, scale=0.05 * m ** 0.5)
                      for m in range(1, k * thin + 1) for turn in range(-4, 4))
        assert found["d"][k - 1] == pytest.approx((chance[0] + abs(density - 1).mean()) / 2, abs=1e-7)
    assert found["t_mix"] == found["k"][np.argmax(np.array(found["d"]) <= 0.25)]


@pytest.mark.parametrize("start", [[2], [1, -2]])
def test_ar1_mixes_only_from_a_point(tmp_path, start):
    chain = {"type": "ar1", "correlation": 0.8, "dimension": len(start)}
    assert describe(tmp_path, chain)["t_mix"] is None
    found = describe(tmp_path, {**chain, "start": start})
    grid = np.linspace(-9, 9, 1801)
    for k in (1, 3, 12):
        here = there = np.ones(1)
        for z in start:
            here = np.outer(here, scipy.stats.norm.pdf(grid, 0.8 ** k * z, (1 - 0.64 ** k) ** 0.5) * 0.01)
            there = np.outer(there, scipy.stats.norm.pdf(grid) * 0.01)
        assert found["d"][k - 1] == pytest.approx(abs(here - there).sum() / 2, abs=1e-5)
    assert np.all(found["d"] <= found["ergodic_n"] * 0.8 ** np.array(found["k"]) * 1.0001)
    assert found["t_mix"] == np.ceil(np.log(4 * found["ergodic_n"]) / -np.log(0.8)) and "N(z)" in found["note"]


def test_thinned_lazy_ar1_has_the_right_correlation(tmp_path):
    write(tmp_path, {**TWO_STATES, "steps": 100001, "data": {"y": "x"},
                     "chain": {"type": "ar1", "correlation": 0.6, "lazy": 0.5, "thin": 3}})
    x = trace(tmp_path, 0)[1][:, 0]
    assert np.corrcoef(x[1:], x[:-1])[0, 1] == pytest.approx(0.8 ** 3, abs=0.02)  # over six deviations
    assert x.var() == pytest.approx(1, abs=0.04)


def test_a_linear_kernel_in_many_dimensions(tmp_path):
    results = run(tmp_path, {"runs": 16, "steps": 2000, "chain": {"type": "ar1", "correlation": 0.5, "dimension": 100},
                             "data": {"y": "3 * x1 - 4 * x100"}, "kernel": {"type": "linear"},
                             "learner": {"lambda": 0, "step": 0.002}}).isel(case=0)
    assert results.r1 == pytest.approx(5, rel=1e-10) and results.largest.sel(error="total")[-1] < 0.5
    assert (results.verdict == 0).all() and "step size" in str(results.claim_note[0].values)


def test_m_is_a_true_bound(tmp_path):
    study = {**TWO_STATES, "runs": 1, "steps": 2, "chain": {"type": "sticky", "dimension": 1}}
    spike = run(tmp_path, {**study, "data": {"y": "x * (1 - x) + 5 * exp(-1e12 * (x - 0.3)^2)"}})
    assert 5.21 <= spike.m[0] < 5.211


@pytest.mark.thorough
def test_slow_the_rate_of_dieuleveut_and_bach(tmp_path):
    results = run(tmp_path, DATA / "averaged_spline.yaml").sel(error="averaged_prediction")
    last = results.mean_square.values.diagonal()
    allowed = 0.01 * last + 4 * results.mean_square_se.values.diagonal()  # the reference's own 1%, and ours
    assert np.all(abs(last - [1.85e-4, 0, 0, 3.58e-5])[[0, 3]] < allowed[[0, 3]])
    assert np.polyfit(np.log(results.t), np.log(last), 1)[0] == pytest.approx(-0.75, abs=0.05)
    assert np.isnan(results.mean_square[0, 1:]).all() and (results.exceedances[0, ..., 1:] == -1).all()
    first, final = (f"{square:.2e}".replace("e-0", "e-") for square in last[[0, -1]])
    slope = np.polyfit(np.log(results.t), np.log(last), 1)[0]
    assert f"{first} after 1e3 steps and {final} after 1e4. The fitted slope is {slope:.2f}," in FINDINGS
