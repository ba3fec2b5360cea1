"""Tails by splitting, against laws that are known exactly and against plain runs."""

import numpy as np
import pytest
from scipy import stats

import exact_laws
from support import HOLDS_ESTIMATED, REFUTED, TWO_STATES, UNDECIDED, call, records, run, write

SMALL = {"populations": 16, "size": 1024}
NOISE = {"type": "uniform", "size": 0.5}


def claims_at(**bounds):
    return [{"name": name, "error": "sampling", "bound": str(bound)} for name, bound in bounds.items()]


def with_tails(folder, study, *flags, **changes):
    study = {**study, "runs": 1000, "times": [study["steps"]], "tails": True, **changes}
    return run(folder, study, *flags).isel(case=0, tail_t=-1)


@pytest.mark.thorough
@pytest.mark.parametrize("make_law", [
    lambda: exact_laws.gaussian(100), lambda: exact_laws.two_state_mean(2001, 0.05),
    lambda: exact_laws.directions(300, [4, 2, 1, 0.01], [1, 1, 1, 1.3])], ids=["gaussian", "slow chain", "directions"])
def test_the_defaults_find_an_exact_law(tmp_path, make_law):
    law = make_law()
    bounds = {"at_9": law.quantile(1e-9), "at_12": law.quantile(1e-12), "thrice": law.quantile(3e-9),
              "third": law.quantile(1e-9 / 3)}
    found = with_tails(tmp_path, law.study, delta=[1e-9, 1e-12], claims=claims_at(**bounds))
    share = found.tail_share.sel(delta=1e-9)
    assert share.sel(claim="at_9") == pytest.approx(1e-9, rel=0.3, abs=0)
    assert 0.5e-12 < share.sel(claim="at_12") < 2e-12
    assert list(found.tail_p) == [float(f"1e-{decade}") for decade in range(1, 14)]
    quantiles = found.sel(error="sampling", tail_p=slice(1e-3, 1e-12))
    assert quantiles.tail_quantiles.values == pytest.approx(law.quantile(quantiles.tail_p.values), rel=0.01)
    assert (quantiles.tail_quantiles_low < quantiles.tail_quantiles_high).all()
    verdicts = found.verdict.sel(delta=1e-9, claim=["thrice", "at_9", "third"])
    assert list(verdicts) == [REFUTED, UNDECIDED, HOLDS_ESTIMATED]
    limits = found.sel(delta=1e-9, claim="at_9")
    assert 0.3e-9 < limits.tail_share_low < 1e-9 < limits.tail_share_high < 3e-9


LINEAR_RULES = [{"batch": 3}, {"momentum": 0.9}, {"replay": {"buffer": 4}},
                {"batch": 2, "momentum": 0.5, "replay": {"buffer": 6}}]


@pytest.mark.thorough
@pytest.mark.parametrize("law", [exact_laws.gaussian_td(100), *map(exact_laws.gaussian_under, LINEAR_RULES)],
                         ids=["td", "batch", "momentum", "replay", "all three"])
def test_the_other_linear_rules_find_an_exact_law(tmp_path, law):
    bounds = {"at": law.quantile(1e-9), "thrice": law.quantile(3e-9), "third": law.quantile(1e-9 / 3)}
    found = with_tails(tmp_path, law.study, delta=[1e-9], claims=claims_at(**bounds), tails={"size": 4096})
    assert found.tail_share.sel(claim="at", delta=1e-9) == pytest.approx(1e-9, rel=0.3, abs=0)
    assert list(found.verdict.sel(claim=list(bounds), delta=1e-9)) == [UNDECIDED, REFUTED, HOLDS_ESTIMATED]


