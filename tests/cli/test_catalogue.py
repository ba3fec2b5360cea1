"""The catalogue: each bound against NumPy, each condition against a study that fails it, and the hunt."""

import json

import numpy as np
import pytest
import yaml

from linear_reference import Linear
from support import HOLDS, HOLDS_ESTIMATED, REFUTED, ROOT, call, run, write

ENTRIES = {path.stem: yaml.safe_load(path.read_text()) for path in sorted((ROOT / "catalogue").glob("*.yaml"))}


def study_of(name):
    return yaml.safe_load(call("catalogue", name, "--study").stdout)


def sgd_bounds(p, found, t, delta):
    """These functions give bounds on error^power, and NaN at a t that does not count."""
    n, g = t - 1, found.first_step.item()
    theta, alpha, k = found.theta.item(), getattr(p, "lam", 1) / p.eta, np.ceil(p.eta / p.mu)
    smale = 8 + 2 / (2 * theta - 1) * (theta / (np.e * (2 - 2 ** theta))) ** (theta / (1 - theta))
    gradient = p.eta * 1.001 * p.target_norm + p.b_max
    top = max(0, 1 - p.right_gap)
    return {
        "smale2006.initial": lambda: np.exp(alpha * (1 - t ** (1 - theta)) / (1 - theta)) * p.r1,
        "smale2006.sampling": lambda: p.s2 * smale * alpha ** (-theta / (1 - theta)) / t ** theta / p.eta ** 2 / delta,
        "needell2014.thm2_1": lambda: (1 - 2 * g * p.mu * (1 - g * p.eta)) ** n * p.r1 ** 2
        + g * p.s2 / p.mu / (1 - g * p.eta),
        "garrigos2023.thm5_7": lambda: (1 - g * p.mu) ** n * p.r1 ** 2 + 2 * g * p.s2 / p.mu,
        "garrigos2023.thm5_5": lambda: (p.r1 ** 2 / (g * t) + 2 * g * p.s2) / (1 - 2 * g * p.eta),
        "gower2019.thm3_2": lambda: np.where(n >= 4 * k, 8 * p.s2 / p.mu ** 2 / n + (4 * k * p.r1 / np.e / n) ** 2,
                                             np.nan),
        "bach2013.thm1": lambda: (p.residual_max * 2 ** 0.5 / (1 - p.c_k * g ** 0.5) + p.r1 / g ** 0.5) ** 2 / t,
        "rakhlin2012.lemma1": lambda: (2 * gradient / p.mu) ** 2 / t,
        "rakhlin2012.thm2": lambda: 32 * p.mu_max * (gradient / p.mu) ** 2 / t,
        "shamir2013.thm1": lambda: np.where(t > 1, 34 * gradient ** 2 * (1 + np.log(t)) / p.mu / t, np.nan),
        "fan2021.thm3": lambda: np.where(t > 1, 2 * np.sqrt((1 + top) / (1 - top) * np.log(2 / delta) / 2 / n), np.nan),
        "srikant2019.thm7": lambda: srikant(p, g, n)}


def srikant(p, g, n):
    tau, p0, p1 = p.t_mix_at(g / 2 / max(1, p.sigma)), p.lyapunov_min, p.lyapunov_max
    start = p1 / p0 * (1 - 0.9 * g / p1) ** (n - tau) * (3 * p.r1 + p.sigma) ** 2 / 4
    level = 2 * (55 * (1 + p.sigma) ** 3 + p.sigma ** 2) * p1 ** 2 * g * tau / 0.9 / p0
    return np.where(n >= tau, start + level, np.nan)


