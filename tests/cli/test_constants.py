"""The constants and the functions of claims' formulas, against NumPy."""

import numpy as np
import pytest
from scipy import integrate

from linear_reference import Linear
from support import TWO_STATES, call, records, run, write

rng = np.random.default_rng(18)
CHAIN = {"type": "matrix", "matrix": rng.dirichlet(np.ones(5), 5)}
SIGN, FLIP = {"type": "sign", "size": 0.3}, {"type": "flip", "size": 0.2}
DATA = {"x": rng.normal(size=(5, 3)), "y": rng.normal(size=5)}
COMMON = "mu mu_max s2 dimension b_mean b_max b_range lyapunov_min lyapunov_max right_gap"
PROBLEMS = {
    "gaussian": {"data": {**DATA, "noise": SIGN}, "kernel": {"type": "gaussian", "length": 2}, "lambda": 0.05},
    "linear": {"data": {**DATA, "noise": FLIP}, "kernel": {"type": "linear"}, "lambda": 0},
    "one feature": {"data": {"x": [1, -2, 0.5, 1, 3], "y": DATA["y"], "noise": SIGN}, "kernel": {"type": "linear"},
                    "lambda": 0.1},
    "quadratic": {"quadratic": {"A": np.eye(3) + 0.7 * rng.normal(size=(5, 3, 3)), "B": rng.normal(size=(5, 3))}},
    "td": {"td": {"features": rng.normal(size=(5, 3)), "reward": rng.normal(size=5), "discount": 0.9, "noise": SIGN}},
    "td by move": {"td": {"features": rng.normal(size=(5, 2)), "reward": rng.normal(size=(5, 5)), "discount": 0.3,
                          "noise": FLIP}}}


def study_of(name, **learner):
    problem = dict(PROBLEMS[name])
    learner = {"step": 0.01, **learner, **({"lambda": problem.pop("lambda")} if "lambda" in problem else {})}
    return {"runs": 16, "steps": 20, "chain": CHAIN, **problem, "learner": learner}


def bounds(folder, study, *formulas, **keys):
    claims = [{"name": f"c{i}", "error": "total", "bound": formula, **keys} for i, formula in enumerate(formulas)]
    return run(folder, {**study, "claims": claims}).bound.isel(case=0, delta=0).values[-len(formulas):]


@pytest.mark.parametrize("name", PROBLEMS)
def test_constants_match_numpy(tmp_path, name):
    study = study_of(name)
    found, truth = run(tmp_path, study).isel(case=0), Linear(study)
    own = "discount omega phi_max r_max" if "td" in study else "residual_max" if "data" in study else ""
    for constant in f"{COMMON} {own}".split():
        np.testing.assert_allclose(found[constant], getattr(truth, constant), rtol=1e-10, err_msg=constant)
    assert np.isnan(found.omega) == ("td" not in study) and found.sample_states == 1 + ("td" in study)
    assert found.first_step == 0.01 and np.isnan(found.radius)
    k = np.arange(1, 40)
    assert 1 - truth.pi.min() <= found.d_height + 1e-15
    assert all([truth.distance(int(each)) for each in k] <= found.d_height.item() * np.exp(-found.d_rate.item() * k))


@pytest.mark.parametrize("noise, variance", [({"type": "normal", "size": 2}, 4), ({"type": "uniform", "size": 3}, 3),
                                             ({"type": "student", "size": 1, "degrees": 4}, 2)])
def test_s2_has_the_variance_of_the_noise(tmp_path, noise, variance):
    study = {**study_of("gaussian"), "data": DATA}
    found = run(tmp_path, {**study, "data": {**DATA, "noise": noise}})
    assert found.s2.item() == pytest.approx(Linear(study).s2 + variance, rel=1e-10)


@pytest.mark.parametrize("kernel", [{"type": "polynomial", "degree": 2}, {"type": "gaussian", "length": 0.4}])
def test_constants_on_a_continuous_chain(tmp_path, kernel):
    """The reference is the finite problem on Gauss-Legendre nodes."""
    nodes, weights = np.polynomial.legendre.leggauss(24)
    x, learner = (nodes + 1) / 2, {"lambda": 0.05, "step": "0.1 * mu / mu_max"}
    truth = Linear({"chain": {"matrix": np.tile(weights / 2, (24, 1))}, "kernel": kernel, "learner": learner,
                    "data": {"x": x, "y": np.sin(3 * x), "noise": SIGN}})
    found = run(tmp_path, {"runs": 16, "steps": 20, "chain": {"type": "sticky", "dimension": 1, "stay": 0.5},
                           "kernel": kernel, "learner": learner, "data": {"y": "sin(3 * x)", "noise": SIGN}})
    for constant in ("mu", "mu_max", "s2"):
        assert found[constant].item() == pytest.approx(getattr(truth, constant), rel=1e-8), constant
    assert found.dimension == (3 if kernel["type"] == "polynomial" else np.inf)
    assert found.first_step.item() == pytest.approx(0.1 * truth.mu / truth.mu_max, rel=1e-8)


