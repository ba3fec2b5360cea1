"""Numbers that would mislead say so in every view, and an undecided verdict says why."""

import json
import re

import numpy as np
import pytest
import xarray
from scipy import stats

from support import HOLDS, REFUTED, ROOT, TWO_STATES, UNDECIDED, call, records, root_variables, run
from test_other_builds import reseal
from test_report import Page, drawn

pytestmark = pytest.mark.thorough

TOO_FEW_RUNS, FLOOR = 1, 2
# With one state and a step of 1, each iterate is the last label: the sampling error is |N(0, 1)|.
NORMAL = {"runs": 1000, "steps": 2, "chain": {"type": "matrix", "matrix": [[1]]}, "kernel": {"type": "gaussian"},
          "data": {"y": [0], "noise": {"type": "normal", "size": 1}}, "learner": {"lambda": 0.1, "step": 1}}
# With a step of 1 / t the iterate is the mean label, so the squared sampling error falls like 1 / t.
MEAN = {**NORMAL, "steps": 1000, "learner": {"lambda": 0, "step": "1 / t"}}


def claim(bound, holds="probably", error="sampling"):
    return [{"name": "mine", "error": error, "bound": bound, "holds": holds}]


class Views:
    def __init__(self, folder, study):
        self.path = folder / "out.h5"
        self.file = run(folder, study)
        self.mine = self.file.sel(claim="mine").squeeze() if "claims" in study else None
        self.text = call("summary", self.path).stdout
        self.prose = " ".join(self.text.split())
        self.rows = [line for line in self.text.splitlines() if line.startswith("  mine  ")]
        self.csv = records(call("summary", self.path, "--format", "csv").stdout)
        self.json = json.loads(call("summary", self.path, "--format", "json").stdout)

    def page(self):
        return Page(self.path)

    def grid(self):
        return re.search('<table id="grid">.*?</table>', self.page().source, re.S)[0]

    def figure(self, name, *flags):
        return " ".join(drawn(self.path, name, *flags))


def test_a_slack_from_too_few_runs_is_an_upper_limit(tmp_path):
    views = Views(tmp_path, {**NORMAL, "delta": [0.01, 1e-3, 1e-9], "claims": claim(4.5), "sweep": {"steps": [2, 3]}})
    mine = views.mine.isel(case=0)
    truth = 4.5 / stats.halfnorm.isf(mine.delta)
    assert mine.slack[0] == pytest.approx(truth[0], rel=0.15) and truth[2] < 0.74 < 1 < mine.slack[2]
    assert list(mine.slack_at_most) == [0, 0, 1]
    assert list(mine.p[mine.quantiles_beyond_runs == 1]) == [1 - 1e-9]
    assert [row.count("at most") for row in views.rows[:3]] == [0, 0, 2] and "at least" in views.rows[2]
    assert "at most" in views.rows[-1]  # the overview
    assert [row["slack_at_most"] for row in views.csv[-3:]] == ["false", "false", "true"]
    assert views.json[-1]["slack_at_most"] is True and "at most" in views.grid()
    for figure in ("ladder", "slack"):
        assert "at most" in views.figure(figure, "--delta", 1e-9) and "at most" not in views.figure(figure)
        assert "at most" in call("plot", views.path, "--figure", figure, "--delta", 1e-9, "--format", "csv").stdout
    assert "at most 1." in call("summary", views.path, "--claim", "sampling <= 5").stdout
    few = Views(tmp_path, {**NORMAL, "runs": 10})
    assert re.search(r"\n  sampling +\S+ +at least", few.text) and "too few runs" in few.figure("errors")


def test_no_rate_is_given_where_no_power_law_fits(tmp_path):
    views = Views(tmp_path, {**TWO_STATES, "steps": 3000, "learner": {"lambda": 0.1, "step": 0.01, "start": [9, -9]},
                             "claims": claim("30 * exp(-t / 1000)", error="initial")})
    assert list(views.file.no_power_law.sel(error=["initial", "total"])[0]) == [1, 1]
    for error in ("initial", "total"):
        assert re.search(rf"\n  {error} .* no power law\n", views.text)
    assert all(row.endswith("no power laws") for row in views.rows)
    assert views.json[-1]["no_power_law"] and views.json[-1]["claim_no_power_law"]
    assert views.csv[-1]["no_power_law"] == "true" and "no power law fits" in views.page().text


