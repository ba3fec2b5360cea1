"""The search for counter-examples."""

import signal
import subprocess

import numpy as np
import pytest
import yaml

from support import DATA, HOLDS, MIXBOUND, REFUTED, TWO_STATES, UNDECIDED, call, run, stationary, write

pytestmark = pytest.mark.thorough

EXTREME = {"kernel.scale": [1e-30, 1e30], "learner.lambda": [1e-30, 1e30], "kernel.length": [1e-3, 1e9],
           "data.y": [-1, 1], "data.noise.size": [0, 1], "learner.theta": [0.01, 1], "chain.matrix": "free"}
THREE_STATES = DATA / "hunt_three_states.yaml"


def hunt(folder, study, claim, *flags):
    output = call("hunt", study, "--claim", claim, "-o", folder / "worst.yaml", *flags).stdout
    return " ".join(output.split()), run(folder, folder / "worst.yaml").isel(case=0)


@pytest.mark.parametrize("claim", ["published.initial", "published.sampling"])
def test_it_breaks_a_published_claim(tmp_path, claim):
    assert (run(tmp_path, DATA / "hunt.yaml").verdict.sel(claim=claim) == HOLDS).all()
    account, results = hunt(tmp_path, DATA / "hunt.yaml", claim, "--threads", 5)
    found = (tmp_path / "worst.yaml").read_text()
    assert (results.verdict.sel(claim=claim) == REFUTED).any() and "fresh seed 2" in account
    assert len(found) < 600 and results.steps < 100 and yaml.safe_load(found)["seed"] == 2
    hunt(tmp_path, DATA / "hunt.yaml", claim, "--threads", 1)
    assert (tmp_path / "worst.yaml").read_text() == found


def test_it_finds_a_slow_chain_for_a_claim_without_t_mix(tmp_path):
    flags = ["--set", "hunt={chain.matrix: free}", "--tries", 200]
    assert (run(tmp_path, DATA / "hunt.yaml").verdict.sel(claim="without_t_mix") == HOLDS).all()
    results = hunt(tmp_path, DATA / "hunt.yaml", "without_t_mix", *flags)[1]
    assert (results.verdict.sel(claim="without_t_mix") == REFUTED).any() and results.t_mix > 10


def failing_share(study, delta, runs=4000):
    """The share of runs beyond the three-state study's bound at the last t, by a naive simulation."""
    matrix, x, y = (np.array(part, float) for part in (study["chain"]["matrix"], *map(study["data"].get, "xy")))
    scale, lam, theta = study["kernel"].get("scale", 1), study["learner"]["lambda"], study["learner"]["theta"]
    gram, mass = scale * np.exp(-(x[:, None] - x) ** 2 / 2), stationary(matrix)
    target = np.linalg.solve(mass[:, None] * gram + lam * np.eye(len(x)), mass * y)
    random = np.random.default_rng(1)
    state, sampled = random.choice(len(x), runs, p=mass), np.tile(target, (runs, 1))
    for t in range(1, study["steps"]):
        gamma = t ** -theta / (scale + lam)
        residual = (sampled * gram[state]).sum(1) - y[state]
        sampled *= 1 - gamma * lam
        sampled[np.arange(runs), state] -= gamma * residual
        state = (random.random((runs, 1)) > matrix.cumsum(1)[state, :-1]).sum(1)
    errors = np.sqrt(((sampled - target) @ gram * (sampled - target)).sum(1))
    return np.mean(errors > 10 * abs(y).max() * study["steps"] ** (-theta / 2) / np.sqrt(delta))


@pytest.mark.parametrize("seed", range(1, 11))
def test_it_shows_a_failure_on_three_states(tmp_path, seed):
    """The simulation must be five standard errors above delta, which a true claim is for under one seed in 1e4."""
    account = call("hunt", THREE_STATES, "--claim", "mine", "--set", f"seed={seed}", "--threads", 1,
                   "-o", tmp_path / "worst.yaml").stdout
    found = yaml.safe_load((tmp_path / "worst.yaml").read_text())
    assert f"confirmed it on the fresh seed {seed + 1}." in account and found["seed"] == seed + 1
    assert any(failing_share(found, delta) > delta + 5 * np.sqrt(delta / 4000) for delta in found["delta"])


@pytest.mark.parametrize("holds", ["probably", "uniformly", "surely"])
def test_the_study_reproduces_the_verdict_whatever_the_threads(tmp_path, holds):
    study = yaml.safe_load(THREE_STATES.read_text())
    study["claims"][0]["holds"] = holds
    study = write(tmp_path, {**study, "runs": 200, "delta": 0.05})
    assert (run(tmp_path, study).verdict.sel(claim="mine") == HOLDS).all()
    account, results = hunt(tmp_path, study, "mine", "--threads", 1)
    assert results.verdict.sel(claim="mine") == REFUTED
    first = results.exceedances.sel(claim="mine", t=results.refuted_t.sel(claim="mine").item()).item()
    count = results.exceedances_any.sel(claim="mine").item() if holds == "uniformly" else first
    assert f"{count:,.0f} of {results.runs.item():,.0f} runs exceed" in account
    assert hunt(tmp_path, study, "mine", "--threads", 5)[0] == account


