"""Chains by formula, Student and flip noise, and budgets of samples."""

import json

import numpy as np
import pytest
from scipy import stats

from support import DATA, HOLDS, REFUTED, TWO_STATES, UNDECIDED, call, records, run, trace, write
from test_report import Page, drawn

pytestmark = pytest.mark.thorough

AR1 = "0.6 * x + 0.8 * z"
LINE = {"runs": 16, "steps": 100, "data": {"y": "sin(x) + 1"}, "kernel": {"type": "polynomial", "degree": 2},
        "learner": {"lambda": 0.1, "step": 0.01}}


def by_formula(**keys):
    return {**LINE, "chain": {"type": "formula", **keys}}


def path_of(folder, study):
    write(folder, {**study, "steps": 30001})
    return trace(folder, 2)[1][:, 0]


@pytest.mark.parametrize("keys, correlation", [
    ({"stationary": "z"}, 0.6), ({"burn_in": 30}, 0.6), ({"stationary": "z", "thin": 3}, 0.216),
    ({"stationary": "z", "thin": 200, "lazy": 0.99}, 0.996**200), ({"burn_in": 20, "independent": True}, 0)])
def test_a_formula_gives_the_chain_that_it_says(tmp_path, keys, correlation):
    x = path_of(tmp_path, by_formula(next=AR1, **keys))
    assert stats.kstest(x[::20], "norm").pvalue > 1e-4
    assert np.corrcoef(x[:-1], x[1:])[0, 1] == pytest.approx(correlation, abs=0.025)


def test_the_copula_chain_has_its_density(tmp_path):
    rows = records(call("trace", DATA / "copula_path.yaml", "--run", 0, "--set", "steps=30001").stdout)
    x = np.array([row["x1"] for row in rows], float)
    conditional = x[1:] + 0.9 * (1 - 2 * x[:-1]) * x[1:] * (1 - x[1:])
    assert stats.kstest(conditional, "uniform").pvalue > 1e-4
    assert np.corrcoef(x[:-1], x[1:])[0, 1] == pytest.approx(0.3, abs=0.025)


def test_u_and_z_are_fresh_and_independent(tmp_path):
    x = path_of(tmp_path, by_formula(next="100 * floor(2 * u) + z", stationary="100 * floor(2 * u) + z", thin=2))
    assert stats.kstest(x[x > 50] - 100, "norm").pvalue > 1e-4 and (x > 50).mean() == pytest.approx(0.5, abs=0.015)


@pytest.mark.parametrize("keys, words", [
    ({"next": "0.6 * x + z", "stationary": "z"}, "does not keep the law"),
    ({"next": "0.999 * x + 0.05 * z", "stationary": "z"}, "does not keep the law"),
    ({"next": "x + z", "burn_in": 9}, "not stationary"), ({"next": "1 - x", "burn_in": 9}, "not stationary"),
    ({"next": "0.99 * x + 0.1 * z", "burn_in": 20}, "Raise chain.burn_in"),
    ({"next": "x + u", "stationary": "u"}, "outside the range from 0 to 1"),
    ({"next": "log(z)", "burn_in": 5}, "finite"), ({"next": "u", "stationary": "x"}, "chain.stationary"),
    ({"next": "x + 0.1 * (x - x^3 + 0.05) + 0.05 * z", "burn_in": 300}, "does not forget"),
    ({"next": "5 * floor(x / 5 + 0.5) + u", "burn_in": 9, "start": 5}, "from x = 5 still differ"),
    ({"next": AR1}, "give one of"), ({"next": AR1, "burn_in": 9, "stationary": "z"}, "only one")])
def test_a_law_that_is_not_kept_is_refused(tmp_path, keys, words):
    assert words in call("check", write(tmp_path, by_formula(**keys)), status=2).stderr