@pytest.mark.parametrize("runs", [1, 16, 40, 2000])
def test_a_power_law_keeps_its_rate(tmp_path, runs):
    """A false alarm needs a point 4 standard errors off its chord, where the points are positively correlated."""
    views = Views(tmp_path, {**MEAN, "runs": runs, "claims": claim("5 / sqrt(t)")})
    assert not views.file.no_power_law.any() and not views.file.claim_no_power_law.any()
    assert "power law" not in views.text and np.isnan(views.mine.crossing_t).all()


def test_a_fit_across_a_sweep_that_misses_says_so(tmp_path):
    views = Views(tmp_path, {**TWO_STATES, "steps": 100, "chain": {"type": "two_state", "flip": 0.5},
                             "sweep": {"chain.flip": [0.5, 0.1, 1e-2, 1e-4, 1e-7]}})
    assert views.file.t_mix_no_power_law.sel(error="sampling").all()
    assert re.search(r"t_mix\^s +chain.flip +0 +no power law", views.text)


@pytest.mark.parametrize("bound, squared", [("60 * t^-0.8", lambda t: 3600 * t ** -1.6),
                                            ("5 * exp(-t / 500)", lambda t: 25 * np.exp(-t / 250))])
def test_a_bound_that_will_be_crossed_holds_so_far(tmp_path, bound, squared):
    study = {**MEAN, "runs": 4000, "delta": [0.05], "claims": claim(bound)}
    views = Views(tmp_path, study)
    t = np.geomspace(1000, 1e8, 2000)
    truth = t[np.argmax(squared(t) < stats.chi2.isf(0.05, 1) / t)]
    assert views.mine.verdict == HOLDS and abs(np.log(views.mine.crossing_t / truth)) < np.log(2)
    assert "holds so far" in views.rows[0] and "holds so far" in views.grid()
    assert "would cross near t =" in views.prose and "would cross mine near t =" in views.figure("errors")
    assert float(views.csv[-1]["crossing_t"]) == views.json[-1]["crossing_t"] == views.mine.crossing_t


def test_a_bound_that_settles_above_the_error_is_not_said_to_cross(tmp_path):
    study = {**NORMAL, "steps": 1000, "delta": [0.05]}
    for level, crosses in ((3, False), (0.5, True)):  # the quantile is 1.96 throughout
        results = run(tmp_path, {**study, "claims": claim(f"{level} + 1000 / sqrt(t)")})
        assert np.isfinite(results.crossing_t.values[0, -1, 0]) == crosses


def test_thinning_is_charged_for_its_samples(tmp_path):
    views = Views(tmp_path, {**TWO_STATES, "runs": 64, "steps": 101, "sweep": {"chain.thin": [1, 100]}})
    np.testing.assert_array_equal(views.file.samples, np.outer([1, 100], views.file.t - 1))
    assert (views.csv[0]["samples"], views.json[-1]["samples"]) == ("100", 10000)
    for view in (views.prose, views.page().text, *map(views.figure, ["sweep", "slack", "t_mix", "t_mix_slack"])):
        assert "case 1 used 100 times the samples of case 0" in view
    assert "uses 100 samples" in views.figure("errors", "--case", 1) and "samples" not in views.figure("errors")