def td_bounds(p, found, t, delta):
    n, g, gap = t - 1, found.first_step.item(), 1 - p.discount
    c, last, gradient = gap * p.omega, np.where(t == t[-1], 1, np.nan), p.r_max + 2.002 * p.target_norm
    wait, burn, count = 16 / gap / c, t // 2 - 1, np.where(t > 1, (t + 1) // 2, np.nan)
    v = p.r_max + (1 + p.discount) * p.phi_max ** 2 * p.target_norm

    @np.vectorize
    def tau(x):
        return next(k for k in range(1000) if found.d_height * np.exp(-found.d_rate * k) <= x)
    return {
        "bhandari2018.thm2a": lambda: last * (p.r1 ** 2 + 2 * p.s2) / t ** 0.5 / gap,
        "bhandari2018.thm2b": lambda: np.exp(-c * c / 8 * n) * p.r1 ** 2 + p.s2 / 4,
        "bhandari2018.thm2c": lambda: max(8 * p.s2 / c ** 2, wait * p.r1 ** 2) / (wait + n),
        "bhandari2018.thm3a": lambda: last * (p.r1 ** 2 + gradient ** 2 * (9 + 12 * tau(g))) / 2 / t ** 0.5 / gap,
        "bhandari2018.thm3b": lambda: np.exp(-2 * g * c * n) * p.r1 ** 2
        + g * gradient ** 2 * (9 + 12 * tau(g)) / 2 / c,
        "bhandari2018.thm3c": lambda: gradient ** 2 * (9 + 24 * tau(1 / c / (t + 1))) * (1 + np.log(t)) / t / gap / c,
        "patil2023.thm1": lambda: 10 * (np.exp(-burn * g * c) * (p.r1 / g / c / count) ** 2 + (v / c) ** 2 / count),
        "patil2023.thm2": lambda: (2 * np.log(1 / delta) ** 0.5 + 4) * v / c / count ** 0.5
        + 4 * np.exp(-burn * g * c) * p.r1 / g / c / count,
        "samsonov2024.lemma2": lambda: (1 - gap / 257 * c / 2) ** (2 * n) * p.r1 ** 2}


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize("name", ENTRIES)
def test_an_entry_holds_on_its_study_and_has_the_right_bound(tmp_path, name):
    study = study_of(name)
    found = run(tmp_path, study).isel(case=0).sel(claim=name)
    assert found.verdict.isin([HOLDS, HOLDS_ESTIMATED]).all() and ENTRIES[name]["name"] == name
    assert all(ENTRIES[name][key] in found.claim_source.item() for key in ("source", "version", "read_from"))
    for delta in found.delta.values:
        expected = (td_bounds if "td" in study else sgd_bounds)(Linear(study), found, found.t.values, delta)[name]()
        np.testing.assert_allclose(found.bound.sel(delta=delta) ** ENTRIES[name].get("power", 1), expected, rtol=1e-9)


# How to make each condition fail: with changes to the entry's own study, or with the study of another entry.
BREAKS = {
    "td": "needell2014.thm2_1", "sgd": "bhandari2018.thm2b", "regression": "fan2021.thm3",
    "symmetric": "srikant2019.thm7",
    "independent": ["chain.independent=false", "chain.lazy=0.5"], "stationary": ["chain.start=0"],
    "uniformly_ergodic": ["chain={type: ar1, correlation: 0.9, start: 0}", "quadratic=null", "data={y: x}",
                          "kernel={type: gaussian}", "learner={lambda: 0.5, step: 1e-6}", "hunt=null"],
    "trajectory": ["chain.thin=2"], "plain": ["learner.momentum=0.1"], "projected": ["learner.project=null"],
    "unprojected": ["learner.project=1000"], "from_zero": ["learner.start=[0.001, 0, 0]"],
    "average_all": ["learner.average=tail"], "average_tail": ["learner.average=all"],
    "constant_step": ["learner.step=1e-6 / t"], "lambda > 0": ["learner.lambda=0"],
    "lambda == 0": ["learner.lambda=0.01"], "0.5 < theta < 1": ["learner.theta=1"],
    "mu > 0": ["learner.lambda=0", "learner.step=0.01", "kernel={type: linear}", "data.x=[[1, 1], [2, 2], [3, 3]]"],
    "phi_max <= 1": ["td.features=[[1.01, 0], [0, 1], [0.5, 0.5]]"],
    "discount < 1": ["td.discount=1", "learner.step=0.001"], "0 < discount < 1": ["td.discount=0"],
    "steps >= (8 / (1 - discount))^2": ["steps=255"], "radius > b_mean / mu": ["learner.project=b_mean / mu"],
    "eta <= 1": ["quadratic.A=[[[1.1, 0], [0, 1]], [[1, 0], [0, 1]]]"], "g * tau <= 1 / 4": ["learner.step=0.2"],
    "k1 * g * tau + g * p1 <= 0.05": ["learner.step=1e-3"], "dimension == 1": "needell2014.thm2_1",
    "mu == 1": ["quadratic.A=[1, 1, 0.9]"], "eta == 1": ["quadratic.A=[1, 1.1, 0.9]"],
    "b_range > 1e-9 * r1": ["quadratic.B=[1, 1, 1]"],
    "t >= 2": ["steps=1"], "t > 1": ["steps=1"], "t - 1 >= tau": ["steps=5"], "n >= 4 * k": ["steps=10"],
    "step <= c / 8": ["learner.step=1.001 * (1 - discount) * omega / 8"],
    "step < 1 / (2 * c)": ["learner.step=1 / (2 * (1 - discount) * omega)"],
    "step < (1 - discount) / 256": ["learner.step=(1 - discount) / 256"], "step < 1 / eta": ["learner.step=1 / eta"],
    "step < 1 / (2 * eta)": ["learner.step=0.5 / eta"], "step < 1 / c_k^2": ["learner.step=1 / c_k^2"]}


