"""The engine `tree`: against naive replays and closed forms, as a default, and beside other engines' files."""

import re
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import xarray
from scipy import linalg, stats

from support import ROOT, call, root_variables, run, trace, write
from soak import kernels
from soak.reference import Truth
from test_batches import MPI, mpirun
from truth import assert_accurate, assert_floor_covers, assert_floor_is_below, truth_of

pytestmark = pytest.mark.thorough

DOUBLE = SimpleNamespace(of=np.float64, exp=np.exp, sqrt=np.sqrt, floor=np.floor)
LAPLACE, SPLINE = {"type": "laplace", "length": 0.3}, {"type": "spline", "scale": 12}
INDEPENDENT = {"type": "sticky", "dimension": 1}
STUDY = {"runs": 1, "steps": 300, "times": 6, "keep_runs": True, "chain": {"type": "circle", "step": 0.1},
         "kernel": LAPLACE, "data": {"y": "cos(2 * pi * x1)", "noise": {"type": "uniform", "size": 0.3}},
         "learner": {"lambda": 0.01, "theta": 0.6, "average": "tail"}}


def label(x):
    return np.cos(2 * np.pi * x)


def exact_target(kernel, lam):
    """For that label under the uniform law. It is an eigenfunction of a spline. The Laplace kernel is the Green's
    function of (f - length^2 f'') / (2 length), where f' = f / length at 0, and the mirror image of that at 1."""
    scale, length = kernel.get("scale", 1), kernel.get("length")
    if kernel["type"] == "spline":
        return lambda x: label(x) / (1 + lam * (2 * np.pi) ** (2 * kernel.get("order", 1)) / scale)
    wave = 1 / (1 + lam * (1 + (2 * np.pi * length) ** 2) / (2 * length * scale))
    k = np.sqrt(1 + 2 * length * scale / lam) / length
    edge = -wave / (1 + np.exp(-k) + k * length * (1 - np.exp(-k)))
    return lambda x: wave * label(x) + edge * (np.exp(-k * x) + np.exp(-k * (1 - x)))


def gauss_between(cuts, order):
    ends = np.unique([0, *cuts, 1])
    node, weight = np.polynomial.legendre.leggauss(order)
    half = np.diff(ends)[:, None] / 2
    return (ends[:-1, None] + half * (node + 1)).ravel(), (half * weight).ravel()


