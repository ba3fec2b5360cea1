"""Steps that overshoot: rounding that a rare run amplifies, and runs that overflow, refute no true claim."""

import numpy as np
import pytest

from support import HOLDS, REFUTED, UNDECIDED, call, records, root_variables, run, write

pytestmark = pytest.mark.thorough

# w* = 1 and there is no noise, so the sampling error is 0 on every path.
REALIZABLE = {"runs": 4000, "steps": 300, "delta": [0.001], "chain": {"type": "ar1", "correlation": 0.9999},
              "data": {"y": "x"}, "kernel": {"type": "linear"}, "learner": {"lambda": 0, "step": 0.3},
              "claims": [{"name": "c", "error": "sampling", "bound": 1e-3}]}
# The points are orthogonal, and the initial error lies along the first, where steps only shrink it.
INVARIANT = {"runs": 2000, "steps": 300, "exact": False, "chain": {"type": "two_state", "flip": [1e-5, 0.02]},
             "data": {"x": [[3, 4], [-20, 15]], "y": [1, 0]}, "kernel": {"type": "linear"},
             "learner": {"lambda": 0.1, "step": 0.01}}
ONE_STATE = {"runs": 16, "chain": {"type": "matrix", "matrix": [[1]]}}


def surely(error, bound):
    return {"claims": [{"name": "c", "error": error, "bound": bound, "holds": "surely"}]}


def verdict(results):
    return int(results.verdict.sel(claim="c")[0, 0])


@pytest.mark.parametrize("study", [REALIZABLE, INVARIANT | surely("initial", "1.01 * r1")])
def test_a_rare_burst_of_rounding_refutes_nothing(tmp_path, study):
    results = run(tmp_path, study)
    claim, = study["claims"]
    assert results.largest.sel(error=claim["error"]).max() > 1e10
    assert results.strained[0, -1] > 0
    assert verdict(results) == UNDECIDED
    assert "amplified the rounding" in call("summary", tmp_path / "out.h5").stdout
    retested = call("summary", tmp_path / "out.h5", "--claim", f"{claim['error']} <= 100", "--holds", "surely",
                    "--format", "csv")
    assert {record["verdict"] for record in records(retested.stdout)} == {"undecided"}


def test_a_rare_burst_of_the_true_error_refutes(tmp_path):
    """With a label at the second point too, the error has a part along it, which grows fivefold at each visit."""
    results = run(tmp_path, INVARIANT | {"data": {"x": [[3, 4], [-20, 15]], "y": [1, 1]}} | surely("initial", "1e10"))
    assert 0 < results.exceedances.sel(claim="c").max() <= results.strained[0, -1] < 20
    assert verdict(results) == REFUTED


def test_strained_runs_are_counted_alike_in_any_split(tmp_path):
    run(tmp_path, REALIZABLE | {"runs": 1000}, name="whole.h5")
    run(tmp_path, REALIZABLE | {"runs": 501}, "--threads", 1, name="parts.h5")
    call("run", write(tmp_path, REALIZABLE | {"runs": 1000}), "-o", tmp_path / "parts.h5")
    assert root_variables(tmp_path / "parts.h5") == root_variables(tmp_path / "whole.h5")


@pytest.mark.parametrize("study", [
    # Each run leaves the first state within 2,000 steps, and then falls tenfold at every step.
    {"runs": 16, "steps": 3000, "times": [1, 3000], "exact": False, "learner": {"step": 0.9},
     "chain": {"type": "matrix", "matrix": [[0.99, 0.01], [0, 1]], "start": 0},
     "quadratic": {"A": [1e4, 1], "B": [-1, -1]}} | surely("initial", "1"),
    # The error doubles 1,199 times, halves 2,791 times, and doubles 9 times.
    ONE_STATE | {"steps": 4000, "times": [1, 4000], "quadratic": {"A": [1], "B": [-1]},
                 "learner": {"step": "0.5 + 2.5 * min(1, max(0, 1200 - t) + max(0, t - 3990))"}}
    | surely("initial", "1"),
    # The error is 2^(t - 1), and its coefficient is 1e100 times that.
    ONE_STATE | {"steps": 900, "data": {"y": [1]}, "kernel": {"type": "gaussian", "length": 1, "scale": 1e-100},
                 "learner": {"lambda": 0, "step": 3e100}} | surely("prediction", "2^t"),
    INVARIANT | {"runs": 16, "steps": 3000, "times": [1, 3000], "chain": {"type": "two_state", "flip": 0.5}}
    | surely("initial", "1.01 * r1")])
def test_an_overflow_that_may_mislead_refutes_nothing(tmp_path, study):
    results = run(tmp_path, study)
    assert np.isinf(results.largest.sel(error=study["claims"][0]["error"])[0, -1])
    assert verdict(results) == UNDECIDED


def test_an_overflow_under_noise_refutes(tmp_path):
    study = INVARIANT | {"runs": 16, "steps": 3000, "times": [1, 3000], "chain": {"type": "two_state", "flip": 0.5},
                         "data": INVARIANT["data"] | {"noise": {"type": "sign", "size": 1}}}
    assert verdict(run(tmp_path, study | surely("sampling", "1e100"))) == REFUTED


def test_early_overshooting_leaves_a_loose_claim_decided(tmp_path):
    study = {"runs": 200, "steps": 1000, "delta": [0.1], "chain": {"type": "ar1", "correlation": 0.5, "dimension": 2},
             "data": {"y": "sin(x1)"}, "kernel": {"type": "linear"}, "learner": {"lambda": 0.1, "step": "1 / t"},
             "claims": [{"name": "c", "error": "total", "bound": "10 * (1 + 1e9 / t^5)"}]}
    assert verdict(run(tmp_path, study)) == HOLDS
