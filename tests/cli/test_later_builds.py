"""Released files in a build whose constants, errors or claims have changed since. The later build is real: it is the
recipe of docs/extending-claims.md and a few more changes, linked with the objects of the build under test."""

import shutil
import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray

import support
from relink import code_in, patched, relink
from support import HOLDS, MIXBOUND, ROOT, TWO_STATES, UNDECIDED, call, records, root_variables, run
from test_other_builds import reseal

pytestmark = pytest.mark.thorough

TIGHT = ["tight.probably", "tight.uniformly"]
CLAIM = """
const mxb_claim mxb_{0}_{1} = {{.name = "{0}.{1}", .error = {2}, .statistic = {3}, .bound = "{4}"}};"""
STATISTICS = ["quantiles", "quantiles_low", "quantiles_high", "mean_square", "mean_square_se", "largest", "floor",
              "exact_mean_square", "diverged", "runs"]
COUNTS = ["exceedances", "near_exceedances", "exceedances_any"]


def later_sources():
    """Additions go first, so that every position moves. One constant and one claim go, and one bound changes."""
    function, fact, claim, row = code_in("extending-claims.md")
    function += "static mxb_answer times(const mxb_problem *p) { return (mxb_answer){(double)p->times}; }\n"
    fact += '{"recorded", "times that are recorded", .from_problem = times},\n'
    more = [("tight", mode, "MXB_SAMPLING", f"MXB_{mode.upper()}", "0.25 * t^-0.1")
            for mode in ("probably", "uniformly")]
    more += [("loose", "averaged", "MXB_AVERAGED", "MXB_PROBABLY", "1e3"),
             ("loose", "total", "MXB_TOTAL", "MXB_PROBABLY", "r1 + reach + states")]
    row += "".join(f"ROW(mxb_{family}_{name}) " for family, name, *_ in more)
    return {
        "facts/table.c": patched("facts/table.c", (r"const mxb_fact mxb_facts\[\] = \{\n", f"{function}@{fact}"),
                                 (r'\{"pi_min".*\n', "")),
        "claim/built_in.c": patched("claim/built_in.c", (r"ROW\(mxb_proved_initial\)", ""),
                                    (r"ROW\(mxb_sketched_initial\)", ""),
                                    (r"ROW\(mxb_published_initial\)", f"{row} ROW(mxb_proved_initial) @")),
        "claim/moment.c": patched("claim/moment.c", (r"mxb_wide_of\(", "@0.5 * ")),
        "claim/crude.c": claim + "".join(CLAIM.format(*fields) for fields in more)}


@pytest.fixture(scope="module")
def later_program(tmp_path_factory):
    return relink(tmp_path_factory.mktemp("later"), later_sources())


@pytest.fixture
def later(later_program, monkeypatch):
    monkeypatch.setattr(support, "MIXBOUND", later_program)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def released(name):
    """Leaves old.h5, with its study and its input."""
    shutil.copyfile(ROOT / "tests" / "fixtures" / f"format1_{name}.h5", "old.h5")
    with h5py.File("old.h5") as file:
        Path("study.yaml").write_text(file.attrs["study"])
        if "state/input_name" in file:
            Path(file["state/input_name"][0].decode()).write_bytes(file["state/input"][:].tobytes())
    return xarray.load_dataset("old.h5")


def finish(command):
    """Adds the runs that a released shard lacks, and returns the whole."""
    if command == "run":
        assert "again" not in call("run", "study.yaml", "-o", "old.h5").stderr
        return xarray.load_dataset("old.h5")
    call("run", "study.yaml", "--shard", "0/3", "-o", "a.h5")
    call("run", "study.yaml", "--shard", "2/3", "-o", "b.h5")
    call("merge", "-o", "all.h5", *["old.h5", "a.h5", "b.h5"][::1 if command == "merge" else -1])
    return xarray.load_dataset("all.h5")


def assert_close(found, fresh, names):
    for name in names:
        np.testing.assert_allclose(found[name], fresh[name], rtol=1e-9, err_msg=name)


def assert_as_fresh(found, fresh):
    """Counts are those of a fresh run; where they are marked as recounted, they are limits that decide no more."""
    assert list(found.claim.values) == list(fresh.claim.values) and set(found.variables) == set(fresh.variables)
    assert_close(found, fresh, [*STATISTICS, "bound", "reach", "recorded", "r1", "slack"])
    assert (found.exceedances <= fresh.exceedances).all() and (found.near_exceedances >= fresh.near_exceedances).all()
    assert (found.exceedances_any <= fresh.exceedances_any).all()
    assert ((found.verdict == fresh.verdict) | (found.verdict == UNDECIDED)).all()
    for name in [*COUNTS, "verdict"]:
        assert ((found[name] == fresh[name]) | (found.recounted == 1)).all(), name


@pytest.mark.parametrize("name, command", [("partial", "run"), ("shard", "run"), ("partial", "merge"),
                                           ("shard", "merge"), ("shard", "merge in reverse")])