@pytest.mark.parametrize("name", ["gaussian", "td"])
def test_a_step_may_use_the_constants_of_the_target(tmp_path, name):
    study = study_of(name, step="if(t < 5, 0.01 * mu / mu_max, 0.01 * radius / sqrt(s2 * t))",
                     project="2 * b_mean / mu")
    truth, t = Linear(study), np.arange(1, 21)
    steps = np.where(t < 5, 0.01 * truth.mu / truth.mu_max, 0.02 * truth.b_mean / truth.mu / np.sqrt(truth.s2 * t))
    np.testing.assert_allclose(bounds(tmp_path, {**study, "times": t}, "step")[0], steps, rtol=1e-10)


def test_a_step_with_a_constant_that_the_case_lacks_is_refused(tmp_path):
    assert "uses omega" in call("check", write(tmp_path, study_of("linear", step="omega")), status=2).stderr


@pytest.mark.parametrize("chain", [CHAIN["matrix"], [[0.999, 0.001], [0.003, 0.997]],
                                   [[0.01, 0.99, 0], [0, 0.01, 0.99], [0.99, 0, 0.01]]])
def test_t_mix_at(tmp_path, chain):
    study = {"runs": 16, "steps": 6, "times": [1, 2, 3, 4, 5], "chain": {"type": "matrix", "matrix": chain},
             "quadratic": {"A": [1] * len(chain), "B": list(range(len(chain)))}, "learner": {"step": 0.1}}
    truth = Linear(study)
    found = bounds(tmp_path, study, "t_mix_at(0.3^(t^2))", "t_mix_at(1 / 4) / t_mix", "t_mix_at(2)")
    assert list(found[0]) == [truth.t_mix_at(0.3 ** (t * t)) for t in range(1, 7)] and (found[1:] == 1).all()
    again = records(call("summary", tmp_path / "out.h5", "--format", "csv", "--claim",
                         "total <= 1e-9 * step * t_mix_at(1e-15)").stdout)
    assert float(again[0]["refuted_bound"]) == pytest.approx(1e-10 * truth.t_mix_at(1e-15), rel=1e-12, abs=0)


def test_t_mix_at_on_a_continuous_chain_and_a_cycle(tmp_path):
    sticky = {**TWO_STATES, "runs": 16, "chain": {"type": "sticky", "dimension": 1, "stay": 0.99}, "data": {"y": "x"}}
    assert bounds(tmp_path, sticky, "t_mix_at(1e-20)")[0, 0] == np.ceil(np.log(1e-20) / np.log(0.99))
    circle = {**sticky, "chain": {"type": "circle", "step": 0.1}}  # d(k) tends to 2 / pi times the first harmonic
    assert bounds(tmp_path, circle, "t_mix_at(1e-20)")[0, 0] == np.ceil(np.log(2e20 / np.pi) / (0.02 * np.pi ** 2))
    cycle = {"runs": 16, "steps": 2, "quadratic": {"A": [1] * 9, "B": [0] * 9}, "learner": {"step": 0.1}}
    matrix = (np.roll(np.eye(9), 1, 0) + np.roll(np.eye(9), -1, 0)) / 4 + np.eye(9) / 2
    found = bounds(tmp_path, {**cycle, "chain": {"type": "cycle", "states": 9, "lazy": 0.5}}, "t_mix_at(1e-25)")
    assert found[0, 0] == Linear({**cycle, "chain": {"matrix": matrix}}).t_mix_at(1e-25)


def test_comparisons_and_if(tmp_path):
    values = {"1 < 2": 1, "2 < 2": 0, "2 <= 2": 1, "3 > 2": 1, "2 >= 3": 0, "0.1 + 0.2 == 0.3": 1, "0.1 + 0.2 > 0.3": 0,
              "1 + 1e-9 == 1": 0, "1e12 - 1 >= 1e12": 0, "1 < 2 < 3": 1, "1 < 3 < 2": 0, "3 > 2 > 1 > 0": 1,
              "1 + 1 < 3 * 1": 1, "exp(-2000) > exp(-2001)": 1, "exp(-2000) > 0": 1, "if(1 < 2, 5, log(-1))": 5,
              "if(0, 1, if(2, 3, 4))": 3}
    found = bounds(tmp_path, {**TWO_STATES, "runs": 16, "steps": 2}, *values)
    assert dict(zip(values, found[:, 0])) == values


def test_a_label_with_if_has_the_right_target(tmp_path):
    """With one feature x on (0, 1), the target is E[x y] / (1 / 3 + lambda)."""
    study = {"runs": 16, "steps": 5, "chain": {"type": "sticky", "dimension": 1, "stay": 0},
             "kernel": {"type": "linear"},
             "data": {"y": "if(0.3 < x <= 0.31, 50, sin(x))"}, "learner": {"lambda": 0.1, "theta": 0.75}}
    found = run(tmp_path, study)
    moment = sum(integrate.quad(lambda x: x * np.sin(x), *ends)[0] for ends in [(0, 0.3), (0.31, 1)])
    miss = abs(found.target_norm.item() - (moment + 25 * (0.31 ** 2 - 0.3 ** 2)) / (1 / 3 + 0.1))
    assert miss <= found.target_error.item() < 1e-6