@pytest.mark.thorough
@pytest.mark.parametrize("name", ENTRIES)
def test_each_condition_can_fail(tmp_path, name):
    for condition in ENTRIES[name]["requires"]:
        if condition == "t == steps":  # the last t is always recorded; the test of the bound sees the others left out
            continue
        own = study_of(name)
        changes = BREAKS.get(condition, [f"learner.step=1.001 * ({own['learner'].get('step')})"])
        study = {**study_of(changes), "catalogue": name} if isinstance(changes, str) else own
        flags = [] if isinstance(changes, str) else [f"--set={change}" for change in changes]
        line = next(line for line in call("check", write(tmp_path, study), *flags).stdout.splitlines() if name in line)
        assert f"not applicable: its condition '{condition}'" in line


def test_all_tests_those_that_apply(tmp_path):
    study = {**study_of("garrigos2023.thm5_5"), "catalogue": "all"}
    found = run(tmp_path, study).isel(case=0, delta=0).sel(claim=list(ENTRIES))
    assert list(found.claim[found.verdict > 0]) == ["garrigos2023.thm5_5", "garrigos2023.thm5_7", "needell2014.thm2_1"]
    assert call("check", tmp_path / "study.yaml").stdout.count("not applicable: its condition") == 16
    assert "18 entries of the catalogue do not apply" in call("summary", tmp_path / "out.h5").stdout
    named = run(tmp_path, {**study, "catalogue": ["garrigos2023", "fan2021.thm3"]})
    assert list(named.claim[-3:]) == ["fan2021.thm3", "garrigos2023.thm5_5", "garrigos2023.thm5_7"]
    assert "nearest is 'fan2021.thm3'" in call("check", write(tmp_path, {**study, "catalogue": "fan2021.thm4"}),
                                               status=2).stderr


def test_unbounded_rewards_are_outside_a_theorem_with_r_max(tmp_path):
    found = run(tmp_path, study_of("patil2023.thm1"), "--set", "td.noise={type: normal, size: 1}")
    assert found.claim_note.sel(claim="patil2023.thm1") == "it uses r_max, which is infinite"


def test_an_entry_can_be_pasted_and_is_listed(tmp_path):
    name = "gower2019.thm3_2"
    pasted = {**yaml.safe_load(call("catalogue", name).stdout), "name": "mine"}
    found = run(tmp_path, {**study_of(name), "claims": [pasted]})
    np.testing.assert_array_equal(found.bound.sel(claim="mine"), found.bound.sel(claim=name))
    listed = json.loads(call("catalogue", "--format", "json").stdout)
    assert [(each["name"], each["bound"], each["requires"]) for each in listed] == [
        (each["name"], each["bound"], each["requires"]) for each in ENTRIES.values()]
    assert call("catalogue", "patil2023").stdout.count("Patil") == 2 and call("catalogue", "patil", status=2)
    page = (ROOT / "docs" / "catalogue.md").read_text()
    assert len(listed) == 21 and all(f"| `{each}` |" in page for each in ENTRIES)


# ---- The two theorems that fail as printed ----

