"""A short soak, and that the soak would notice a fault."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support import MIXBOUND, ROOT
from soak import trial, workers
from soak.library import Library

pytestmark = pytest.mark.thorough

LIBRARY = Path(MIXBOUND).with_name("libmixbound.so")


def test_a_short_soak_finds_no_fault():
    """Chance alone refutes a proved claim here less than once in 1e6 seeds."""
    done = subprocess.run([sys.executable, "-B", "-m", "soak", "0", "1", "--count", "400", "--library", LIBRARY],
                          cwd=ROOT / "tests", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    studies, refused, _, *undecided = next(line for line in done.stdout.splitlines()
                                           if line.startswith("all ordinary")).split()[2:]
    assert int(studies) > 150 and int(refused) < 0.05 * int(studies), done.stdout
    assert float(undecided[-1].rstrip("%")) < 3, done.stdout


class Biased(Library):
    """Runs each study with a slightly different lambda."""

    def __init__(self, factor):
        super().__init__(LIBRARY)
        self.factor = factor

    def run(self, study, options):
        given = study["learner"]["lambda"]
        learner = {**study["learner"],
                   "lambda": f"({given}) * {self.factor}" if isinstance(given, str) else given * self.factor}
        return super().run({**study, "learner": learner}, options)


@pytest.mark.parametrize("factor", [0.999, 1.001])
def test_the_soak_notices_a_small_bias(tmp_path, monkeypatch, factor):
    monkeypatch.chdir(tmp_path)
    scenarios = {number: trial.scenario_of(2, number) for number in range(40)}
    outcomes = [trial.try_study(Biased(factor), 2, number) for number, scenario in scenarios.items()
                if "finite kernel problem" in scenario.kinds and not scenario.hardships
                and "sweep" not in scenario.study]
    assert np.mean([bool(outcome.faults) for outcome in outcomes if not outcome.refusal]) > 0.8
    assert {kind for outcome in outcomes for kind, _ in outcome.faults} >= {
        "a true claim is exceeded (tight)", "a false claim is met (tight)", "a floor does not cover the miss"}


def test_a_crash_is_reported_with_its_study(monkeypatch):
    def try_study(_, seed, number):
        return os._exit(1) if number == 1 else trial.Outcome(trial.scenario_of(seed, number))
    monkeypatch.setattr(workers, "try_study", try_study)
    outcomes = dict(workers.outcomes(LIBRARY, 7, range(3), 1))
    assert [outcome.faults for outcome in outcomes.values()] == [[], [("a crash", "status 1")], []]
    assert str(outcomes[1].scenario) == str(trial.scenario_of(7, 1))