def test_a_figure_names_the_cases_that_it_leaves_out(tmp_path):
    views = Views(tmp_path, {**TWO_STATES, "runs": 64, "steps": 50, "data": {"y": "x"},
                             "chain": {"type": "cycle", "states": 4}, "sweep": {"chain.states": [4, 5, 6]}})
    assert list(np.isinf(views.file.t_mix)) == [True, False, True]
    numbers = call("plot", views.path, "--figure", "t_mix", "--format", "csv")
    for view in (views.prose, views.page().text, views.figure("t_mix"), views.figure("t_mix_slack"), numbers.stdout,
                 numbers.stderr):
        assert "cases 0 and 2, since t_mix is infinite" in view
    assert "cases 0 and 2, since not every claim applies" in views.figure("slack")
    views = Views(tmp_path, {**NORMAL, "runs": 16, "steps": 500, "sweep": {"learner.step": [0.5, 1, 100]}})
    assert "case 2, since runs diverged" in views.figure("sweep")
    assert "16 runs diverged" in views.figure("errors", "--case", 2)


def test_a_released_file_gets_the_flags_and_the_samples(tmp_path):
    def forget(file):
        for name in new:
            del file[name]
        del file.attrs["constants"]
    views = Views(tmp_path, {**TWO_STATES, "delta": [0.05, 1e-9], "learner": {"lambda": 0.1, "step": 0.1},
                             "claims": claim("900 / t"), "sweep": {"chain.thin": [1, 7]}})
    assert all(words in views.text for words in ("at most", "no power law", "so far", "7 times", "too few runs"))
    whole = root_variables(views.path)
    with xarray.open_dataset(ROOT / "tests" / "fixtures" / "format1_keep_runs.h5") as released:
        new = set(views.file.variables) - set(released.variables) - {"chain.thin"}
    reseal(views.path, forget)
    assert "samples" not in root_variables(views.path) and call("summary", views.path).stdout == views.text
    call("merge", "-o", tmp_path / "copy.h5", views.path)
    never_counted = np.full(views.file.strained.shape, -1, np.int64).tobytes()
    for name in new & set(views.file.attrs["constants"].split()):  # only `run` computes a constant that is new
        del whole[name]
    assert root_variables(tmp_path / "copy.h5") == whole | {"strained": never_counted}


@pytest.mark.parametrize("holds", ["probably", "uniformly"])
def test_verdicts_follow_the_binomial_law(tmp_path, holds):
    bounds = np.linspace(1.3, 3.3, 41)
    results = run(tmp_path, {**NORMAL, "runs": 500, "steps": 3, "times": [2, 3], "keep_runs": True, "claims": [
        {**claim(bound, holds)[0], "name": f"c{i}"} for i, bound in enumerate(bounds)]}).isel(case=0)
    crossed = results.run_errors.sel(error="sampling").values > bounds[:, None, None]
    counts = (crossed.any(2).sum(1) if holds == "uniformly" else crossed.sum(1).max(1))[:, None]
    cells, delta = (results.verdict > 0).sum().item() * results.t.size, results.delta.values
    expected = np.where(stats.binom.sf(counts - 1, 500, delta) < 1e-3 / cells, REFUTED,
                        np.where(stats.binom.cdf(counts, 500, delta) <= 1e-3, HOLDS, UNDECIDED))
    mine = results.isel(claim=slice(-41, None))
    assert set(expected.flat) == {HOLDS, UNDECIDED, REFUTED}
    np.testing.assert_array_equal(mine.verdict, expected)
    np.testing.assert_array_equal(mine.near_exceedances.isel(delta=0), crossed.sum(1))
    np.testing.assert_array_equal(mine.undecided_reason, (expected == UNDECIDED) * TOO_FEW_RUNS)
    np.testing.assert_array_equal(mine.runs_to_decide > 500, expected == UNDECIDED)


@pytest.mark.parametrize("share, right", [(0.03, HOLDS), (0.075, REFUTED)])
def test_the_advised_runs_tend_to_decide(tmp_path, share, right):
    """The advice rests on a noisy share. It must still decide most pilots, with the chance taken from the true law."""
    study = {**NORMAL, "runs": 400, "times": [2], "delta": [0.05], "claims": claim(stats.halfnorm.isf(share))}
    pilots = [run(tmp_path, {**study, "seed": seed}) for seed in range(16)]
    level = 1e-3 / ((pilots[0].verdict > 0).sum().item() * pilots[0].t.size)
    advice = np.array([pilot.runs_to_decide.values[0, -1, 0] for pilot in pilots])
    runs = advice[~np.isnan(advice)]
    chance = (stats.binom.cdf(stats.binom.ppf(1e-3, runs, 0.05) - 1, runs, share) if right == HOLDS else
              stats.binom.sf(stats.binom.isf(level, runs, 0.05) + 1, runs, share))
    assert len(runs) >= 10 and chance.mean() > 0.6 and np.median(runs) < 10000
    assert run(tmp_path, {**study, "seed": 99, "runs": runs.max()}).verdict.values[0, -1, 0] == right


