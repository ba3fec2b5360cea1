"""Labels that live where no node of a quadrature lies, against closed forms."""

import math

import numpy as np
import pytest
from scipy.stats import norm

from support import HOLDS, REFUTED, call, run, write
from soak.quadrature import Plane
from soak.reference import Samples, true_errors
from soak.scenario import Scenario

pytestmark = pytest.mark.thorough

LAMBDA = 0.1


def study_of(label, dimension, kernel="linear", **more):
    return {"runs": 100, "steps": 2, "delta": [0.1], "data": {"y": label}, "kernel": {"type": kernel},
            "chain": {"type": "ar1", "correlation": 0.5, "dimension": dimension},
            "learner": {"lambda": LAMBDA, "step": "0.001"}, **more}


def around(error, truth):
    """A false claim and a true one about the error at t = 1."""
    return [{"name": f"{error}_{name}", "error": error, "bound": repr(float(truth * factor)), "holds": "surely"}
            for name, factor in (("false", 0.9), ("true", 1.1))]


def assert_no_wrong_verdict(folder, study, **truths):
    claims = [claim for error, truth in truths.items() for claim in around(error, truth)]
    results = run(folder, {**study, "times": [1], "claims": claims})
    for error in truths:
        assert (results.verdict.sel(claim=f"{error}_false") != HOLDS).all()
        assert (results.verdict.sel(claim=f"{error}_true") != REFUTED).all()
    return results


def ramp_square(level):
    """The mean of max(0, x - level)^2."""
    return (1 + level ** 2) * norm.sf(level) - level * norm.pdf(level)


@pytest.mark.parametrize("label, dimension, level", [
    ("max(0, x1 - 4.5)", 3, 4.5), ("max(0, x1 - 4.5)", 4, 4.5), ("max(0, x7 - 5)", 10, 5), ("min(0, x4 + 6)", 4, 6),
    ("max(0, x1 - 15)", 4, 15), ("max(0, (x1 + x2) / sqrt(2) - 5)", 4, 5),
    ("max(0, x1 - 4.5) * abs(x2) / abs(x2)", 4, 4.5)])
def test_a_ramp_in_the_tail(tmp_path, label, dimension, level):
    r1 = norm.sf(level) / (1 + LAMBDA)
    results = assert_no_wrong_verdict(tmp_path, study_of(label, dimension), initial=r1,
                                      prediction=math.sqrt(ramp_square(level)))
    assert abs(results.r1 - r1) <= results.target_error


def test_a_ramp_in_the_tail_of_a_label_that_the_rule_integrates_exactly(tmp_path):
    results = run(tmp_path, study_of("x1 + max(0, x1 - 4.5)", 4))
    assert abs(results.r1 - (1 + norm.sf(4.5)) / (1 + LAMBDA)) <= results.target_error < 1e-3


def test_a_ramp_in_the_tail_under_a_gaussian_kernel(tmp_path):
    """The target's norm is at least |E[y K_z]| / (C_K^2 + lambda) at any z, here (4.7, 0, 0, 0)."""
    x = np.linspace(4.5, 12, 10001)
    least = ((x - 4.5) * np.exp(-(x - 4.7) ** 2 / 2) * norm.pdf(x)).sum() * (x[1] - x[0]) / 2 ** 1.5 / (1 + LAMBDA)
    results = assert_no_wrong_verdict(tmp_path, study_of("max(0, x1 - 4.5)", 4, "gaussian"),
                                      prediction=math.sqrt(ramp_square(4.5)))
    assert results.r1 + results.target_error >= least


@pytest.mark.parametrize("label, dimension, slope, shift", [
    ("exp(25 * x - 400)", 1, 25, 400), ("exp(25 * x1 - 400)", 4, 25, 400), ("exp(-100 * x2 - 10000)", 2, 100, 10000),
    ("1 / exp(400 - 20 * x)", 1, 20, 400), ("1 + exp(10 * x - 200)^3", 1, 30, 600),
    ("e^(50 * x - 2500)", 1, 50, 2500), ("x / abs(x) * exp(25 * x - 400)", 1, 25, 400),
    ("exp(10 * x1 - 60)", 5, 10, 60)])
def test_a_label_whose_square_has_its_mass_far_out(tmp_path, label, dimension, slope, shift):
    assert_no_wrong_verdict(tmp_path, study_of(label, dimension), prediction=math.exp(slope ** 2 - shift))


