"""Hunts on claims on average, over delta and steps, and out to where the curves must cross."""

import pytest
import yaml

from support import DATA, HOLDS, HOLDS_ESTIMATED, REFUTED, call, run, write

pytestmark = pytest.mark.thorough

THREE_STATES = yaml.safe_load((DATA / "hunt_three_states.yaml").read_text())
ONE_OVER_T = "sigma / eta * sqrt(2 * t_mix / (alpha * t * delta))"
NO_DELTA = "5 * sigma / eta * sqrt(t_mix / (alpha * t^theta))"


def hunt(folder, bound, study=THREE_STATES, ranges=(), flags=(), **keys):
    """The claim holds on the study. Returns the account, the study that was written, and its verdicts."""
    claim = {"name": "mine", "error": "sampling", "bound": bound, **keys}
    study = {**study, "claims": [claim], "hunt": {**study["hunt"], **dict(ranges)}}
    assert run(folder, study).verdict.sel(claim="mine").isin([HOLDS, HOLDS_ESTIMATED]).all()
    said = call("hunt", write(folder, study), "--claim", "mine", "-o", folder / "worst.yaml", *flags).stdout
    return (" ".join(said.split()), yaml.safe_load((folder / "worst.yaml").read_text()),
            run(folder, folder / "worst.yaml").verdict.sel(claim="mine"))


def test_a_bound_that_falls_too_fast(tmp_path):
    said, worst, verdict = hunt(tmp_path, ONE_OVER_T)
    assert "went on to a later t" in said and worst["steps"] > 100 and (verdict == REFUTED).any()


def test_a_bound_with_no_delta(tmp_path):
    said, worst, verdict = hunt(tmp_path, NO_DELTA)
    assert "went on to a smaller delta" in said and worst["delta"] < 0.01 and (verdict == REFUTED).all()


@pytest.mark.parametrize("bound, key, ends", [(ONE_OVER_T, "steps", [10, 200]), (NO_DELTA, "delta", [0.002, 0.2])])
def test_a_range_is_kept_to(tmp_path, bound, key, ends):
    said, worst, verdict = hunt(tmp_path, bound, ranges={key: ends})
    assert "counter-example in" not in said and ends[0] <= worst[key] <= ends[1] and (verdict != REFUTED).all()


def test_the_search_varies_delta(tmp_path):
    """At a large delta the bound is far too small, and nowhere else."""
    said, worst, verdict = hunt(tmp_path, "if(delta < 0.3, 100, 1e-3)", ranges={"delta": [0.01, 0.5]})
    assert "Found a counter-example" in said and worst["delta"] >= 0.3 and (verdict == REFUTED).all()


@pytest.mark.parametrize("exact, words", [("auto", "by exact moments"), (False, "on the fresh seed")])
def test_a_mean_square_with_no_mixing_time(tmp_path, exact, words):
    said, _, verdict = hunt(tmp_path, "3 * s2 / (eta * kappa * t^theta)", {**THREE_STATES, "exact": exact},
                            power=2, holds="on_average")
    assert f"confirmed it {words}" in said and (verdict == REFUTED).all()


def test_a_mean_square_that_falls_too_fast(tmp_path):
    said, _, verdict = hunt(tmp_path, "40 * sigma^2 * t_mix / (eta * kappa * t)", power=2, holds="on_average")
    assert "by exact moments. The bound falls faster" in said and (verdict == REFUTED).all()


def test_the_hunt_keeps_to_the_conditions(tmp_path):
    """Without its condition this claim fails, as a test above shows."""
    said, _, verdict = hunt(tmp_path, "3 * s2 / (eta * kappa * t^theta)", power=2, holds="on_average",
                            requires=["right_gap >= 0.65"])
    assert "Found no counter-example" in said and (verdict == HOLDS).all()


def test_threads_do_not_change_a_pursuit(tmp_path):
    accounts = [hunt(tmp_path, "40 * sigma^2 * t_mix / (eta * kappa * t)", flags=["--threads", threads], power=2,
                     holds="on_average")[0] for threads in (1, 3)]
    assert accounts[0] == accounts[1]
