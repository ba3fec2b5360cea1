"""Every figure that docs/findings.md quotes, from the commands that it gives; the spline's are in test_continuous."""

import re

import numpy as np
import pytest
import xarray

from support import DATA, FINDINGS, HOLDS, REFUTED, ROOT, call, run


def shown(value, digits=3):
    rounded = float(f"{float(value):.{digits}g}")
    return f"{rounded:,.0f}" if rounded >= 1000 else f"{rounded:.{digits}g}".replace("e-0", "e-")


def row(*cells):
    return "| " + " | ".join(cells) + " |"


def test_the_counter_examples(tmp_path):
    for name in ("quadratic", "initial"):
        found = run(tmp_path, DATA / f"counter_{name}.yaml", "--set", "keep_runs=true")
        found = found.sel(t=7, claim="published.initial")
        errors = found.run_errors.sel(error="initial")
        assert (found.exceedances == found.runs).all()
        span = shown(errors.min(), 6)
        span += "" if name == "quadratic" else f" to {shown(errors.max(), 6)} over all 64 paths"
        assert row(span, shown(found.bound.max(), 6)) in FINDINGS
    found = run(tmp_path, DATA / "counter_sampling.yaml")
    found = found.sel(t=2, delta=0.05, claim="published.sampling", error="sampling")
    assert f"is {shown(found.quantiles.min())} on every path" in FINDINGS
    assert f"is {shown(found.bound.item(), 6)}." in FINDINGS


def test_the_flagship(tmp_path):
    brief = call("run", DATA / "karate.yaml", "-o", tmp_path / "out.h5").stdout.splitlines()
    assert len(brief) <= 40 and brief[1].startswith("Conclusion: published.initial is refuted in 4 of 6 cases")
    assert "\n".join(brief[:11]) in (ROOT / "README.md").read_text()
    found = xarray.load_dataset(tmp_path / "out.h5").sel(delta=0.05)
    initial = found.sel(claim="published.initial")
    times = [shown(t, 9) for t in initial.refuted_t[initial.verdict == REFUTED]]
    assert f"first at t = {', '.join(times[:3])} and {times[3]};" in FINDINGS
    assert f"falls to {shown(initial.slack[3], 2)}" in FINDINGS
    slack = [shown(value) for value in found.slack.sel(claim="published.sampling")[:5]]
    assert row("λ = 0.1", *slack[:3]) in FINDINGS and row("λ = 1", *slack[3:]) in FINDINGS
    published, proved, moment = (found.slack_last.sel(claim=name + ".sampling", case=1)
                                 for name in ("published", "proved", "moment"))
    assert (f"{shown(published)} for the published bound, {shown(proved, 2)} for `proved.sampling`, "
            f"and {shown(moment, 2)} for") in FINDINGS


@pytest.mark.thorough
def test_the_tail(tmp_path):
    found = run(tmp_path, DATA / "karate_tail.yaml").sel(case=0, error="sampling", tail_t=1000)
    deltas = np.array([0.05, 1e-3, 1e-6, 1e-9, 1e-12])
    tail = found.sel(tail_p=deltas, method="nearest")
    assert row(*map(shown, tail.tail_quantiles)) in FINDINGS
    assert (tail.tail_quantiles_high < 1.01 * tail.tail_quantiles).all()
    assert (tail.tail_quantiles_low > 0.99 * tail.tail_quantiles).all()
    bounds = found.bound.sel(claim="published.sampling", t=1000, delta=0.05).item() * np.sqrt(0.05 / deltas)
    assert row(*map(shown, bounds)) in FINDINGS and f"grows by {shown(bounds[-1] / bounds[0])}." in FINDINGS
    assert f"a factor of {shown(tail.tail_quantiles[-1] / tail.tail_quantiles[0], 2)}," in FINDINGS


@pytest.mark.thorough
def test_the_mixing_time(tmp_path):
    found = run(tmp_path, DATA / "mixing_time.yaml").sel(error="sampling")
    assert f"from {shown(found.t_mix.min())} to {shown(found.t_mix.max())}," in FINDINGS
    assert f"power {found.t_mix_exponent[0]:.3f} ± {found.t_mix_exponent_se[0]:.3f}," in FINDINGS
    gravest = found.verdict.max("delta").values[:, -2:]
    assert sorted(map(list, gravest.T)) == [[HOLDS] * 6, [REFUTED] * 6]


@pytest.mark.thorough
@pytest.mark.parametrize("name, flags", [("published.sampling", []), ("proved.sampling", ["--set", "hunt.from=100"])])
def test_the_hunts(tmp_path, name, flags):
    """The path of a search turns on rounding, so another CPU may end at a nearby instance."""
    text = call("hunt", DATA / "hunt_slack.yaml", "--claim", name, *flags, "-o", tmp_path / "worst.yaml").stdout
    quoted = re.search(rf"\| `{name}`[^|]*\| ([\d.]+) \| t = ", FINDINGS)[1]
    assert float(re.search(r"slack\D*?(\d[\d.]*\d|\d)", text)[1]) == pytest.approx(float(quoted), rel=0.05)


def test_the_bias_of_a_constant_step(tmp_path):
    bias = run(tmp_path, DATA / "constant_step_bias.yaml", "--set", "runs=1").exact_bias.values[:, -1]
    assert ", ".join(shown(value, 4) for value in bias[bias > 1e-9]) + "." in FINDINGS