@pytest.mark.parametrize("label", ["exp(x^2 / 3 - 1000)", "exp(max(0, x - 1e6)^3) - 1"])
def test_no_bound_holds_for_a_label_with_no_mean_square(tmp_path, label):
    claim = {"name": "huge", "error": "prediction", "bound": "1e200", "holds": "surely"}
    assert (run(tmp_path, study_of(label, 1, claims=[claim])).verdict.sel(claim="huge") != HOLDS).all()


@pytest.mark.parametrize("label, dimension, moment", [
    ("x1 - 2 * x3", 4, math.sqrt(5)), ("abs(x1)", 4, 0), ("exp(x)", 1, math.exp(0.5)), ("exp(-x * x)", 1, 0),
    ("x / abs(x)", 1, math.sqrt(2 / math.pi)), ("log(1 + exp(x))", 1, 0.5), ("exp(x^2 / 5)", 1, 0)])
def test_ordinary_labels_keep_narrow_floors(tmp_path, label, dimension, moment):
    """`moment` is |E[y x]|."""
    results = run(tmp_path, study_of(label, dimension))
    assert abs(results.r1 - moment / (1 + LAMBDA)) <= results.target_error < 1e-9
    assert results["floor"].sel(error="prediction").max() < 1e-5


@pytest.mark.parametrize("chain, square", [
    ({"type": "sticky", "dimension": 1}, "((x - 0.3) / 1e-7)^2"),
    ({"type": "sticky", "dimension": 2}, "((x1 - 0.3)^2 + (x2 - 0.9)^2) / 1e-18"),
    ({"type": "ar1", "correlation": 0.5}, "((x + 7.3) / 1e-7)^2")])
def test_a_narrow_peak_above_a_stated_m_is_refused(tmp_path, chain, square):
    def study(m):
        data = {"y": f"1 + 100 * exp(-{square})", "m": m}
        return write(tmp_path, study_of("", 1, "gaussian", chain=chain, data=data))
    for m in (3, 100.9):
        assert f"data.m is {m}, but |y| reaches" in call("check", study(m), status=2).stderr
    call("check", study(101))


@pytest.mark.parametrize("dimension, levels, effort", [(2, [], 1), (5, [], 1), (5, [4.0], 3), (5, [-4.0, 4.0], 1)])
def test_the_reference_of_the_soak_is_honest_in_many_dimensions(dimension, levels, effort):
    """For y = 1 the target has a series in the Gaussian kernel's eigenfunctions, which are products over the axes."""
    x, mass = np.polynomial.hermite_e.hermegauss(60)
    root = np.sqrt(mass / mass.sum())
    values, vectors = np.linalg.eigh(root[:, None] * np.exp(-(x[:, None] - x) ** 2 / (2 * 1.6 ** 2)) * root)
    values, shares = (math.prod(np.ix_(*[each[-10:]] * dimension)) for each in (values, (root @ vectors) ** 2))
    r1 = math.sqrt((values * shares / (values + LAMBDA) ** 2).sum())
    scenario = Scenario({**study_of("1 + 0 * x1", dimension), "kernel": {"type": "gaussian", "length": 1.6}})
    scenario.edges = [Plane(0, level) for level in levels]
    truth = true_errors(scenario, [Samples([0], np.zeros((1, dimension)), np.ones(1))], [1], effort)
    assert truth.low[0, 0, 0] <= r1 * (1 + 1e-6) and r1 * (1 - 1e-6) <= truth.high[0, 0, 0]
    assert dimension > 2 or truth.high[0, 0, 0] < 1.001 * r1


def test_the_rounding_of_many_equal_nodes_is_in_the_target_error(tmp_path):
    """A constant label has only the constant feature, whose eigenvalue is the offset."""
    results = run(tmp_path, {
        "runs": 1, "steps": 2, "chain": {"type": "ar1", "correlation": 0.978, "dimension": 5},
        "data": {"y": "1 + 0 * x2"}, "kernel": {"type": "polynomial", "degree": 1, "offset": 0.575},
        "learner": {"lambda": 41.8, "step": 0.016}})
    assert abs(results.r1[0] - 0.575 ** 0.5 / (0.575 + 41.8)) <= results.target_error[0] < 1e-9 * results.r1[0]