@pytest.mark.parametrize("kernel", [LINE["kernel"], {"type": "gaussian"}, {"type": "matern32"}])
def test_a_sampled_law_has_an_honest_floor(tmp_path, kernel):
    """The same chain has a closed form, whose target is far more accurate."""
    exact = run(tmp_path, {**LINE, "kernel": kernel, "chain": {"type": "ar1", "correlation": 0.6}}).r1.item()
    claims = [{"name": name, "error": "total", "holds": "surely", "bound": f"{factor * exact} + 1e9 * (t - 1)"}
              for name, factor in (("above", 1 + 1e-5), ("below", 1 - 1e-5), ("far_above", 1.1), ("far_below", 0.9))]
    study = {**by_formula(next=AR1, burn_in=30), "kernel": kernel, "claims": claims}
    found = run(tmp_path, study).isel(case=0, delta=0)
    assert 1e-5 * exact < abs(found.r1 - exact) < found.target_error < 0.05 * exact
    assert list(found.verdict[-4:]) == [UNDECIDED, UNDECIDED, HOLDS, REFUTED]


@pytest.mark.parametrize("law, mean, square, widest", [
    ("floor(u + 1e-4)", 1e-4, 1e-4, 0.2), ("floor(u + 0.1)", 0.1, 0.1, 0.1), ("u^(-0.45)", 1 / 0.55, 10, np.inf),
    ("exp(2 * z)", np.exp(2), np.exp(8), np.inf), ("1 + 1000 * floor(u + 1e-7)", 1.0001, 1.1002, np.inf),
    ("2 * u + 1", 2, 13 / 3, 0.01), ("1 + z / 2", 1, 1.25, 0.01), ("-log(1 - u)", 1, 2, 0.05),
    ("z + floor(2 * u)", 0.5, 1.5, 0.5)])
def test_the_floor_covers_atoms_and_heavy_tails(tmp_path, law, mean, square, widest):
    """Under the linear kernel, the label 1 has the target E[x] / (E[x^2] + lambda)."""
    study = {"runs": 1, "steps": 1, "data": {"y": "1"}, "kernel": {"type": "linear"},
             "learner": {"lambda": 1, "step": 1}}
    for keys in ({"stationary": law}, {"burn_in": 1}):
        found = run(tmp_path, {**study, "chain": {"type": "formula", "next": law, **keys}}).isel(case=0)
        assert abs(found.r1 - mean / (square + 1)) <= found.target_error, keys
        assert found.target_error <= widest * found.r1 or "burn_in" in keys and "floor" in law, keys


@pytest.mark.parametrize("correlation, burn_in, edge", [(-0.758, 30, 4.82), (0.95, 100, -5.5), (0.95, 100, 6.5)])
def test_the_floor_covers_a_step_beyond_the_pool(tmp_path, correlation, burn_in, edge):
    """The law is normal, so the label 1 beyond the edge has |E[x y]| = the density there."""
    chain = {"type": "formula", "next": f"{correlation} * x + sqrt(1 - ({correlation})^2) * z", "burn_in": burn_in}
    found = run(tmp_path, {"runs": 1, "steps": 1, "chain": chain, "data": {"y": f"x / ({edge}) > 1"},
                           "kernel": {"type": "linear"}, "learner": {"lambda": 1, "step": 1}}).isel(case=0)
    assert abs(found.r1 - stats.norm.pdf(edge) / 2) <= found.target_error < 1e-3


def test_the_floor_of_a_sampled_law_grows_with_the_iterate(tmp_path):
    """Steps overshoot. The largest error is 64.2072 by the soak's long double replay under the exact normal law."""
    claims = [{"name": f"below {bound}", "error": "prediction", "holds": "surely", "bound": bound}
              for bound in (64.2073, 64.2071)]
    study = {"runs": 3, "steps": 4, "times": [4], "seed": 508987, "claims": claims, "data": {"y": "cos(3 * x)"},
             "chain": {"type": "formula", "next": "0.5 * x + sqrt(0.75) * z", "burn_in": 30},
             "kernel": {"type": "polynomial", "degree": 1, "offset": 0.869, "scale": 0.42},
             "learner": {"lambda": "1.28 * 9 / (8 + t)", "step": "11 / 3.32"}}
    above, below = run(tmp_path, study).verdict[0, -2:, 0]
    assert above != REFUTED and below != HOLDS