def large_feature(name):
    return yaml.safe_load((ROOT / "data" / "counter_large_feature.yaml").read_text()) | {"catalogue": name}


def test_patil_theorem_1_fails_by_numpy_too(tmp_path):
    study = large_feature("patil2023.thm1")
    found = run(tmp_path, study).isel(case=0, t=-1, delta=0)
    truth = Linear(study).tail_mean_square(0.5 / 150 ** 2, 1000)
    assert found.exact_mean_square.sel(error="averaged") == pytest.approx(truth, rel=1e-9, abs=0)
    assert truth == pytest.approx(7.9e-7, rel=0.01)
    assert found.bound.sel(claim="patil2023.thm1") ** 2 == pytest.approx(8e-10, rel=1e-9, abs=0)
    assert found.verdict.sel(claim="patil2023.thm1") == REFUTED


def test_patil_theorem_2_fails_by_numpy_too(tmp_path):
    rng, w, mean = np.random.default_rng(1), np.zeros(4000), 0
    for j in range(1, 1001):
        mean = mean + (j > 500) * w / 500
        w = np.clip(w + 0.5 / 150 ** 2 * (rng.choice([-1, 1], len(w)) - 50 * w) * 100, -0.02, 0.02)
    share = np.mean(abs(mean) > (2 * np.log(20) ** 0.5 + 4) / 5000 / 500 ** 0.5)
    found = run(tmp_path, large_feature("patil2023.thm2"), "--set", "learner.project=0.02")
    found = found.isel(case=0, t=-1).sel(claim="patil2023.thm2", delta=0.05)
    assert found.verdict == REFUTED and share == pytest.approx(0.94, abs=0.015)
    assert found.exceedances / found.runs == pytest.approx(share, abs=0.03)


def test_patil_theorem_2_fails_for_its_start_too(tmp_path):
    rng, w, mean = np.random.default_rng(1), np.ones(200000), 0
    step, c = 0.99 / 1.01 ** 2, 0.99 * (0.75 * 0.01 + 0.25)
    for t in range(2, 15):
        here, there = np.where(rng.random((2, len(w))) < 0.25, 1, 0.1)
        w = np.clip(w + step * (0.01 * there - here) * w * here, -1, 1)
        mean = mean + (t > 7) * w / 7
    bound = 4 * np.exp(-6 * step * c) / (step * c * 7)
    found = run(tmp_path, ROOT / "data" / "counter_start.yaml").isel(case=0, t=-1, delta=0).sel(claim="patil2023.thm2")
    assert found.verdict == REFUTED and found.bound == pytest.approx(bound, rel=1e-12)
    assert np.mean(abs(mean) > bound) == pytest.approx(0.056, abs=0.002)
    assert found.exceedances / found.runs == pytest.approx(0.056, abs=0.006)


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["patil2023.thm1", "patil2023.thm2"])
def test_the_hunt_refutes_them_but_not_with_the_factor_phi_max(tmp_path, name):
    """Theorem 2 has a second fault, which shows only from another start than 0."""
    own = study_of(name)
    if name == "patil2023.thm2":
        del own["hunt"]["learner.start"]
    mended = {**ENTRIES[name], "name": "mended"}
    mended["where"] = {**mended["where"], "v": "r_max * phi_max + (1 + discount) * phi_max^2 * target_norm"}
    study = write(tmp_path, {**own, "catalogue": "fan2021", "claims": [mended]})
    assert "Found a counter-example" in call("hunt", study, "--claim", name, "-o", tmp_path / "worst.yaml").stdout
    assert (run(tmp_path, tmp_path / "worst.yaml").verdict.sel(claim=name) == REFUTED).any()
    assert "Found no counter" in call("hunt", study, "--claim", "mended", "-o", tmp_path / "worst.yaml").stdout


def test_a_start_that_is_only_nearly_forgotten_does_not_refute_hoeffding(tmp_path):
    study = {"runs": 200, "steps": 3, "chain": {"type": "two_state", "flip": 0.5}, "catalogue": "fan2021",
             "quadratic": {"A": [[[1 - 1e-13]]] * 2, "B": [[1], [1]]}, "learner": {"step": "1 / t"}}
    assert "b_range" in run(tmp_path, study).claim_note.sel(claim="fan2021.thm3").item()
