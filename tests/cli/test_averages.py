"""Claims on average, against means that are known in closed form."""

from fractions import Fraction

import h5py
import numpy as np
import pytest
from scipy import special

from support import HOLDS, HOLDS_ESTIMATED, REFUTED, UNDECIDED, call, records, run

ANGLES = np.pi * np.arange(5) / 5
ROWS = np.stack([np.cos(ANGLES), np.sin(ANGLES)], 1)
KACZMARZ = "(1 - mu)^(t - 1) * r1^2"


def kaczmarz(rows, **keys):
    """Unit rows for which E[A] is a multiple of the identity, and consistent labels."""
    return {"runs": 1000, "steps": 40, "chain": {"type": "sticky", "stay": 0}, "kernel": {"type": "linear"},
            "data": {"x": rows, "y": rows @ np.arange(1, 1 + rows.shape[1])}, "learner": {"lambda": 0, "step": 1},
            **keys}


def mean_of(noise, **keys):
    """w_t is the mean of t - 1 draws of the noise."""
    return {"runs": 10000, "steps": 11, "times": 1, "exact": False, "errors": ["total"],
            "chain": {"type": "matrix", "matrix": [[1]]}, "data": {"x": [1], "y": [0], "noise": noise},
            "kernel": {"type": "linear"}, "learner": {"lambda": 0, "step": "1 / t"}, **keys}


def judge(folder, study, bound, factors, power=2, error="total"):
    claims = [{"name": f"times {factor}", "error": error, "power": power, "holds": "on_average",
               "bound": f"{factor} * ({bound})"} for factor in factors]
    return run(folder, {**study, "claims": claims}).isel(case=0, delta=0, claim=slice(-len(factors), None))


@pytest.mark.parametrize("rows, steps", [(ROWS, 40), (np.eye(2), 40), (np.eye(12), 300)])
@pytest.mark.parametrize("error", ["total", "initial"])
def test_kaczmarz_attains_its_bound(tmp_path, rows, steps, error):
    found = judge(tmp_path, kaczmarz(rows, steps=steps), KACZMARZ, [1, 0.99, "if(t < steps, 1, 0.99)"], error=error)
    assert list(found.verdict) == [HOLDS, REFUTED, REFUTED] and found.decided_exactly.all()
    assert list(found.refuted_t[1:]) == [1, steps] and (found.exceedances == -1).all()
    np.testing.assert_allclose(found.slack, [1, 0.99 ** 0.5, 0.99 ** 0.5], rtol=1e-9)
    np.testing.assert_allclose(found.factor_low, 1 / found.slack, rtol=1e-6)


def test_runs_that_are_all_gone_do_not_make_a_false_claim_hold(tmp_path):
    """A run is at the target once it has met both rows, which all have by then. The mean square is 2^-39 r1^2."""
    found = judge(tmp_path, kaczmarz(np.eye(2), exact=False, times=1), KACZMARZ, [1e-3, 1e12])
    assert list(found.verdict) == [UNDECIDED, HOLDS_ESTIMATED]


def test_the_padded_recursion_covers_the_rounding(tmp_path):
    """The error starts along a direction that shrinks fourfold at each step. Rounding feeds one that hardly shrinks."""
    fast, slow = np.array([np.cos(0.5), np.sin(0.5)]), np.array([-np.sin(0.5), np.cos(0.5)])
    a = 0.75 * np.outer(fast, fast) + 1e-3 * np.outer(slow, slow)
    study = {"runs": 16, "steps": 25, "times": list(range(1, 25)), "chain": {"type": "two_state", "flip": 0.3},
             "quadratic": {"A": [a, a], "B": [[0, 0], [0, 0]]}, "learner": {"step": 1, "start": fast}}
    found = judge(tmp_path, study, "16^(1 - t) * r1^2", [1.01, "if(t < 20, 2, 0.5)", "if(t < 5, 2, 0.99)"])
    with h5py.File(tmp_path / "out.h5") as file:
        padded = file["state/padded_mean_square"][0, list(found.error.values).index("total")]
    exact, errors = found.exact_mean_square.sel(error="total").values, [np.vectorize(Fraction)(fast)]
    while len(errors) < 25:
        errors.append(errors[-1] - np.vectorize(Fraction)(a) @ errors[-1])
    truth = np.array([float(error @ error) for error in errors])
    assert abs(exact - truth)[-1] >= truth[-1] and all(abs(exact - truth) <= abs(padded - exact))
    assert abs(padded - exact).max() < 1e-13
    assert found.verdict[0] != REFUTED and found.verdict[1] != HOLDS and found.verdict[2] == REFUTED