def sums_of_kernels(kernel, centres, coefficients, points):
    return np.hstack([coefficients @ kernels.between(DOUBLE, kernel, centres[:, None], part[:, None])
                      for part in np.array_split(points, len(points) // 50 + 1)])


def closed_form_truth(folder, study, times):
    """Run 0, with a tail average. Its functions are rows of coefficients, beside a multiple of the target."""
    kernel, lam = study["kernel"], study["learner"]["lambda"]
    target = exact_target(kernel, lam)
    x, weight = gauss_between(np.linspace(0, 1, 20001), 8)
    square = weight @ (target(x) * (label(x) - target(x))) / lam
    _, points, labels = trace(folder, 0)
    x = points[:, 0]
    eta = lam + kernels.between(DOUBLE, kernel, points[:1], points[:1])[0, 0]
    e, w, multiple, errors = 0 * x, 0 * x, -1, []
    tails = np.zeros((len(times), len(x)))
    for t in range(1, times[-1] + 1):
        tails[(times // 2 < t) & (t <= times)] += w
        if t in times:
            mean = tails[len(errors)] / (t - t // 2)
            rows, multiples = np.stack([e, w - e, w, mean]), np.array([multiple, -1 - multiple, -1, -1])
            norms = (rows * sums_of_kernels(kernel, x, rows, x)).sum(1) + multiples * (
                multiples * square + 2 * rows @ target(x))
            nodes, weight = gauss_between([*x[:t], *np.linspace(0, 1, 2001)], 4)
            misfits = (sums_of_kernels(kernel, x[:t], rows[2:, :t], nodes) - label(nodes)) ** 2 @ weight
            errors.append(np.sqrt([*norms[:3], misfits[0], norms[3], misfits[1]]))
        if t < times[-1]:
            gamma = t ** -study["learner"]["theta"] / eta
            row = kernels.between(DOUBLE, kernel, points[[t - 1]], points)[0]
            residuals = e @ row + multiple * target(x[t - 1]), w @ row - labels[t - 1]
            e, w, multiple = (each * (1 - gamma * lam) for each in (e, w, multiple))
            e[t - 1], w[t - 1] = -gamma * np.array(residuals)
    value = np.transpose(errors)[None]
    return Truth(times, value, value * (1 - 1e-10), value * (1 + 1e-10))


@pytest.mark.parametrize("kernel, chain, lam, share", [
    (SPLINE, STUDY["chain"], 0.01, 0.01), (SPLINE, INDEPENDENT, 0.1, 1e-3),
    ({"type": "spline", "order": 2, "scale": 720}, STUDY["chain"], 0.01, 1e-5),
    ({"type": "spline", "order": 4, "scale": 1e6}, INDEPENDENT, 0.01, 1e-4),
    (LAPLACE, STUDY["chain"], 0.01, 1e-3), (LAPLACE, {**INDEPENDENT, "stay": 0.99}, 0.01, 1e-3),
    (LAPLACE, {"type": "circle", "step": 1e-4}, 0.01, 0.01), (LAPLACE, INDEPENDENT, 1e-5, 0.01),
    ({"type": "laplace", "length": 0.002}, INDEPENDENT, 0.001, 0.01)])
def test_a_long_run_matches_a_closed_form(tmp_path, kernel, chain, lam, share):
    study = {**STUDY, "steps": 2500, "times": [20, 2500], "kernel": kernel, "chain": chain,
             "learner": {**STUDY["learner"], "lambda": lam}}
    results = run(tmp_path, study, "--engine", "tree")
    truth = closed_form_truth(tmp_path, study, results.t.values.astype(int))
    assert_floor_covers(results, truth)
    assert_accurate(results, truth, share / 10)
    assert_floor_is_below(results, truth, share)


@pytest.mark.parametrize("engine", ["tree", "expansion"])
@pytest.mark.parametrize("start", [0, 0.0002, 0.001, 0.9998])
def test_the_floor_covers_a_start_where_the_target_is_least_accurate(tmp_path, engine, start):
    """The target has a thin layer at each end of the interval, and the first steps feel its value at the sample."""
    study = {**STUDY, "steps": 10, "times": [2, 3, 10], "chain": {"type": "circle", "step": 1e-4, "start": [start]},
             "data": {"y": STUDY["data"]["y"]}, "learner": {"lambda": 1e-4, "theta": 0, "average": "tail"}}
    results = run(tmp_path, study, "--engine", engine)
    assert_floor_covers(results, closed_form_truth(tmp_path, study, results.t.values.astype(int)))


def test_the_engines_agree_within_their_floors_from_far_in_the_normal_laws_tail(tmp_path):
    study = {**STUDY, "steps": 3, "times": [2, 3], "chain": {"type": "ar1", "correlation": 0.99}, "data": {"y": "x"},
             "learner": {"lambda": 1e-4, "theta": 0}, "sweep": {"chain.start": [[3.5], [5], [6.5]]}}
    fine, coarse = (run(tmp_path, study, "--engine", engine) for engine in ("tree", "expansion"))
    assert (abs(fine.largest - coarse.largest) <= fine.floor + coarse.floor).all()


@pytest.mark.parametrize("engine", ["tree", "expansion"])
@pytest.mark.parametrize("sharpness, lam, step", [(300, 6e-5, 1), (100, 1e-4, 1), (100, 1e-4, 1.9)])
def test_the_floor_covers_a_first_step_at_a_peak_under_the_normal_law(tmp_path, engine, sharpness, lam, step):
    """The Laplace kernel's target solves lambda (f - f'') = 2 p (y - f), here by differences on two grids."""
    def at_zero_and_square(cells):
        x, h = np.linspace(-12, 12, 2 * cells + 1, retstep=True)
        p, y = stats.norm.pdf(x), np.exp(-sharpness * x ** 2)
        beside = np.full(len(x), -lam / h ** 2)
        f = linalg.solve_banded((1, 1), [beside, lam + 2 * p - 2 * beside, beside], 2 * p * y)
        return np.array([f[cells], h * np.sum(p * f * (y - f)) / lam])

    value, square = (4 * at_zero_and_square(96000) - at_zero_and_square(48000)) / 3
    true = step * np.sqrt((1 - value) ** 2 - 2 * (1 - value) * lam * value + lam ** 2 * square)
    study = {"runs": 1, "steps": 2, "chain": {"type": "ar1", "correlation": 0.5, "start": [0]},
             "data": {"y": f"exp(-{sharpness} * x^2)"}, "kernel": {"type": "laplace", "length": 1},
             "learner": {"lambda": lam, "step": step}}
    found = run(tmp_path, study, "--engine", engine).sel(case=0, error="sampling", t=2)
    assert abs(found.largest - true) < found.floor
    assert engine != "tree" or found.floor < 0.02 * true


MATERN32, MATERN52 = {"type": "matern32", "length": 0.3}, {"type": "matern52", "length": 0.5}


@pytest.mark.parametrize("kernel, chain, y, learner", [
    (MATERN32, STUDY["chain"], "sin(5 * x)", {"lambda": 0.01, "theta": 0.6, "average": "all"}),
    (MATERN52, {"type": "ar1", "correlation": 0.5}, "sin(x)", {"lambda": 0.05, "theta": 0.75, "average": "tail"}),
    ({**MATERN52, "length": 2}, {"type": "ar1", "correlation": 0.97, "start": 1e4}, "sin(x)",
     {"lambda": 0.05, "theta": 0.6}),
    (MATERN32, {**INDEPENDENT, "stay": 0.9}, "x", {"lambda": 0, "step": 0.5, "average": "tail"}),
    (MATERN52, INDEPENDENT, "x", {"lambda": 5, "theta": 0, "average": "all"}),
    (MATERN52, INDEPENDENT, "x", {"lambda": 0.1, "step": 3, "average": "all"}),
    ({**MATERN32, "scale": 1e80}, INDEPENDENT, "1e-60 * x", {"lambda": 1e79, "theta": 0.6, "average": "all"}),
    ({**MATERN32, "scale": 1e-80}, INDEPENDENT, "1e60 * x", {"lambda": 1e-81, "theta": 0.6, "average": "all"}),
    ({"type": "spline", "order": 3, "scale": 3e4}, INDEPENDENT, "x^2", {"lambda": 0.05, "theta": 0.6})],
    ids=["circle", "normal", "sorted and far apart", "repeated", "falling fast", "overshooting", "large", "small",
         "spline"])
def test_smoother_kernels_match_a_naive_replay(tmp_path, kernel, chain, y, learner):
    study = {**STUDY, "runs": 2, "kernel": kernel, "chain": chain, "data": {"y": y}, "learner": learner}
    results = run(tmp_path, study, "--engine", "tree")
    truth = truth_of(tmp_path, study, results.t.values, [1], effort=8 if chain["type"] == "ar1" else 2)
    assert_floor_covers(results, truth, [1])
    assert_accurate(results, truth, 1e-5, [1])


def test_a_norm_that_is_lost_in_rounding_is_within_the_floor(tmp_path):
    """Under so flat a kernel the first step leaves 3e-8 of the initial error, whose square cancels."""
    study = {**STUDY, "kernel": {**MATERN32, "length": 1e8}, "chain": INDEPENDENT, "data": {"y": "x"},
             "learner": {"lambda": 0.1, "theta": 0.6}}
    results = run(tmp_path, study, "--engine", "tree")
    truth = truth_of(tmp_path, study, results.t.values, effort=2)
    assert_floor_covers(results, truth)
    np.testing.assert_allclose(results.run_errors[0, 0, 1:], truth.value[0, 1:4].astype(float), rtol=1e-5)


@pytest.mark.parametrize("engine", ["tree", "expansion"])
@pytest.mark.parametrize("lam", [1e-4, 1e-7, 1e-9, 1e-12])
def test_detail_between_the_nodes_is_within_the_error_of_the_target(tmp_path, engine, lam):
    """A step and a narrow bump, by their Fourier series. The target follows each down to a width of sqrt(lambda)."""
    omega = 2 * np.pi * np.arange(1, 4e6)
    bump = np.sqrt(np.pi) * 2e-6 * np.exp(-(1e-6 * omega) ** 2)
    step = 2 * np.sin(0.25 * omega) / omega
    for y, series in ("exp(-((x - 0.428) / 2e-6)^2)", bump), ("floor(x + 0.7) - floor(x + 0.2) - 0.5", step):
        results = run(tmp_path, {**STUDY, "steps": 2, "times": 1, "kernel": {"type": "spline"}, "data": {"y": y},
                                 "learner": {"lambda": lam, "theta": 0.6}}, "--engine", engine)
        r1 = np.sqrt(2 * np.sum((series * omega / (1 + lam * omega ** 2)) ** 2))
        assert abs(results.r1[0] - r1) <= results.target_error[0]


def test_the_drawn_functions_are_those_of_expansion(tmp_path):
    drawn = []
    for engine in ("tree", "expansion"):
        run(tmp_path, {**STUDY, "runs": 3, "kernel": MATERN52}, "--engine", engine)
        drawn.append(xarray.load_dataset(tmp_path / "out.h5", group="figures"))
    for name in ("sketch_runs", "sketch_target"):
        np.testing.assert_allclose(drawn[0][name], drawn[1][name], atol=1e-9, equal_nan=False)


@pytest.mark.parametrize("changes, engine", [
    ({}, "tree"), ({"kernel": MATERN32}, "tree"), ({"kernel": MATERN52, "steps": 2, "times": 1}, "tree"),
    ({"kernel": SPLINE}, "tree"),
    ({"kernel": {**SPLINE, "order": 2}, "chain": {"type": "ar1", "correlation": 0}}, "tree"),
    ({"kernel": {**SPLINE, "order": 2}}, "basis"), ({"kernel": {**SPLINE, "terms": 50}}, "basis"),
    ({"kernel": SPLINE, "steps": 10 ** 7}, "basis"), ({"chain": {**INDEPENDENT, "dimension": 2}}, "expansion")])
def test_the_default(tmp_path, changes, engine):
    assert re.findall(r"engine (\w+);", call("check", write(tmp_path, {**STUDY, **changes})).stdout) == [engine]


@pytest.mark.parametrize("changes", [{"kernel": {"type": "gaussian"}}, {"chain": {**INDEPENDENT, "dimension": 2}}])
def test_other_problems_are_refused(tmp_path, changes):
    said = call("run", write(tmp_path, {**STUDY, **changes}), "-o", tmp_path / "out.h5", "--engine", "tree", status=2)
    assert "one dimension" in said.stderr


def test_a_cut_series_names_the_tree(tmp_path):
    assert "floor" not in call("check", write(tmp_path, {**STUDY, "kernel": SPLINE})).stdout
    said = call("check", write(tmp_path, {**STUDY, "kernel": {**SPLINE, "terms": 8}})).stdout
    assert "--engine tree" in " ".join(said.split())


def test_the_bits_do_not_depend_on_the_split(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = write(tmp_path, {**STUDY, "runs": 70, "kernel": {"type": "laplace"},
                             "sweep": {"kernel.type": ["laplace", "matern52", "spline"]}})
    call("run", study, "-o", "whole.h5", "--threads", 1)
    call("run", study, "-o", "threads.h5", "--threads", 3, "--isa", "portable")
    for runs in (1, 21, 70):
        call("run", study, "-o", "grown.h5", "--set", f"runs={runs}", "--threads", 1)
    for shard in range(2):
        call("run", study, "-o", f"{shard}.h5", "--shard", f"{shard}/2", "--threads", 1)
    call("merge", "-o", "merged.h5", "1.h5", "0.h5")
    assert xarray.load_dataset("whole.h5").engine == "tree"
    assert all(root_variables(f"{name}.h5") == root_variables("whole.h5") for name in ("threads", "grown", "merged"))


@pytest.fixture
def released(tmp_path, monkeypatch):
    """Shard 0/2 by commit 7901f2f. Its default was `expansion` in the first case, and `basis` in the second."""
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(ROOT / "tests" / "fixtures" / "format1_before_tree.h5", "old.h5")
    (tmp_path / "study.yaml").write_text(xarray.load_dataset("old.h5").attrs["study"])


@pytest.mark.parametrize("prefix", [[], mpirun(2)], ids=["alone", "mpi"])
def test_a_released_file_goes_on_with_its_own_engines(released, prefix):
    before = xarray.load_dataset("old.h5")
    said = call("run", "study.yaml", "-o", "old.h5", "--threads", 1, "--set", "runs=320", prefix=prefix, env=MPI).stderr
    found = xarray.load_dataset("old.h5")
    assert "again" not in said and (found.runs == 320).all() and found.engine == "expansion; basis"
    for case, (kernel, engine) in enumerate([("laplace", "expansion"), ("spline", "basis")]):
        call("run", "study.yaml", "-o", f"{engine}.h5", "--threads", 1, "--set", "runs=320", "--engine", engine,
             "--set", f"sweep={{kernel.type: [{kernel}]}}")
        fresh = xarray.load_dataset(f"{engine}.h5")
        np.testing.assert_array_equal(found.run_errors[case, :16], before.run_errors[case, :16])
        np.testing.assert_array_equal(found.run_errors[case, 16:], fresh.run_errors[0, 16:])


def test_runs_with_other_floors_are_not_mixed(released):
    said = call("run", "study.yaml", "-o", "old.h5", "--engine", "tree", status=2).stderr
    assert "'expansion'" in said and "--force" in said
    call("run", "study.yaml", "-o", "new.h5", "--shard", "1/2")
    assert "one --engine" in call("merge", "-o", "all.h5", "old.h5", "new.h5", status=2).stderr