def test_a_partial_file_is_finished(later, tmp_path, name, command):
    old = released(name)
    found, fresh = finish(command), run(tmp_path, tmp_path / "study.yaml")
    assert_as_fresh(found, fresh)
    np.testing.assert_array_equal(found.reach, found.sigma / found.kappa)
    assert "sketched.initial" in old.claim and "sketched.initial" not in found.claim and found.pi_min.isnull().all()
    assert (found.verdict.sel(claim="crude.sampling") == HOLDS).all()
    assert (found.recounted.sel(claim=["crude.sampling", *TIGHT]) == 1).all()
    assert not found.recounted.sel(claim=old.claim[-1]).any()
    assert "counted again" in call("summary", "old.h5" if command == "run" else "all.h5").stdout

    # A bin is 0.4% wide, so few runs share one with the bound; were the old runs counted as 0, far more would be lost.
    mine, truth = (results.exceedances.sel(claim=TIGHT).sum() for results in (found, fresh))
    assert truth > 20 and mine > 0.95 * truth


@pytest.mark.parametrize("name", ["continuous", "quadratic", "averaged", "keep_runs"])
def test_a_whole_file_opens_and_is_extended(later, tmp_path, name):
    old = released(name)
    call("merge", "-o", "copy.h5", "old.h5")
    copy = root_variables("copy.h5")
    assert all(copy[key] == value for key, value in root_variables("old.h5").items()) and "reach" not in copy
    rows = records(call("summary", "copy.h5", "--format", "csv").stdout)
    assert {row["claim"] for row in rows} == {*old.claim.values}
    assert "again" not in call("run", "study.yaml", "-o", "copy.h5", "--set", "runs=128").stderr
    assert_as_fresh(xarray.load_dataset("copy.h5"), run(tmp_path, tmp_path / "study.yaml", "--set", "runs=128"))


def test_a_new_constant_in_a_claim_on_an_old_file(later):
    released("shard")
    derived, spelt = (records(call("summary", "old.h5", "--format", "csv", "--claim", f"sampling <= {bound}").stdout)
                      for bound in ("reach", "sigma / kappa"))
    assert derived[0]["slack"] == spelt[0]["slack"] != ""
    assert "'recorded' is absent" in call("summary", "old.h5", "--claim", "sampling <= recorded", status=2).stderr
    call("run", "study.yaml", "-o", "old.h5")
    call("summary", "old.h5", "--claim", "sampling <= recorded")


def test_what_a_case_lacks_makes_a_built_in_claim_not_applicable(later, tmp_path):
    released("continuous")
    found = run(tmp_path, tmp_path / "study.yaml").isel(case=0)
    assert found.claim_note.sel(claim="loose.total") == "the chain is continuous"
    assert found.claim_note.sel(claim="loose.averaged") == "this case does not average"
    assert (found.exceedances.sel(claim="loose.averaged") == -1).all()
    rows = records(call("summary", "out.h5", "--format", "csv").stdout)
    row = next(row for row in rows if "averaged" in row["claim"])
    assert (row["error"], row["exceedances_any"], row["rate"]) == ("averaged", "", "")


def test_this_build_reads_and_finishes_a_later_file(later, tmp_path, monkeypatch):
    study = {**TWO_STATES, "runs": 64, "steps": 30}
    written = run(tmp_path, study, "--shard", "0/2", name="later.h5")
    monkeypatch.setattr(support, "MIXBOUND", MIXBOUND)
    call("merge", "-o", "copy.h5", "later.h5")
    assert root_variables("copy.h5") == root_variables("later.h5") and "reach" in written
    call("run", "study.yaml", "-o", "later.h5")
    assert_close(xarray.load_dataset("later.h5"), run(tmp_path, study), [*STATISTICS, "bound", "pi_min"])


def test_a_missing_constant_is_explained(tmp_path):
    study = {**TWO_STATES, "learner": {"lambda": 0.1, "step": "1 / t"},
             "claims": [{"name": "mine", "error": "total", "bound": "t^-theta"}]}
    said = call("check", support.write(tmp_path, study)).stdout
    assert "not applicable: theta is not known in this case: the step size is a formula" in said


# ---- Other errors. These files are rewritten by hand, from the encoding that docs/results.md describes. ----

class Tally:
    def __init__(self, data):
        self.data, self.at = data, 0

    def unsigned(self):
        value = shift = 0
        while True:
            byte = self.data[self.at]
            value, shift, self.at = value | (byte & 127) << shift, shift + 7, self.at + 1
            if byte < 128:
                return value

    def signed(self):
        value = self.unsigned()
        return -(value + 1) // 2 if value % 2 else value // 2

    def sum(self):
        if not self.unsigned():
            return 0
        place = self.signed()
        return sum(self.signed() * 2.0 ** (28 * (place - i)) for i in range(4))

    def wide(self):
        return struct.unpack("d", struct.pack("Q", self.unsigned()))[0] * 2.0 ** self.signed()

    def histogram(self):
        """The start of each value's bin, for the values that are finite and not 0."""
        starts = []
        if self.unsigned():
            self.unsigned(), self.unsigned(), self.wide(), self.wide()
            for _ in range(self.unsigned()):
                exponent, position = self.signed(), -1
                for distance in iter(self.unsigned, 0):
                    position += distance
                    starts += [(1 + position / 256) * 2.0 ** (exponent - 1)] * self.unsigned()
        return starts

    def bytes_of(self, count, *items):
        start = self.at
        for item in items * count:
            item()
        return self.data[start:self.at]