@pytest.mark.thorough
def test_kernel_regression_agrees_with_1e8_plain_runs(tmp_path):
    study = {"steps": 24, "chain": {"type": "cycle", "states": 8, "lazy": 0.5}, "errors": ["sampling"],
             "data": {"y": "sin(2 * pi * x)", "noise": NOISE}, "kernel": {"type": "gaussian", "length": 0.2},
             "learner": {"lambda": 0.3, "theta": 0.75}, "delta": [1e-6]}
    level = float(with_tails(tmp_path, study, seed=2, tails=SMALL).tail_quantiles.sel(error="sampling", tail_p=1e-6))
    found = with_tails(tmp_path, study, runs=1e8, claims=claims_at(mine=level)).sel(claim="mine", delta=1e-6)
    count, expected = found.exceedances.item(), 1e8 * found.tail_share.item()
    assert count > 50 and abs(count - expected) < 3.3 * np.sqrt(expected)


@pytest.mark.thorough
def test_small_populations_are_unbiased_and_refute_no_true_claim(tmp_path):
    """They are so small that their estimates are wild, which is where a normal interval would fail."""
    law = exact_laws.gaussian(30)
    seeds, level = 100, 0.2
    study = {**law.study, "runs": 16, "times": [30], "delta": [1e-9], "confidence": 1 - level, "errors": ["sampling"],
             "learner": {"lambda": 1, "step": "0.5 / t^0.75"}, "tails": {"populations": 32, "size": 256},
             "claims": claims_at(mine=law.quantile(1e-9), near=law.quantile(1e-5))}
    found = [run(tmp_path, {**study, "seed": seed}).isel(case=0, tail_t=0, delta=0) for seed in range(seeds)]
    refuted = sum(one.verdict.sel(claim="mine") == REFUTED for one in found)
    assert refuted <= level * seeds
    shares = [one.tail_share.sel(claim="near") / 1e-5 for one in found]
    assert np.mean(shares) == pytest.approx(1, abs=4 * stats.sem(shares)) and stats.sem(shares) < 0.03


def trap(chances):
    """The last state, whose pull is huge, is reached by moves of these chances in a row. The others give no sign."""
    n = len(chances) + 2
    matrix = np.zeros((n, n))
    matrix[:, :2] = 0.5
    for state, chance in enumerate(chances, 1):
        matrix[state] *= 1 - chance
        matrix[state, state + 1] = chance
    return {"steps": 200, "chain": {"type": "matrix", "matrix": matrix, "start": 0}, "learner": {"step": "1 / t"},
            "quadratic": {"A": [[[1]]] * n, "B": [[1], [-1]] + [[0]] * (n - 3) + [[1e4]]}}


@pytest.mark.thorough
@pytest.mark.parametrize("chances", [[1e-10], [1e-5, 1e-5], [1e-3, 1e-3, 1e-4]])
def test_a_rare_move_never_makes_a_false_claim_hold(tmp_path, chances):
    """The trap is met with a chance of 1e-8, and puts the error at 50."""
    found = with_tails(tmp_path, trap(chances), delta=[1e-9, 1e-5], claims=claims_at(mine=2)).sel(claim="mine")
    assert found.verdict.sel(delta=1e-9) == UNDECIDED and found.undecided_reason.sel(delta=1e-9) == 4
    assert np.isnan(found.tail_share_high.sel(delta=1e-9))
    assert "a move too rare for tails" in call("summary", tmp_path / "out.h5").stdout
    if len(chances) == 1:
        assert found.verdict.sel(delta=1e-5) == HOLDS_ESTIMATED


