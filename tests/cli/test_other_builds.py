"""Files that a build with other bounds, floors or targets wrote. Such a file is made from a study that really has the
other bound or labels, and is then given the text of today's study."""

import json
import os
import shutil
import signal
import struct
import zlib

import h5py
import numpy as np
import pytest
import xarray

from support import HOLDS, REFUTED, ROOT, TWO_STATES, call, records, root_variables, run
from test_batches import MPI, mpirun, runs_in, start, wait_for

pytestmark = pytest.mark.thorough

STUDY = {**TWO_STATES, "runs": 640, "steps": 100, "times": 6, "keep_runs": True, "delta": [0.1],
         "data": {"x": [0, 1], "y": [0.5, -0.5], "noise": {"type": "uniform", "size": 1}}}
BOUND = "0.55 * t^-0.1"
MODES = ["probably", "uniformly", "surely"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def claiming(bound, **changes):
    return {**STUDY, "claims": [{"name": mode, "error": "sampling", "bound": bound, "holds": mode} for mode in MODES],
            **changes}


def reseal(path, edit):
    with h5py.File(path, "r+") as file:
        edit(file)
    image = path.read_bytes()
    image += b"MIXBOUND" + struct.pack("<QI", len(image), 1)
    path.write_bytes(image + struct.pack("<I", zlib.crc32(image)))


def disguise(folder, made_with, study, *flags, edit=lambda file: None, version=1, name="old.h5"):
    """Leaves study.yaml with `study`, and a file that names that study but holds the work of another."""
    run(folder, made_with, *flags, name=name)
    text = run(folder, study, "--shard", "9999/10000", name="text.h5").attrs["study"]
    os.remove("text.h5")

    def change(file):
        file.attrs["study"] = text
        file.attrs["bounds_version"] = version or file.attrs["bounds_version"]
        edit(file)
    reseal(folder / name, change)


def exact_counts(results, factor=1):
    """At each t and at any t, from the runs themselves."""
    crossed = (results.run_errors.sel(error="sampling") > factor * results.bound.sel(claim=MODES)).squeeze()
    return crossed.sum("run").transpose("claim", "t").values, crossed.any("t").sum("run").values


@pytest.mark.parametrize("command", ["run", "merge", "merge in reverse"])
@pytest.mark.parametrize("old_bound", [f"0.5 * {BOUND}", f"0.999 * {BOUND}", f"1.001 * {BOUND}", f"9 * {BOUND}",
                                       "0.9 * t^-0.3"])
def test_counts_under_a_changed_bound_are_limits(tmp_path, old_bound, command):
    disguise(tmp_path, claiming(old_bound), claiming(BOUND), "--shard", "0/2")
    if command == "run":
        assert "again" not in call("run", "study.yaml", "-o", "old.h5").stderr
    else:
        call("run", "study.yaml", "--shard", "1/2", "-o", "new.h5")
        call("merge", "-o", "all.h5", *["old.h5", "new.h5"][::1 if command == "merge" else -1])
    found = xarray.load_dataset("old.h5" if command == "run" else "all.h5")
    fresh = run(tmp_path, claiming(BOUND))
    for name in ("bound", "run_errors", "quantiles"):
        xarray.testing.assert_equal(found[name], fresh[name])
    (exact, ever), (fewer, _), (more, _) = (exact_counts(found, factor) for factor in (1, 1.004, 0.996))
    mine, truth = found.sel(claim=MODES).squeeze(), fresh.sel(claim=MODES).squeeze()
    assert 0 < exact.max() < ever.max() < 640
    assert np.all((fewer <= mine.exceedances.values) & (mine.exceedances.values <= exact))
    assert np.all((exact <= mine.near_exceedances.values) & (mine.near_exceedances.values <= more))
    assert np.all((fewer.max() <= mine.exceedances_any.values) & (mine.exceedances_any.values <= ever))
    assert np.all((mine.verdict == truth.verdict) | (mine.verdict == 2))
    assert np.all(mine.recounted.values >= (mine.exceedances != mine.near_exceedances).any("t").values)
    assert mine.factor_low[1] <= truth.factor[1] <= mine.factor_high[1]
    assert not found.recounted.drop_sel(claim=MODES).any()


def test_an_old_count_stays_where_it_is_the_better_limit(tmp_path):
    for scale, kept in (1.00001, "exceedances"), (0.99999, "near_exceedances"):
        disguise(tmp_path, claiming(f"{scale} * {BOUND}", runs=4000), claiming(BOUND, runs=4000))
        before = xarray.load_dataset("old.h5")
        call("run", "study.yaml", "-o", "old.h5")
        after = xarray.load_dataset("old.h5")
        np.testing.assert_array_equal(after[kept], before[kept])
        assert (after.exceedances < after.near_exceedances).any()


def test_a_uniform_claim_is_not_held_on_stale_counts(tmp_path):
    disguise(tmp_path, claiming("100"), claiming("0.01"))
    assert (xarray.load_dataset("old.h5").verdict.sel(claim=MODES) == HOLDS).all()
    call("run", "study.yaml", "-o", "old.h5")
    found = xarray.load_dataset("old.h5").sel(claim=MODES)
    assert (found.verdict == REFUTED).all() and (found.exceedances_any == 640).all()


def test_a_wider_floor_takes_back_a_refutation(tmp_path):
    def overcount(file):  # a floor of -50% makes thresholds at half the bound
        file["state/wide_bound"][0, -3:, ..., 1] += 1
        file["state/floor_parts"][0, 1, :, 0] = -0.5
    largest = float(run(tmp_path, STUDY).largest.sel(error="sampling").max())
    disguise(tmp_path, claiming(repr(0.6 * largest)), claiming(repr(1.2 * largest)), edit=overcount)
    assert xarray.load_dataset("old.h5").verdict.sel(claim="surely") == REFUTED
    call("run", "study.yaml", "-o", "old.h5")
    assert xarray.load_dataset("old.h5").verdict.sel(claim="surely") == HOLDS


@pytest.mark.parametrize("share", [0, 3e-16, -3e-16, 1e-12, -1e-12])
def test_rounding_costs_no_exactness(tmp_path, share):
    """Labels that differ by rounding move r1, the bounds and the errors; proved.initial is tight at t = 1."""
    rounded = {**STUDY["data"], "y": [0.5 * (1 + share), -0.5 * (1 + share)]}
    disguise(tmp_path, claiming(f"{1 - share!r} * {BOUND}", data=rounded), claiming(BOUND), "--shard", "1/2")
    call("run", "study.yaml", "-o", "old.h5")
    run(tmp_path, claiming(BOUND))
    found, fresh = root_variables("old.h5"), root_variables("out.h5")
    names = ["exceedances", "near_exceedances", "exceedances_any", "verdict", "recounted"] if share else fresh
    assert all(found[name] == fresh[name] for name in names)


PLANE = {**STUDY, "chain": {"type": "two_state", "flip": 0.3}, "data": {"x": [[0, 0], [1, 1]], "y": [1, 0]}}
MIRRORED = {**PLANE, "data": {**PLANE["data"], "y": [0, 1]}}  # another target, with all the same constants


@pytest.mark.parametrize("prefix", [[], mpirun(2)], ids=["alone", "mpi"])
@pytest.mark.parametrize("labels", [[0, 1], [2, 0], [1.0001, 0]])
def test_runs_from_a_wrong_target_are_made_again(tmp_path, labels, prefix):
    disguise(tmp_path, {**PLANE, "data": {**PLANE["data"], "y": labels}}, PLANE, "--shard", "0/2")
    said = call("run", "study.yaml", "-o", "old.h5", "--shard", "1/2", prefix=prefix, env=MPI).stderr
    assert "wrong target" in said and "made again" in said
    run(tmp_path, PLANE)
    assert root_variables("old.h5") == root_variables("out.h5")
    assert sorted(os.listdir()) == ["old.h5", "out.h5", "study.yaml"]


def test_only_the_wrong_cases_are_made_again(tmp_path):
    right, wrong = ({**STUDY, "sweep": {"learner.lambda": [0.1, value]}} for value in (0.2, 0.3))
    disguise(tmp_path, wrong, right, edit=lambda file: file["run_errors"].__setitem__((0, 5, 0, 0), 77))
    assert "in case 1;" in call("run", "study.yaml", "-o", "old.h5").stderr
    found, fresh = xarray.load_dataset("old.h5"), run(tmp_path, right)
    assert found.run_errors[0, 5, 0, 0] == 77
    xarray.testing.assert_equal(found.isel(case=1), fresh.isel(case=1))


def test_the_old_file_stays_until_the_new_one_is_whole(tmp_path):
    long = {"runs": 6400, "steps": 20000, "exact": False}
    disguise(tmp_path, {**MIRRORED, **long}, {**PLANE, **long}, "--shard", "0/100")
    before = (tmp_path / "old.h5").read_bytes()
    process = start("study.yaml", "-o", "old.h5", "--threads", "1", "--checkpoint-every", "0.01")
    wait_for(lambda: os.path.exists("old.h5.redo") and runs_in("old.h5.redo") > 0)
    process.send_signal(signal.SIGTERM)
    assert "saved in 'old.h5.redo'" in process.communicate(timeout=60)[1]
    assert (tmp_path / "old.h5").read_bytes() == before
    call("run", "study.yaml", "-o", "old.h5")
    run(tmp_path, {**PLANE, **long})
    assert root_variables("old.h5") == root_variables("out.h5") and not os.path.exists("old.h5.redo")


@pytest.mark.parametrize("version", [1, None])
def test_merge_refuses_parts_with_different_targets(tmp_path, version):
    flipped = {**STUDY, "data": {**STUDY["data"], "y": [-0.5, 0.5]}}  # the target changes sign, and keeps its norm
    disguise(tmp_path, flipped, STUDY, "--shard", "0/2", version=version)
    call("run", "study.yaml", "--shard", "1/2", "-o", "new.h5")
    for parts in (["old.h5", "new.h5"], ["new.h5", "old.h5"]):
        said = call("merge", "-o", "all.h5", *parts, status=2).stderr
        assert "another target" in said and "old.h5" in said and "new.h5" in said and not os.path.exists("all.h5")


def test_the_released_shard_with_a_wrong_target(tmp_path):
    shutil.copyfile(ROOT / "tests" / "fixtures" / "format1_wrong_target.h5", "old.h5")
    (tmp_path / "study.yaml").write_text(xarray.load_dataset("old.h5").attrs["study"])
    call("run", "study.yaml", "--shard", "1/2", "-o", "new.h5")
    assert call("merge", "-o", "all.h5", "new.h5", "old.h5", status=2).stderr.startswith("old.h5: this part has ano")
    assert "wrong target" in call("run", "study.yaml", "-o", "old.h5").stderr
    assert run(tmp_path, tmp_path / "study.yaml").r1 == pytest.approx(0.5 ** 0.5)
    assert root_variables("old.h5") == root_variables("out.h5")


def refuse_then_mend(folder, study, cause):
    """old.h5 is shard 0/2 of the study."""
    call("run", "study.yaml", "--shard", "1/2", "-o", "new.h5")
    for parts in (["old.h5", "new.h5"], ["new.h5", "old.h5"]):
        said = call("merge", "-o", "all.h5", *parts, status=2).stderr
        assert said.startswith("old.h5: another build") and cause in said and not os.path.exists("all.h5")
    assert "made again" in call("run", "study.yaml", "--shard", "0/2", "-o", "old.h5").stderr
    call("merge", "-o", "all.h5", "old.h5", "new.h5")
    fresh = run(folder, study)
    assert root_variables("all.h5") == root_variables("out.h5")
    return fresh


@pytest.mark.parametrize("version", [1, 1000])
def test_merge_refuses_other_runs_of_the_same_target(tmp_path, version):
    study = {**STUDY, "runs": 64}
    disguise(tmp_path, {**study, "seed": 77}, study, "--shard", "0/2", version=version)
    refuse_then_mend(tmp_path, study, "runs that were made again")


def test_merge_refuses_the_released_shard_that_overflowed(tmp_path):
    """The error is 2^(t - 1), which commit 7901f2f took for infinite from 1e154 on."""
    shutil.copyfile(ROOT / "tests" / "fixtures" / "format1_overflow.h5", "old.h5")
    old = xarray.load_dataset("old.h5")
    (tmp_path / "study.yaml").write_text(old.attrs["study"])
    assert old.verdict.sel(claim="c0") == REFUTED
    assert refuse_then_mend(tmp_path, tmp_path / "study.yaml", "overflowed").verdict.sel(claim="c0") == HOLDS


def test_views_say_that_an_earlier_build_judged_the_file(tmp_path):
    def warned():
        """For each view, whether it has the warning."""
        views = [call("summary", "old.h5").stdout, call("summary", "old.h5", "--claim", "total <= 9").stdout,
                 call("merge", "-o", "copy.h5", "old.h5", "--force").stdout,
                 call("report", "old.h5", "-o", "page.html").stderr, (tmp_path / "page.html").read_text()]
        numbers = call("plot", "old.h5", "--figure", "errors", "--format", "csv")
        views += [numbers.stderr, numbers.stdout.splitlines()[-1]]
        for form, parse in ("csv", records), ("json", json.loads):
            result = call("summary", "old.h5", "--format", form)
            views += [result.stderr, *(row["note"] for row in parse(result.stdout))]
        return {"An earlier build judged" in view and "mixbound run" in " ".join(view.split()) for view in views}
    shutil.copyfile(ROOT / "tests" / "fixtures" / "format1_keep_runs.h5", "old.h5")
    (tmp_path / "study.yaml").write_text(xarray.load_dataset("old.h5").attrs["study"])
    assert warned() == {True}
    call("run", "study.yaml", "-o", "old.h5")
    assert warned() == {False}
