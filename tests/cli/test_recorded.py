"""`errors:` records fewer errors, and changes nothing about those that it records."""

import numpy as np
import pytest

from support import HOLDS, REFUTED, TWO_STATES, call, root_variables, run, write

pytestmark = pytest.mark.thorough

BASE = {**TWO_STATES, "runs": 48, "steps": 200, "times": 6, "keep_runs": True,
        "learner": {"lambda": 0.1, "theta": 0.75, "average": "tail"}}
NOISY = {"data": {"y": "sin(6 * x)", "noise": {"type": "normal", "size": 0.5}}}
CYCLE = {**BASE, **NOISY, "chain": {"type": "cycle", "states": 20, "lazy": 0.4}, "kernel": {"type": "laplace"}}
CIRCLE = {**BASE, **NOISY, "chain": {"type": "circle", "step": 0.2}}
QUADRATIC = {**{key: value for key, value in BASE.items() if key not in ("data", "kernel")},
             "quadratic": {"A": [[[1, 0.5], [0, 0.4]], [[0.3, 0], [0.1, 1]]], "B": [[1, 0], [0, 2]]},
             "learner": {"theta": 0.75, "average": "all"}}
ENGINES = {"lanes": BASE, "simd": CYCLE, "features": CYCLE, "blas": CYCLE, "quadratic": QUADRATIC, "basis": CIRCLE,
           "expansion": CIRCLE, "tree": {**CIRCLE, "kernel": {"type": "laplace"}}}


@pytest.mark.parametrize("engine", ENGINES)
def test_each_error_is_what_the_whole_study_records(tmp_path, engine):
    whole = run(tmp_path, ENGINES[engine], "--engine", engine)
    for names in (["initial"], ["sampling"], ["total"], ["averaged"], ["sampling", "prediction"]):
        found = run(tmp_path, {**ENGINES[engine], "errors": names[::-1]}, "--engine", engine)
        assert list(found.error.values) == names
        for variable in ("run_errors", "exact_mean_square", "floor"):
            np.testing.assert_allclose(found[variable], whole[variable].sel(error=names), rtol=1e-7)


def test_a_built_in_claim_about_another_error_is_not_applicable(tmp_path):
    study = {**BASE, "runs": 2000, "errors": ["sampling"]}
    results = run(tmp_path, study)
    assert (results.verdict.sel(claim=["proved.initial", "published.initial"]) == 0).all()
    assert (results.verdict.sel(claim=["proved.sampling", "moment.sampling"]) == HOLDS).all()
    assert np.isnan(results.exact_bias).all()
    assert "leaves that error out" in call("check", tmp_path / "study.yaml").stdout
    assert "initial" in call("summary", tmp_path / "out.h5", "--claim", "initial <= 1", status=2).stderr
    call("report", tmp_path / "out.h5", "-o", tmp_path / "page.html")


def test_a_users_claim_brings_its_error(tmp_path):
    claim = {"name": "mine", "error": "total", "bound": "1e-9"}
    results = run(tmp_path, {**BASE, "errors": ["sampling"], "claims": [claim]})
    assert list(results.error.values) == ["sampling", "total"]
    assert (results.verdict.sel(claim="mine") == REFUTED).all()


def test_a_file_goes_on_only_with_its_own_errors(tmp_path):
    study = write(tmp_path, {**BASE, "errors": ["total", "sampling"]})
    call("run", study, "-o", tmp_path / "whole.h5")
    call("run", study, "-o", tmp_path / "grown.h5", "--set", "runs=21")
    call("run", study, "-o", tmp_path / "grown.h5", "--set", "errors=[sampling, total]")
    assert root_variables(tmp_path / "grown.h5") == root_variables(tmp_path / "whole.h5")
    assert "errors" in call("run", study, "-o", tmp_path / "grown.h5", "--set", "errors=[total]", status=2).stderr


@pytest.mark.parametrize("changes, words", [
    ({"errors": []}, "errors is empty"),
    ({"errors": ["samplng"]}, "sampling"),
    ({"errors": ["averaged"], "learner": TWO_STATES["learner"]}, "needs learner.average"),
    ({**CIRCLE, "errors": ["initial"], "learner": {"lambda": 0, "theta": 0.5}}, "none that can be measured")])
def test_a_list_that_cannot_be_recorded_is_refused(tmp_path, changes, words):
    assert words in call("check", write(tmp_path, {**BASE, **changes}), status=2).stderr