def one_draw(folder, chances, values, **claim):
    """One step from the target lands on the value drawn, so the error at t = 2 is its distance from their mean."""
    return write(folder, {"runs": 200, "steps": 2, "delta": 0.05, "learner": {"theta": 0.75},
                          "chain": {"type": "matrix", "matrix": [chances] * len(chances)},
                          "quadratic": {"A": [1] * len(chances), "B": values}, "hunt": {"learner.theta": [0.6, 0.9]},
                          "claims": [{"name": "mine", "error": "sampling", **claim}]})


@pytest.mark.parametrize("holds", ["probably", "uniformly"])
@pytest.mark.parametrize("share, verdict, words", [(0.06, REFUTED, "confirmed it on the fresh seed 2"),
                                                   (0.05, UNDECIDED, "too few to tell that share from delta"),
                                                   (0.04, HOLDS, "Found no counter-example")])
def test_the_confirmation_gets_the_runs_that_it_needs(tmp_path, holds, share, verdict, words):
    """200 runs decide none of these. Each fails by chance for at most about one seed in 300."""
    study = one_draw(tmp_path, [1 - share, share], [0, 1], bound=0.5, holds=holds)
    account, results = hunt(tmp_path, study, "mine", "--threads", 1)
    assert results.verdict.sel(claim="mine") == verdict and results.runs > 200 and words in account
    assert ("no counter-example" in account) == (verdict == HOLDS)
    assert (results.runs == 2000 * 200) == (verdict == UNDECIDED)
    assert hunt(tmp_path, study, "mine", "--threads", 3)[0] == account


def test_it_says_when_the_floor_is_in_the_way(tmp_path):
    """Every error is exactly the bound, and doubles near 1e12 are 1e-4 apart."""
    study = one_draw(tmp_path, [0.25] * 4, [1e12, 1e12, 1e12 + 1, 1e12 + 1], bound=0.5)
    account, results = hunt(tmp_path, study, "mine", "--tries", 8)
    assert results.verdict.sel(claim="mine") == UNDECIDED and results.runs == 200
    assert "undecided" in account and "numerical floor" in account and "no counter-example" not in account


def test_a_rare_path_is_not_lost(tmp_path):
    """The search's 1,024 runs miss the path for one seed in 170."""
    study = one_draw(tmp_path, [0.4975, 0.4975, 0.005], [1, -1, 1.5], bound=1.2, holds="surely")
    account, results = hunt(tmp_path, study, "mine", "--tries", 48)
    assert results.verdict.sel(claim="mine") == REFUTED and "keeps the search's seed 1" in account


@pytest.mark.parametrize("claim", ["proved.initial", "proved.sampling"])
@pytest.mark.parametrize("quadratic", [False, True])
def test_it_never_breaks_a_proved_claim(tmp_path, claim, quadratic):
    study = {**TWO_STATES, "steps": 300, "delta": [0.5, 0.05], "hunt": EXTREME}
    if quadratic:
        del study["data"], study["kernel"]
        study.update(quadratic={"A": [[[1, 0], [0, 0.5]]] * 2, "B": [[1, 0], [0, 1]]}, learner={"theta": 0.75},
                     hunt={"quadratic.A": [1e-12, 1e3], "quadratic.B": [-1, 1], "chain.matrix": "free"})
    account, results = hunt(tmp_path, write(tmp_path, study), claim, "--tries", 1500, "--threads", 1)
    assert "no proof" in account and (results.verdict.sel(claim=claim) != REFUTED).all()
    assert results.slack.sel(claim=claim).min() < 1.1


def test_it_never_breaks_the_moment_bound(tmp_path):
    """Markov's inequality is nearly attained when a state has mass delta. A false alarm has a chance below 0.001."""
    study = {**TWO_STATES, "chain": {"type": "matrix", "matrix": [[0.9, 0.1], [0.3, 0.7]]}, "steps": 10, "delta": 0.1,
             "hunt": {"chain.matrix": "free", "data.noise.size": [0, 1], "learner.lambda": [1e-3, 1e3]}}
    account, results = hunt(tmp_path, write(tmp_path, study), "moment.sampling", "--tries", 400, "--threads", 1)
    assert "no proof" in account and results.verdict.sel(claim="moment.sampling") != REFUTED
    assert results.slack.sel(claim="moment.sampling") < 1.3


def test_a_signal_keeps_the_best(tmp_path):
    process = subprocess.Popen([MIXBOUND, "hunt", DATA / "hunt.yaml", "--claim", "proved.sampling", "--tries", "1e6",
                                "-o", tmp_path / "worst.yaml"], stderr=subprocess.PIPE, text=True)
    next(line for line in process.stderr if "least slack so far" in line)
    process.send_signal(signal.SIGINT)
    assert "best instance so far" in process.communicate(timeout=60)[1] and process.returncode == 75
    call("check", tmp_path / "worst.yaml")