@pytest.mark.parametrize("changes", [
    {"steps": 4, "data": {"y": [1, -1], "noise": {"type": "normal", "size": 1}}},
    {"chain": {"type": "ar1", "correlation": 0.5}, "data": {"y": "exp(x)"}},
    {"chain": {"type": "sticky", "dimension": 1}, "data": {"y": "x + 1000 * exp(-(1e7 * (x - 0.3))^2)"}},
    {"chain": {"type": "sticky", "dimension": 1},
     "data": {"y": "1 + 5 * exp(-(x / 1e-8)^2)", "noise": {"type": "uniform", "size": 0.1}}},
    {"chain": {"type": "ar1", "correlation": 0.5}, "data": {"y": "min(1, max(0, x - 5))", "noise": NOISE}},
    {"chain": {"type": "formula", "next": "u", "stationary": "u"}, "data": {"y": "x"}},
    {"data": {"y": [1, -1], "noise": {"type": "student", "size": 1, "degrees": 30}}},
    {"learner": {"lambda": 0.1, "theta": 0.75, "replay": {"buffer": 64}}},
    {"chain": {"type": "matrix", "matrix": [[0.999, 0.001]] * 2}, "kernel": {"type": "linear"},
     "data": {"x": [1, 30], "y": [0, 0], "noise": {"type": "normal", "size": 1}}},
    {"chain": {"type": "matrix", "matrix": [[0.495, 0.495, 0.01]] * 3}, "data": None, "kernel": None,
     "learner": {"step": 1}, "quadratic": {"A": [np.eye(2), np.eye(2), np.diag([1, -9])],
                                           "B": [[1, 2e-4], [-1, -2e-4], [0, 0]]}}],
    ids=["few steps", "unbounded", "peak", "peak on a plateau", "far ramp", "formula", "student", "long buffer",
         "long sample", "quiet burst"])
def test_a_tail_that_one_sample_may_carry_is_undecided(tmp_path, changes):
    study = {**TWO_STATES, "steps": 100, **changes}
    found = with_tails(tmp_path, study, delta=[1e-9], tails=SMALL, claims=claims_at(mine=1e3)).sel(claim="mine")
    assert (found.verdict.item(), found.undecided_reason.item()) == (UNDECIDED, 5)


def queue(states):
    """It starts full, and is seldom full again."""
    matrix = 0.15 * np.eye(states, k=1) + 0.85 * np.eye(states, k=-1)
    return {"type": "matrix", "matrix": matrix + np.diag(1 - matrix.sum(1)), "start": states - 1}


@pytest.mark.parametrize("changes", [
    {"chain": queue(11), "data": {"y": [0] * 10 + [100]}},
    {"chain": {"type": "circle", "step": 0.004, "start": 0.25}, "data": {"y": "sin(2 * pi * x)"}},
    {"chain": {"type": "matrix", "matrix": [[1 - 4.5e-11] + [9e-13] * 50] * 51}, "data": {"y": [0] + [100] * 50},
     "steps": 11},
    {"data": {"y": [1, -1], "noise": {"type": "flip", "size": 1e-8}}}],
    ids=["rare only later", "far from the start", "many rare states", "rare flip"])
def test_what_a_population_cannot_meet_leaves_a_claim_undecided(tmp_path, changes):
    study = {**TWO_STATES, "steps": 100, **changes}
    found = with_tails(tmp_path, study, delta=[1e-9], tails=SMALL, claims=claims_at(mine=1e3)).sel(claim="mine")
    assert (found.verdict.item(), found.undecided_reason.item()) == (UNDECIDED, 4)
    assert not np.isfinite(found.tail_quantiles_high.sel(error="sampling", tail_p=1e-9))


def test_a_study_that_stops_early_still_finishes_its_tails(tmp_path):
    found = with_tails(tmp_path, exact_laws.gaussian(100).study, delta=[1e-9], tails=SMALL, claims=claims_at(mine=10),
                       stop={"decided": True})
    assert found.populations == 16 and found.verdict.sel(claim="mine") == HOLDS_ESTIMATED


def test_a_few_populations_show_nothing_to_hold(tmp_path):
    law = exact_laws.gaussian(100)
    for tails in ({"populations": 4, "size": 1024}, {"populations": 16, "size": 16}):
        found = with_tails(tmp_path, law.study, delta=[1e-9], tails=tails, claims=claims_at(mine=law.quantile(2e-9)))
        assert found.verdict.sel(claim="mine") == UNDECIDED


