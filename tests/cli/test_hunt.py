"""The search for counter-examples."""

import signal
import subprocess

import pytest
import yaml

from support import DATA, HOLDS, MIXBOUND, REFUTED, TWO_STATES, call, run, write

EXTREME = {"kernel.scale": [1e-30, 1e30], "learner.lambda": [1e-30, 1e30], "kernel.length": [1e-3, 1e9],
           "data.y": [-1, 1], "data.noise.size": [0, 1], "learner.theta": [0.01, 1], "chain.matrix": "free"}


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


@pytest.mark.parametrize("claim", ["proved.initial", "proved.sampling"])
@pytest.mark.parametrize("quadratic", [False, True])
def test_it_never_breaks_a_proved_claim(tmp_path, claim, quadratic):
    study = {**TWO_STATES, "steps": 300, "delta": [0.5, 0.05], "hunt": EXTREME}
    if quadratic:
        del study["data"], study["kernel"]
        study.update(quadratic={"A": [[[1, 0], [0, 0.5]]] * 2, "B": [[1, 0], [0, 1]]}, learner={"theta": 0.75},
                     hunt={"quadratic.A": [1e-12, 1e3], "quadratic.B": [-1, 1], "chain.matrix": "free"})
    account, results = hunt(tmp_path, write(tmp_path, study), claim, "--tries", 1500)
    assert "no proof" in account and (results.verdict.sel(claim=claim) != REFUTED).all()
    assert results.slack.sel(claim=claim).min() < 1.1


def test_a_signal_keeps_the_best(tmp_path):
    process = subprocess.Popen([MIXBOUND, "hunt", DATA / "hunt.yaml", "--claim", "proved.sampling", "--tries", "1e6",
                                "-o", tmp_path / "worst.yaml"], stderr=subprocess.PIPE, text=True)
    next(line for line in process.stderr if "least slack so far" in line)
    process.send_signal(signal.SIGINT)
    assert "best instance so far" in process.communicate(timeout=60)[1] and process.returncode == 75
    call("check", tmp_path / "worst.yaml")