def scalar(chain, a, b, steps, **learner):
    return {"runs": 16, "steps": steps, "times": [steps], "exact": True, "chain": chain, "learner": learner,
            "quadratic": {"A": [[[each]] for each in a], "B": [[each] for each in b]}}


@pytest.mark.parametrize("period", [100, 300, 400])
@pytest.mark.parametrize("size", [1, 0.7, 1.3])
@pytest.mark.parametrize("start", [0, 1e-6])
def test_an_average_that_cancels_is_not_judged_by_rounding(tmp_path, period, size, start):
    """Each iterate is the last sample of a square wave, so after a whole period only the start is left in their sum."""
    wave = np.repeat([size, -size], period // 2)
    chain = {"type": "cycle", "states": period, "forward": 1}
    study = scalar(chain, np.ones(period), wave, period + 1, step=1, average="all", start=[start])
    square = (start / (period + 1)) ** 2
    found = judge(tmp_path, study, "if(t < steps, 1e30, 1)", [f"(1e-20 + 2 * {square})", 1e-9, square / 2],
                  error="averaged")
    assert found.verdict[0] != REFUTED and found.verdict[1] == HOLDS and (found.verdict[2] != HOLDS or not start)


@pytest.mark.parametrize("x", [0.3, 0.7, 1.1, 1.7])
@pytest.mark.parametrize("left", [0, 1e-9])
def test_rounding_in_transient_states_is_covered(tmp_path, x, left):
    """The first step leaves the share `left` of the error, and the second does nothing. The last state would end it."""
    study = {"runs": 16, "steps": 3, "times": [3], "exact": True, "kernel": {"type": "linear"},
             "chain": {"type": "matrix", "matrix": np.eye(4)[[1, 2, 3, 3]], "start": 0},
             "data": {"x": [x, 0, 0, x], "y": [0.9, 0, 0, 0.9]}, "learner": {"lambda": 0, "step": f"{1 - left} / eta"}}
    found = judge(tmp_path, study, "r1^2", [1e-20 + 2 * left ** 2, left ** 2 / 2, 1e-10])
    assert found.verdict[0] != REFUTED and (found.verdict[1] != HOLDS or not left) and found.verdict[2] == HOLDS


@pytest.mark.parametrize("error", ["initial", "total"])
def test_an_error_that_comes_back_from_underflow_is_not_taken_for_0(tmp_path, error):
    """It is halved 600 times and then doubled 605 times, so its square is 1024."""
    study = scalar({"type": "matrix", "matrix": [[1]]}, [1], [0], 1206, step="if(t <= 600, 0.5, 3)", start=[1])
    found = judge(tmp_path, study, "r1^2", [1, 2000], error=error)
    assert found.verdict[0] == REFUTED and found.verdict[1] != REFUTED


@pytest.mark.parametrize("power", [1, 2, 3])
def test_runs_decide_an_ordinary_problem(tmp_path, power):
    moment = 2 ** (power / 2) * special.gamma((power + 1) / 2) / np.sqrt(np.pi) / 10 ** (power / 2)
    found = judge(tmp_path, mean_of({"type": "normal", "size": 1}), moment, [0.8, 1, 1.25], power)
    assert list(found.verdict) == [REFUTED, UNDECIDED, HOLDS_ESTIMATED] and not found.decided_exactly.any()
    truth = np.array([0.8, 1, 1.25]) ** (-1 / power)
    assert all(found.factor_low <= truth) and all(truth <= found.factor_high) and all(found.factor_low > 0.9 * truth)
    np.testing.assert_allclose(found.power_mean[:, -1] ** power, moment, rtol=0.06)


def test_runs_decide_kernel_regression_on_a_chain(tmp_path):
    study = {"runs": 10000, "steps": 300, "times": 1, "chain": {"type": "cycle", "states": 8, "lazy": 0.5},
             "data": {"y": "sin(6 * x)", "noise": {"type": "uniform", "size": 0.5}},
             "kernel": {"type": "gaussian", "length": 0.3}, "learner": {"lambda": 0.1, "theta": 0.75}}
    truth = run(tmp_path, study).exact_mean_square.sel(error="total").item()
    assert list(judge(tmp_path, {**study, "exact": False}, truth, [0.8, 1.2]).verdict) == [REFUTED, HOLDS_ESTIMATED]


@pytest.mark.thorough
@pytest.mark.parametrize("noise, variance", [({"type": "normal", "size": 1}, 1),
                                             ({"type": "student", "size": 1, "degrees": 2.2}, 11)])
def test_a_claim_at_the_true_mean_is_seldom_refuted(tmp_path, noise, variance):
    """A file has one cell, so that cell has all of the level 1/2. One at a hundredth of the mean shows the power."""
    study = mean_of(noise, runs=200, confidence=0.5, errors=["total"])
    verdicts = [judge(tmp_path, {**study, "seed": seed}, variance / 10, [1]).verdict.item() for seed in range(100)]
    assert verdicts.count(REFUTED) <= len(verdicts) / 2
    assert judge(tmp_path, study, variance / 10, [0.01]).verdict == REFUTED


def test_a_mean_that_is_infinite_never_holds(tmp_path):
    found = judge(tmp_path, mean_of({"type": "student", "size": 1, "degrees": 2}), 1, [1e6])
    assert found.verdict == UNDECIDED and found.undecided_reason == 9
    assert "too rare to be seen" in " ".join(call("summary", tmp_path / "out.h5").stdout.split())


def test_a_rare_state_that_carries_the_mean(tmp_path):
    """No run meets it. It makes the mean square 100 / (t - 1), and not 1 / (t - 1)."""
    study = {"runs": 1000, "steps": 11, "times": 1, "learner": {"step": "1 / t"},
             "chain": {"type": "matrix", "matrix": [[0.5 - 1e-10, 0.5 - 1e-10, 1e-10, 1e-10]] * 4},
             "quadratic": {"A": [1] * 4, "B": [1, -1, 49.5 ** 0.5 * 1e5, -49.5 ** 0.5 * 1e5]}}
    assert list(judge(tmp_path, study, "100 / (t - 1)", [0.9, 1.1]).verdict) == [REFUTED, HOLDS]
    assert judge(tmp_path, {**study, "exact": False}, "100 / (t - 1)", [0.1]).verdict == UNDECIDED


@pytest.mark.parametrize("power", [1, 2])
def test_a_rare_flip_that_carries_the_mean(tmp_path, power):
    """w_t is the last label, which is 2 from the target with the chance 1e-6, and else 2e-6."""
    study = {**mean_of({}), "runs": 1000, "data": {"x": [1], "y": [1], "noise": {"type": "flip", "size": 1e-6}},
             "learner": {"lambda": 0, "step": 1}}
    assert judge(tmp_path, study, 4e-6, [0.75], power).verdict == UNDECIDED
    common = {**study, "data": {"x": [1], "y": [1], "noise": {"type": "flip", "size": 0.25}}}
    assert judge(tmp_path, common, 0.75, [1.5], power).verdict == HOLDS_ESTIMATED


@pytest.mark.parametrize("stay", [[[0.999, 0], [0, 0.999]], [[0, 0.999], [0.999, 0]]])
def test_rare_states_that_last(tmp_path, stay):
    """Their gradients are no larger than the others'. Each stays put, or the two take turns."""
    matrix = [[0.5 - 1e-7, 0.5 - 1e-7, 1e-7, 1e-7]] * 2 + [[5e-4, 5e-4, *row] for row in stay]
    study = {"runs": 1000, "steps": 20000, "times": 1, "chain": {"type": "matrix", "matrix": matrix},
             "quadratic": {"A": [1] * 4, "B": [0.1, -0.1, 0.1, 0.1]}, "learner": {"step": 2e-3}}
    truth = run(tmp_path, {**study, "exact": True}).exact_mean_square.sel(error="total").item()
    assert truth > 1.1 * 0.01 * 2e-3 / 2
    assert judge(tmp_path, {**study, "exact": False}, truth, [2]).undecided_reason == 9


def test_labels_with_a_long_tail(tmp_path):
    """w_2 is y K_x / 2, and E y^2 is e^18. A label of the usual kind gets its verdict."""
    study = {"runs": 1000, "steps": 2, "times": 1, "chain": {"type": "ar1", "correlation": 0},
             "kernel": {"type": "gaussian"}, "learner": {"lambda": 1, "step": 0.5}}
    assert judge(tmp_path, {**study, "data": {"y": "exp(3 * x)"}}, np.exp(18) / 4, [0.06]).verdict == UNDECIDED
    assert judge(tmp_path, {**study, "data": {"y": "x"}}, 1 / 4, [2]).verdict == HOLDS_ESTIMATED


def test_a_rare_state_in_which_runs_stall(tmp_path):
    """One run in 1e4 starts in a state where it hardly learns, and stays there. All others are soon at the target."""
    study = {"runs": 1000, "steps": 100, "times": 1, "chain": {"type": "two_state", "flip": [1e-6, 0.01]},
             "quadratic": {"A": [1, 0.01], "B": [0, 0]}, "learner": {"step": 0.1, "start": [1]}}
    stalled = 1e-6 / (1e-6 + 0.01) * 0.99 ** 98 * 0.999 ** 198
    assert judge(tmp_path, study, stalled, [0.01]).verdict == REFUTED
    assert judge(tmp_path, {**study, "exact": False}, stalled, [0.01]).verdict == UNDECIDED


def test_a_start_that_few_runs_have_left(tmp_path):
    """The start's label is the target. Two in three runs that move in the first ten steps end 1 away."""
    study = {"runs": 1000, "steps": 20, "times": 1,
             "chain": {"type": "sticky", "states": 3, "stay": 0.99999, "start": 1},
             "data": {"x": [1, 1, 1], "y": [0, 1, 2], "noise": {"type": "normal", "size": 0.001}},
             "kernel": {"type": "linear"}, "learner": {"lambda": 0, "step": 0.5}}
    assert judge(tmp_path, study, 10 * 1e-5 * 2 / 3, [0.02]).verdict == REFUTED
    assert judge(tmp_path, {**study, "exact": False}, 10 * 1e-5 * 2 / 3, [0.02]).verdict == UNDECIDED


def test_a_spike_in_a_continuous_label(tmp_path):
    """The last sample alone is in the spike with the chance 1e-6, and then moves w by 2.5."""
    study = {"runs": 1000, "steps": 100, "times": 1, "chain": {"type": "sticky", "dimension": 1, "stay": 0},
             "kernel": {"type": "linear"}, "learner": {"lambda": 0, "step": 0.5}}
    noise = {"type": "normal", "size": 0.001}
    for label, verdict in [("x + 5 * (x > 0.999999)", UNDECIDED), ("x", HOLDS_ESTIMATED)]:
        assert judge(tmp_path, {**study, "data": {"y": label, "noise": noise}}, 6.25e-6, [0.3]).verdict == verdict


def test_a_far_tail_in_five_dimensions(tmp_path):
    """The last sample alone is in the tail with the chance 1.3e-6, and then moves w by 5,000."""
    study = {"runs": 1000, "steps": 20, "times": 1, "chain": {"type": "ar1", "correlation": 0, "dimension": 5},
             "data": {"y": "10000 * (x1 > 4.7)", "noise": {"type": "normal", "size": 1}},
             "kernel": {"type": "gaussian"}, "learner": {"lambda": 1, "step": 0.5}}
    assert judge(tmp_path, study, special.ndtr(-4.7) * 5000 ** 2, [0.15]).verdict == UNDECIDED


def test_rare_states_leave_a_wide_claim_decided(tmp_path):
    """A state of mass 0.04 cannot carry more than 26 times the mean, however long it lasts."""
    study = {"runs": 1000, "steps": 2000, "times": 1, "chain": {"type": "two_state", "flip": [0.004, 0.1]},
             "quadratic": {"A": [1, 1], "B": [0, 1]}, "learner": {"step": 0.005}}
    truth = run(tmp_path, study).exact_mean_square.sel(error="total").item()
    assert judge(tmp_path, {**study, "exact": False}, truth, [100]).verdict == HOLDS_ESTIMATED


def test_rare_states_leave_what_is_certain_decided(tmp_path):
    """The end of a queue is very rare. But every step shrinks the initial error, and no run can go far."""
    queue = 0.3 * np.eye(20, k=1) + 0.7 * np.eye(20, k=-1) + np.diag([0.7, *[0] * 18, 0.3])
    study = {"runs": 1000, "steps": 100, "times": 1, "exact": False, "chain": {"type": "matrix", "matrix": queue},
             "data": {"y": "x"}, "kernel": {"type": "gaussian"}, "learner": {"lambda": 0.1, "step": 0.1}}
    assert judge(tmp_path, study, "r1^2", [2], error="initial").verdict == HOLDS_ESTIMATED
    assert judge(tmp_path, study, 1e4, [1]).verdict == HOLDS_ESTIMATED


def test_a_mean_that_is_lost_in_the_floor_gives_no_slack(tmp_path):
    found = judge(tmp_path, kaczmarz(ROWS, steps=2000), KACZMARZ, [1])
    assert found.verdict == UNDECIDED and found.slack == pytest.approx(1, rel=1e-3) and np.isnan(found.slack_last)
    first = judge(tmp_path, kaczmarz(ROWS), "if(t == 1, 0.25, 4) * r1^2", [1])
    assert (first.verdict, first.slack_t) == (REFUTED, 1) and first.slack == pytest.approx(0.5)


def test_runs_that_diverge_refute(tmp_path):
    study = mean_of({"type": "normal", "size": 1}, runs=100, steps=2000, learner={"lambda": 0, "step": 3})
    for exact in (True, False):
        assert judge(tmp_path, {**study, "exact": exact}, 1, [1e6]).verdict.item() in (REFUTED, UNDECIDED)
    assert judge(tmp_path, {**study, "steps": 200}, 1, [1e6]).verdict == REFUTED


@pytest.mark.parametrize("exact, good", [(True, "holds"), (False, "holds_estimated")])
def test_summary_tests_a_new_claim_on_average(tmp_path, exact, good):
    run(tmp_path, mean_of({"type": "sign", "size": 1}, exact=exact))
    for factor, verdict in [(0.8, "refuted"), (1.2, good)]:
        row = records(call("summary", tmp_path / "out.h5", "--format", "csv", "--holds", "on_average", "--claim",
                           f"total^2 <= {factor} * s2 / (t - 1)").stdout)[0]
        assert (row["verdict"], row["holds"], row["power"]) == (verdict, "on_average", "2")
        assert float(row["slack"]) == pytest.approx(factor ** 0.5, rel=1e-12 if exact else 0.02)


def test_a_study_stops_once_it_is_decided(tmp_path):
    study = mean_of({"type": "sign", "size": 1}, runs=1e6, stop={"decided": True}, delta=0.1)
    found = judge(tmp_path, study, 0.1, [0.8, 1.3])
    assert list(found.verdict) == [REFUTED, HOLDS_ESTIMATED] and found.runs < 20000


def test_figures_compare_a_bound_with_the_mean(tmp_path):
    found = judge(tmp_path, mean_of({"type": "sign", "size": 1}, times=[2, 5]), "1 / (t - 1)", [4])
    plotted = call("plot", tmp_path / "out.h5", "--figure", "errors", "--claim", "times 4", "--format", "csv")
    rows = records(plotted.stdout)
    drawn = [float(row["y"]) for row in rows if row["series"] == "root mean square of the runs"]
    np.testing.assert_allclose(drawn, np.sqrt(found.mean_square.sel(error="total")), rtol=1e-12)
    ladder = call("plot", tmp_path / "out.h5", "--figure", "ladder", "--claim", "times 4", "--format", "csv").stdout
    assert "times 4 (2x)" in ladder and "quantile" not in ladder