def test_a_bounded_error_holds_above_its_bound_and_a_floor_decides_nothing(tmp_path):
    """The mean of 8 signs is 1 with a chance of 1 / 128."""
    study = exact_laws.two_state_mean(9, 0.5).study
    found = with_tails(tmp_path, study, delta=[1e-9], tails=SMALL, claims=claims_at(above=1.001, at=1, below=0.999))
    assert list(found.verdict.sel(claim=["above", "at", "below"], delta=1e-9)) == [HOLDS_ESTIMATED] * 2 + [REFUTED]
    assert found.tail_share.sel(claim="below").item() == pytest.approx(1 / 128, rel=0.1)


FINITE = {"chain": {"type": "cycle", "states": 8, "lazy": 0.5}, "data": {"y": "sin(6 * x)", "noise": NOISE},
          "kernel": {"type": "gaussian", "length": 0.15}}
LINE = {"chain": {"type": "circle", "step": 0.2}, "data": {"y": "sin(2 * pi * x)", "noise": NOISE}}
QUADRATIC = {"chain": {"type": "two_state", "flip": 0.2},
             "quadratic": {"A": [[[1, 0.3], [-0.2, 0.5]], [[0.4, 0], [0.1, 1]]], "B": [[1, 0], [-1, 0.5]]}}


@pytest.mark.thorough
@pytest.mark.parametrize("problem, engine", [
    *[(FINITE, engine) for engine in ("simd", "features", "lanes", "blas")], (QUADRATIC, "auto"),
    ({**LINE, "kernel": {"type": "gaussian", "length": 0.3}}, "basis"),
    ({**LINE, "kernel": {"type": "spline", "order": 2, "terms": 8}}, "basis"),
    ({**LINE, "kernel": {"type": "laplace"}}, "tree"), ({**LINE, "kernel": {"type": "laplace"}}, "expansion")])
def test_every_engine_agrees_with_its_plain_runs(tmp_path, problem, engine):
    learner = {"theta": 0.75, "start": [3, 3]} if problem is QUADRATIC else {"lambda": 0.3, "theta": 0.75}
    tails = {"populations": 16, "size": 512, "errors": ["sampling", "total"], "times": [7, 30]}
    found = run(tmp_path, {**problem, "learner": learner, "steps": 40, "runs": 2e4, "times": 2, "tails": tails,
                           "delta": [0.1, 0.01, 1e-6]}, "--engine", engine).isel(case=0)
    for chance in (0.1, 0.01):
        cells = {"error": ["sampling", "total"]}
        tail, plain = found.sel(**cells, tail_p=chance), found.sel(**cells, t=[7, 30]).sel(p=1 - chance)
        assert (tail.tail_quantiles_low.values <= plain.quantiles_high.values + plain.floor.values).all()
        assert (tail.tail_quantiles_high.values >= plain.quantiles_low.values - plain.floor.values).all()
        assert tail.tail_quantiles.values == pytest.approx(plain.quantiles.values, rel=0.04)
    assert np.isnan(found.tail_quantiles.sel(error="initial")).all()
    assert "Self-check: down to a chance of 0.001" in call("summary", tmp_path / "out.h5").stdout


TD = {"chain": {"type": "cycle", "states": 5, "forward": 0.7, "thin": 2},
      "td": {"features": "tabular", "reward": [1, 0, 0, -1, 2], "discount": 0.5, "noise": NOISE}}


@pytest.mark.parametrize("problem, learner, holds", [
    (TD, {}, True), (TD, {"project": "target_norm"}, False), (FINITE, {"lambda": "t^-0.2", "batch": 2}, False),
    (FINITE, {"lambda": 0.3, "momentum": 0.2, "replay": {"buffer": 2, "order": "random"}}, True),
    (FINITE, {"lambda": 0.3, "momentum": 0.5}, False),
    ({**LINE, "kernel": {"type": "gaussian", "length": 0.3}},
     {"lambda": 0.3, "batch": 2, "replay": {"buffer": 4}}, True)])