def test_independent_draws_have_the_target_of_their_own_law(tmp_path):
    """Two steps from 0 leave the variance at 15 / 16, which is too near to 1 to be refused."""
    chain = {"type": "formula", "next": "0.5 * x + sqrt(0.75) * z", "burn_in": 2, "independent": True}
    found = run(tmp_path, {**LINE, "chain": chain, "data": {"y": "x"}, "kernel": {"type": "linear"},
                           "learner": {"lambda": 1, "step": 0.1}}).isel(case=0)
    assert abs(found.r1 - 15 / 31) < found.target_error < (1 / 2 - 15 / 31) / 2


def test_t_mix_is_unknown_unless_it_is_stated(tmp_path):
    study = {**by_formula(next="u", stationary="u"), "learner": {"lambda": 0.1, "theta": 0.75},
             "claims": [{"name": "mine", "error": "total", "bound": "100 * t_mix"}]}
    unknown = run(tmp_path, study).isel(case=0)
    assert np.isnan(unknown.t_mix) and (unknown.verdict.sel(claim=["mine", "published.sampling"]) == 0).all()
    assert json.loads(call("chain", tmp_path / "study.yaml", "--format", "json").stdout)["t_mix"] is None
    stated = run(tmp_path, study, "--set", "chain.t_mix=3").isel(case=0)
    assert stated.t_mix == 3 and (stated.verdict.sel(claim=["mine", "published.sampling"]) > 0).all()
    assert stated.bound.sel(claim="proved.sampling").equals(unknown.bound.sel(claim="proved.sampling"))
    assert "conditional on chain.t_mix" in stated.claim_note.sel(claim="mine").item()
    assert "conditional on the stationary law" in stated.claim_note.sel(claim="proved.sampling").item()


def labels_under(folder, **noise):
    write(folder, {**TWO_STATES, "steps": 50001, "data": {"y": [2, 2], "noise": noise}})
    return trace(folder, 7)[2]


@pytest.mark.parametrize("degrees", [1, 2.5, 1e6])
def test_student_noise_has_student_s_law(tmp_path, degrees):
    noise = (labels_under(tmp_path, type="student", size=0.5, degrees=degrees) - 2) / 0.5
    assert stats.kstest(noise, stats.t(degrees).cdf).pvalue > 1e-4
    assert abs(stats.spearmanr(abs(noise[:-1]), abs(noise[1:]))[0]) < 0.02
    results = run(tmp_path, tmp_path / "study.yaml", "--set", "steps=9").isel(case=0)
    assert np.isinf(results.sigma) and np.isnan(results.exact_mean_square).all() == (degrees <= 2)


def test_flip_noise_changes_signs_and_shrinks_the_target(tmp_path):
    labels = labels_under(tmp_path, type="flip", size=0.1)
    assert set(labels) == {2, -2} and stats.binomtest((labels < 0).sum(), len(labels), 0.1).pvalue > 1e-4
    for study in (TWO_STATES, {**LINE, "chain": {"type": "circle", "step": 0.1}}):
        clean, flipped = (run(tmp_path, {**study, "steps": 2, "data": {"y": "1 + x", "noise": noise}})
                          for noise in (None, {"type": "flip", "size": 0.1}))
        assert flipped.target_norm == pytest.approx(0.8 * clean.target_norm, rel=1e-12) and flipped.m == clean.m


VARIANTS = [{"name": "plain"}, {"name": "thin <b>", "chain.thin": 7}, {"name": "batch", "learner.batch": 30},
            {"name": "replay", "learner.replay": {"buffer": 300}},
            {"name": "all", "chain.thin": 2, "learner.batch": 7, "learner.replay.buffer": 60, "learner.theta": None,
             "learner.step": 0.5, "learner.project": 9}]
BUDGET = {**TWO_STATES, "runs": 64, "steps": None, "budget": 1000, "sweep": {"variant": VARIANTS}}