def test_every_view_says_that_runs_are_too_few(tmp_path):
    views = Views(tmp_path, {**NORMAL, "runs": 100, "delta": [0.01], "claims": claim(9)})
    needed = next(runs for runs in range(1, 9999) if stats.binom.cdf(0, runs, 0.01) <= 1e-3)
    assert (views.mine.undecided_reason, views.mine.runs_to_decide) == (TOO_FEW_RUNS, needed)
    for view in (views.rows[0], views.csv[-1]["undecided_reason"], views.json[-1]["undecided_reason"], views.grid(),
                 views.figure("errors", "--claim", "mine"), views.figure("exceedance", "--claim", "mine")):
        assert "too few runs" in view and "floor" not in view
    for runs, verdict in ((needed - 1, UNDECIDED), (needed, HOLDS)):
        assert run(tmp_path, tmp_path / "study.yaml", "--set", f"runs={runs}").verdict.values[0, -1, 0] == verdict


@pytest.mark.parametrize("holds", ["probably", "uniformly", "surely"])
def test_every_view_says_that_the_floor_is_in_the_way(tmp_path, holds):
    """Beside a label of 1e12 a double resolves about 1e-4, so noise of 1e-6 cannot be held against a bound of 1e-5."""
    views = Views(tmp_path, {**NORMAL, "steps": 200, "times": [200], "delta": [0.1], "claims": claim(1e-5, holds),
                             "learner": {"lambda": 0.1, "step": 0.5}, "sweep": {"data.noise.size": [1e-6, 2e-6]},
                             "data": {"y": [1e12], "noise": {"type": "sign", "size": 1}}})
    mine = views.mine
    assert (mine.verdict == UNDECIDED).all() and (mine.undecided_reason == FLOOR).all()
    assert np.isinf(mine.runs_to_decide).all() and "more runs would not help" in views.prose
    for view in (views.rows[0], views.rows[-1], views.csv[-1]["undecided_reason"], views.json[-1]["undecided_reason"],
                 views.grid(), *(views.figure(name, "--claim", "mine") for name in ("errors", "exceedance"))):
        assert "floor in the way" in view


def test_near_exceedances_are_the_runs_within_the_floor(tmp_path):
    results = run(tmp_path, {**NORMAL, "steps": 50, "times": [20, 50], "keep_runs": True, "claims": claim(1),
                             "data": {"y": [1e13], "noise": {"type": "normal", "size": 1}}}).isel(case=0, delta=0)
    errors, floor = results.run_errors.sel(error="sampling"), results["floor"].sel(error="sampling")
    mine = results.sel(claim="mine")
    np.testing.assert_array_equal(mine.exceedances, (errors > 1 + floor).sum("run"))
    np.testing.assert_array_equal(mine.near_exceedances, (errors > 1 - floor).sum("run"))
    assert (mine.near_exceedances > mine.exceedances).any()


def test_a_later_claim_within_a_bin_blames_the_histogram(tmp_path):
    errors = run(tmp_path, {**NORMAL, "steps": 3, "times": [3], "keep_runs": True, "delta": [0.1],
                            "learner": {"lambda": 0, "step": "1 / t"},
                            "data": {"y": [0], "noise": {"type": "sign", "size": 0.7}}}).run_errors
    assert errors.sel(error="sampling").max() == pytest.approx(0.7)
    said = call("summary", tmp_path / "out.h5", "--claim", "sampling <= 0.6999").stdout
    assert "undecided: histogram too coarse" in said and "Add it to the study's claims" in " ".join(said.split())