def test_every_rule_agrees_with_its_plain_runs(tmp_path, problem, learner, holds):
    study = {**problem, "learner": {"step": "0.4 / t^0.6", **learner}, "steps": 200, "errors": ["total"]}
    found = with_tails(tmp_path, study, runs=2e4, delta=[0.01, 1e-6], tails={**SMALL, "errors": ["total"]},
                       claims=[{"name": "mine", "error": "total", "bound": "10"}])
    assert found.tail_quantiles.sel(tail_p=0.01).item() == pytest.approx(found.quantiles.sel(p=0.99).item(), rel=0.03)
    assert found.verdict.sel(claim="mine", delta=1e-6) == (HOLDS_ESTIMATED if holds else UNDECIDED)


def test_a_state_too_large_to_clone_is_refused_at_once(tmp_path):
    study = {**LINE, "kernel": {"type": "laplace"}, "learner": {"lambda": 0.3, "theta": 0.75}, "runs": 16,
             "steps": 1e6, "tails": True}
    for command in ("check", "run"):
        assert "its state grows with t" in call(command, write(tmp_path, study), status=1, cwd=tmp_path).stderr


@pytest.mark.parametrize("tails, words", [
    ({"size": 1000}, "multiple of 16, such as 1008"), ({"errors": ["initial"]}, "sampling"), ({"times": []}, "empty"),
    ({"times": [1001]}, "cannot pass steps"), ({"populations": 0}, "populations"), ("often", "false|true"),
    ({"sizes": 16}, "size")])
def test_bad_settings_are_named(tmp_path, tails, words):
    assert words in call("check", write(tmp_path, {**TWO_STATES, "tails": tails}), status=2).stderr


def test_the_summary_suggests_tails_and_marks_what_is_estimated(tmp_path):
    law = exact_laws.gaussian(100)
    study = {**law.study, "runs": 1000, "delta": [0.05, 1e-9], "claims": claims_at(mine=10)}
    out = tmp_path / "out.h5"
    assert "tail_t" not in run(tmp_path, study)
    assert "add `tails: true`" in " ".join(call("summary", out).stdout.split())
    assert "The tails add 5.24e7 steps" in call("check", write(tmp_path, {**study, "tails": True})).stdout
    found = run(tmp_path, {**study, "tails": SMALL})
    assert found.verdict.flag_meanings.split()[4] == "holds_estimated"
    assert "speaks only of t = 100" in " ".join(call("summary", out).stdout.split())
    rows = [row for row in records(call("summary", out, "--format", "csv").stdout) if row["claim"] == "mine"]
    assert [row["verdict"] for row in rows] == ["holds", "holds_estimated"]
    call("report", out, "-o", tmp_path / "page.html")
    assert "holds, estimated" in (tmp_path / "page.html").read_text()


def test_a_later_claim_is_judged_by_the_stored_tails(tmp_path):
    law = exact_laws.gaussian(100)
    with_tails(tmp_path, law.study, delta=[1e-9], tails={"populations": 32, "size": 2048})
    for chance, verdict in ((5e-9, "refuted"), (2e-10, "holds_estimated")):
        rows = records(call("summary", tmp_path / "out.h5", "--format", "csv", "--claim",
                            f"sampling <= {law.quantile(chance)}").stdout)
        assert rows[-1]["verdict"] == verdict


def test_a_hunt_confirms_through_tails(tmp_path):
    """The bound is 5 deviations at the least noise, and 5.9 would be right; no plain run gets so far.

    It also falls faster than the error, so the range of steps keeps the hunt from refuting it at a later t."""
    law = exact_laws.gaussian(100)
    study = {**law.study, "runs": 1000, "delta": [1e-9], "tails": {"populations": 32, "size": 2048},
             "claims": claims_at(mine=f"{law.quantile(5.7e-7)} * (100 / t)^0.5"),
             "hunt": {"data.noise.size": [0.5, 1], "steps": [99, 100]}}
    said = call("hunt", write(tmp_path, study), "--claim", "mine", "--tries", 50, "-o", tmp_path / "worst.yaml").stdout
    assert "Found a counter-example" in said and "populations" in said
    assert run(tmp_path, tmp_path / "worst.yaml").refuted_by_tails.sel(claim="mine").item() == 1