def test_a_budget_gives_the_most_updates_that_it_can(tmp_path):
    results = run(tmp_path, BUDGET)
    assert list(results.variant) == [each["name"] for each in VARIANTS]
    assert list(results.steps) == [1001, 143, 34, 901, 69]
    assert list(results.samples.max("t")) == [1000, 994, 990, 900, 960]
    assert list(results.samples.sel(t=2)) == [1, 7, 30, 300, 120] and not results.samples.sel(t=1).any()
    alone = run(tmp_path, {**TWO_STATES, "runs": 64, "steps": 1001})
    assert results.mean_square.sel(case=0, t=1001, error="total") == pytest.approx(
        alone.mean_square.sel(case=0, t=1001, error="total"), rel=1e-12)


@pytest.mark.parametrize("changes, words", [
    ({"steps": 10}, "both given"), ({"budget": None}, "steps is missing"), ({"budget": 100}, "too few samples"),
    ({"sweep": {"variant": [{"learner.batch": 2}]}}, "needs a name"),
    ({"sweep": {"variant": [{"name": "a"}] * 2}}, "already"),
    ({"sweep": {"variant": [{"name": "a", "runs": 5}]}}, "cannot be swept"),
    ({"sweep": {"variant": VARIANTS, "learner.batch": [1, 2]}}, "keep one")])
def test_a_bad_budget_or_variant_is_named(tmp_path, changes, words):
    assert words in call("check", write(tmp_path, {**BUDGET, **changes}), status=2).stderr


def test_compare_draws_each_case_against_its_samples(tmp_path):
    results = run(tmp_path, BUDGET).sel(error="total")

    def numbers(*flags):
        return records(call("plot", tmp_path / "out.h5", "--figure", "compare", "--format", "csv", *flags).stdout)
    for rows, clock in ((numbers(), results.samples), (numbers("--x", "t"), results.t + 0 * results.samples)):
        for case, variant in enumerate(VARIANTS):
            last = [row for row in rows if row["series"] == variant["name"]][-1]
            own = {"case": case, "t": results.steps[case]}
            assert [float(last[key]) for key in ("x", "low", "y", "high")] == pytest.approx(
                [clock.sel(own), *results.quantiles.sel(**own, p=[0.25, 0.5, 0.75])])
    first, last = [row for row in numbers() if row["series"].startswith("slope")]
    slope = np.log(float(last["y"]) / float(first["y"])) / np.log(float(last["x"]) / float(first["x"]))
    assert slope == pytest.approx(eval(first["series"].split()[1])) and -0.8 < slope < -0.2
    assert "all: left out" in numbers("--error", "sampling")[-1]["series"]
    assert "t, samples" in call("plot", tmp_path / "out.h5", "--figure", "compare", "--x", "theta", status=2).stderr
    assert "thin <b>" in drawn(tmp_path / "out.h5", "compare")
    page = Page(tmp_path / "out.h5")
    assert page.all("img")[0]["alt"] == "Median and quartiles of the total error" and not page.all("b")
    assert np.isnan(results.t_mix_exponent).all()


@pytest.mark.parametrize("stated", [{}, {"t_mix": 3}])
def test_unknown_mixing_is_not_drawn(tmp_path, stated):
    run(tmp_path, by_formula(next=AR1, stationary="z", **stated))
    refusal = call("plot", tmp_path / "out.h5", "--figure", "mixing", "--format", "csv", status=2)
    assert "mixing is unknown" in refusal.stderr
    titles = [image["alt"] for image in Page(tmp_path / "out.h5").all("img")]
    assert titles and not any("stationarity" in title for title in titles)


def test_a_case_that_blows_up_leaves_the_figure(tmp_path):
    run(tmp_path, {**TWO_STATES, "runs": 64, "learner": {"lambda": 0.1}, "sweep": {"learner.step": [0.1, 3]}})
    rows = records(call("plot", tmp_path / "out.h5", "--figure", "compare", "--format", "csv").stdout)
    assert max(float(row["y"] or 0) for row in rows) < 1e5 and "step = 3: grows out" in rows[-1]["series"]