def test_the_encoding_is_as_the_manual_says():
    results = released("keep_runs").isel(case=0)
    with h5py.File("old.h5") as file:
        tally = Tally(file["state/tally"][:].tobytes())
    errors = results.run_errors.values.reshape(len(results.run), -1)
    for group in range(64):
        own = errors[results.run.values // 16 % 64 == group]
        assert tally.unsigned() == len(own)
        if len(own):
            np.testing.assert_allclose([tally.sum() for _ in own.T], (own ** 2).sum(0), rtol=1e-13)
    for cell in errors.T:
        starts, values = np.array(tally.histogram()), np.sort(cell[cell > 0])
        assert np.all((starts <= values) & (values < starts * (1 + 1 / 256)))
        assert tally.sum() == pytest.approx((cell ** 4).sum(), rel=1e-13)
    assert [tally.unsigned() for _ in results.t] == list(results.diverged.values)
    pairs = np.stack([results.exceedances.values.ravel(), results.near_exceedances.values.ravel()], 1)
    assert [[tally.unsigned(), tally.unsigned()] for _ in pairs] == pairs.tolist()
    assert [(tally.unsigned(), tally.unsigned())[0] for _ in results.verdict.values.flat] == list(
        results.exceedances_any.values.flat)
    tally.bytes_of(results.verdict.size, tally.histogram)
    assert tally.at == len(tally.data)


def reverse_errors(file):
    errors, times = len(file["error"]), len(file["t"])
    tally, rewritten = Tally(file["state/tally"][:].tobytes()), b""

    def reversed_cells(*items):
        return b"".join([tally.bytes_of(times, *items) for _ in range(errors)][::-1])
    for _ in range(64):
        runs = tally.bytes_of(1, tally.unsigned)
        rewritten += runs + (reversed_cells(tally.sum) if runs != b"\0" else b"")
    rewritten += reversed_cells(tally.histogram, tally.sum)
    file["state/tally"][:] = np.frombuffer(rewritten + tally.data[tally.at:], np.uint8)
    axes = {"error": 0, "state/floor_parts": 1, "state/jackknife": 1, "figures/tail_quantiles": 1}
    axes.update({file[place].name: int(axis) for place, axis in file["error"].attrs["REFERENCE_LIST"]})
    for name, axis in axes.items():
        file[name][...] = np.flip(file[name][...], axis)
    file["state/claim_error"][:] = errors - 1 - file["state/claim_error"][:]


@pytest.mark.parametrize("command", ["run", "merge"])
def test_errors_in_another_order(tmp_path, command):
    released("shard")
    before = call("summary", "old.h5", "--format", "csv", "--claim", "total <= r1").stdout
    reseal(tmp_path / "old.h5", reverse_errors)
    assert xarray.load_dataset("old.h5").error[0] == "prediction"
    assert call("summary", "old.h5", "--format", "csv", "--claim", "total <= r1").stdout == before
    found, fresh = finish(command), run(tmp_path, tmp_path / "study.yaml")
    assert_close(found, fresh, [*STATISTICS, *COUNTS, "bound", "verdict", "recounted"])


@pytest.mark.parametrize("command", ["run", "merge", "merge in reverse"])
def test_an_error_that_old_runs_never_measured_is_absent(tmp_path, command):
    released("shard")
    reseal(tmp_path / "old.h5", lambda file: file["error"].__setitem__(1, "retired"))
    assert "retired" in call("summary", "old.h5").stdout
    finish(command)
    path = "old.h5" if command == "run" else "all.h5"
    assert "again" not in call("run", "study.yaml", "-o", path, "--set", "runs=128").stderr
    found, fresh = xarray.load_dataset(path), run(tmp_path, tmp_path / "study.yaml", "--set", "runs=128")
    lost = ["published.sampling", "proved.sampling", "moment.sampling"]
    others = {"error": ["initial", "total", "prediction"], "claim": ["published.total", "proved.initial"]}
    assert_close(found.sel(others), fresh.sel(others), [*STATISTICS, *COUNTS, "verdict"])
    assert all(found[name].sel(error="sampling").isnull().all() for name in ("quantiles", "mean_square", "rate"))
    assert all((found[name].sel(claim=lost) == -1).all() for name in COUNTS)
    assert (found.verdict.sel(claim=lost) == 0).all() and fresh.verdict.sel(claim=lost).all()
    assert "The error sampling is absent" in call("summary", path).stdout
    call("report", path, "-o", "page.html")
    assert "The error sampling is absent" in Path("page.html").read_text()
    rows = [row for row in records(call("summary", path, "--format", "csv").stdout) if row["claim"] in lost]
    assert {(row["exceedances_any"], row["slack"], "absent" in row["note"]) for row in rows} == {("", "", True)}
