"""Studies on which arithmetic could decide a verdict, each with its right value; and studies that must be decided."""

import numpy as np
import pytest
import scipy.stats

from support import DATA, HOLDS, REFUTED, TWO_STATES, UNDECIDED, call, run, write
from truth import assert_floor_covers, truth_of
from soak.draw_labels import above
from soak.judge import PROVED
from soak.quadrature import Circle, Plane
from soak.scenario import ERRORS

USUAL = {"runs": 100, "steps": 10, "learner": {"lambda": 0.1, "theta": 0.75}}
LINE, SQUARE, CUBE = ({"type": "sticky", "dimension": dimension} for dimension in (1, 2, 3))


def surely(error, **bounds):
    return [{"name": name, "error": error, "bound": str(bound), "holds": "surely"} for name, bound in bounds.items()]


def verdict(results, claim):
    return int(results.verdict.sel(claim=claim)[0, 0])


def assert_floor_covers_r1(results, true):
    assert abs(results.r1[0] - true) <= results["floor"].sel(error="initial", t=1)[0]


@pytest.mark.parametrize("kernel, between", [({"type": "precomputed", "matrix": np.eye(2)}, 0),
                                             ({"type": "diffusion", "time": 1}, np.tanh(0.5))])
def test_a_matrix_kernel_keeps_states_with_one_x_apart(tmp_path, kernel, between):
    """The labels are an eigenvector of T. For the identity, f_lambda = (0.5, -0.5)."""
    results = run(tmp_path, {**USUAL, "steps": 5000, "chain": {"type": "two_state", "flip": 0.5}, "kernel": kernel,
                             "data": {"x": [0, 0], "y": [1, -1]}, "learner": {"lambda": 0.5, "theta": 0.75}})
    eigenvalue = (1 - between) / 2
    assert results.target_norm[0] == pytest.approx(eigenvalue ** 0.5 / (eigenvalue + 0.5), rel=1e-12)
    assert results.approximation[0] == pytest.approx(0.5 / (eigenvalue + 0.5), rel=1e-12)
    assert verdict(results, "proved.sampling") == HOLDS and (results.verdict.sel(claim=PROVED) != REFUTED).all()


def labels_of_size(size):
    return {**USUAL, "chain": {"type": "two_state", "flip": 0.5}, "data": {"y": [size, -size]},
            "kernel": {"type": "gaussian"}, "claims": [{"name": "small", "error": "sampling", "bound": "m / 1e6"}]}


@pytest.mark.parametrize("size", [1e-140, 1e-100, 1e100])
def test_the_size_of_the_labels_changes_no_verdict(tmp_path, size):
    plain, scaled = run(tmp_path, labels_of_size(1)), run(tmp_path, labels_of_size(size))
    assert verdict(scaled, "small") == REFUTED and (scaled.verdict == plain.verdict).all()
    np.testing.assert_allclose(scaled.largest / size, plain.largest, rtol=1e-12)


@pytest.mark.parametrize("size", [1e-170, 1e-300])
def test_labels_whose_squares_underflow_are_refused(tmp_path, size):
    assert "rescale" in call("run", write(tmp_path, labels_of_size(size)), "-o", tmp_path / "out.h5", status=2).stderr


@pytest.mark.parametrize("chain, y, kernel, flags, r1", [
    ({"type": "ar1", "correlation": 0, "dimension": 4}, "x1", {"type": "gaussian", "length": 1e9}, [], 1e-9 / 0.1),
    (LINE, "1+0*x", {"type": "spline", "order": 3}, ["--engine", "expansion"], 0)])
def test_a_target_that_is_lost_in_rounding_refutes_nothing(tmp_path, chain, y, kernel, flags, r1):
    """The long Gaussian has the feature x1 / length, and a spline has no constant."""
    results = run(tmp_path, {**USUAL, "chain": chain, "data": {"y": y}, "kernel": kernel}, *flags)
    assert (results.verdict.sel(claim=PROVED) != REFUTED).all()
    assert_floor_covers_r1(results, r1)


def test_cancellation_in_the_target_is_in_the_floor(tmp_path):
    results = run(tmp_path, {**USUAL, "chain": LINE, "data": {"y": "1+0*x"}, "kernel": {"type": "linear"},
                             "learner": {"lambda": 1e-12, "theta": 0.75}, "claims": surely("initial", true=1.51)},
                  "--engine", "expansion")
    assert_floor_covers_r1(results, 0.5 / (1 / 3 + 1e-12))
    assert verdict(results, "true") != REFUTED


def test_the_error_of_the_target_counts_at_the_first_time(tmp_path):
    """E[x1 y] is the normal density at the step, so r1 = 0.333438."""
    results = run(tmp_path, {**USUAL, "chain": {"type": "ar1", "correlation": 0.5, "dimension": 2},
                             "data": {"y": above("x1 - 0.41")}, "kernel": {"type": "linear"},
                             "learner": {"lambda": 0.1, "step": 0.001},
                             "claims": surely("initial", true=0.334, false=0.333)})
    assert_floor_covers_r1(results, scipy.stats.norm.pdf(0.41) / 1.1)
    assert [verdict(results, "true"), verdict(results, "false")] == [HOLDS, REFUTED]


def test_the_rounding_of_a_sum_over_the_nodes_is_in_the_floor(tmp_path):
    """Under so large a lambda the iterate is tiny, and the prediction error's other floors are too."""
    study = {"runs": 2, "steps": 56, "times": [1, 4, 6, 8, 56], "seed": 512778, "keep_runs": True,
             "chain": {"type": "ar1", "correlation": 0.187, "copula": True, "lazy": 0.455},
             "data": {"y": "exp(-(((x1 - 0.226) / 0.0578)^2))"}, "kernel": {"type": "matern32", "length": 1.16},
             "learner": {"lambda": "426000 / sqrt(t)", "step": "1.69 / (eta * t^0.3)", "project": 1.796556808316767e-6}}
    results = run(tmp_path, study, "--isa", "portable").isel(case=0).sel(error="prediction")
    true = truth_of(tmp_path, study, results.t.values, (0, 1), effort=3).value[:, ERRORS.index("prediction")]
    assert (abs(results.run_errors.values - true) <= results["floor"].values).all() and results["floor"].max() < 1e-9


@pytest.mark.parametrize("lam", [1e8, 5.45e9, 1e11])
def test_the_moment_bound_survives_samples_that_cancel(tmp_path, lam):
    """The iterate is nearly the mean of two alternating samples, so after each pair the sampling error is nearly 0."""
    study = {"runs": 200, "steps": 41, "times": list(range(1, 42)), "delta": [0.05], "exact": True, "keep_runs": True,
             "chain": {"type": "two_state", "flip": 1}, "data": {"x": [0.174, 0.361], "y": [1.251, 0.122]},
             "kernel": {"type": "gaussian", "length": 0.884}, "learner": {"lambda": lam, "theta": 1}}
    results = run(tmp_path, study).isel(case=0)
    assert (results.verdict.sel(claim="moment.sampling") != REFUTED).all()
    squares = results.exact_mean_square.sel(error="sampling")
    either_path = results.run_errors.sel(error="sampling") ** 2
    assert (squares >= 0.99 * either_path.min(either_path.dims[0])).all()
    np.testing.assert_allclose(squares[1::2], either_path[0, 1::2], rtol=1e-6)


def test_the_error_of_a_finite_target_counts_at_every_time(tmp_path):
    study = {**USUAL, "runs": 1, "keep_runs": True, "chain": {"type": "two_state", "flip": 0.5},
             "data": {"x": [0, 1e-6], "y": [1, -1]}, "kernel": {"type": "gaussian"},
             "learner": {"lambda": 1e-12, "theta": 0.75}}
    results = run(tmp_path, study)
    assert_floor_covers(results, truth_of(tmp_path, study, results.t.values))


def test_a_step_near_a_face_is_found(tmp_path):
    """r1 = 0.02276."""
    results = run(tmp_path, {**USUAL, "chain": CUBE, "data": {"y": "floor(x1 + 0.009)"}, "kernel": {"type": "linear"},
                             "claims": surely("initial", tiny=1e-9)})
    r1 = np.linalg.norm(np.linalg.solve(0.25 + np.eye(3) * (1 / 12 + 0.1), [(1 - 0.991 ** 2) / 2, 0.0045, 0.0045]))
    assert results.r1[0] == pytest.approx(r1, rel=1e-3) and verdict(results, "tiny") == REFUTED
    assert_floor_covers_r1(results, r1)


@pytest.mark.parametrize("engine", ["basis", "expansion"])
def test_a_narrow_bump_is_found(tmp_path, engine):
    """From f = 0 the prediction error is the bump's own norm, 3.5e-3."""
    results = run(tmp_path, {**USUAL, "chain": LINE, "data": {"y": "exp(-((x-0.3)/1e-5)^2)"},
                             "kernel": {"type": "gaussian", "length": 0.2}, "claims": surely("prediction", small=1e-4)},
                  "--engine", engine)
    assert results.largest.sel(error="prediction", t=1)[0] == pytest.approx((np.pi / 2e10) ** 0.25, rel=1e-3)
    assert verdict(results, "small") == REFUTED


def test_a_step_under_the_normal_law_is_within_the_floor(tmp_path):
    study = {**USUAL, "runs": 1, "keep_runs": True, "chain": {"type": "ar1", "correlation": 0.5},
             "data": {"y": above("x - 0.3")}, "kernel": {"type": "gaussian", "length": 0.2}}
    results = run(tmp_path, study)
    truth = truth_of(tmp_path, study, results.t.values, effort=4, edges=[Plane(0, 0.3)])
    assert_floor_covers(results, truth)
    assert max(truth.low[0, 0, 0] - results.r1[0], results.r1[0] - truth.high[0, 0, 0]) <= results.target_error[0]


@pytest.mark.parametrize("engine", ["blas", "simd", "features", "lanes"])
def test_a_fast_fall_is_within_the_floor(tmp_path, engine):
    """With one state the error at t = 60 is 3.69e-32."""
    true = 0.3 / 1.001 * (1 - 0.7 * 1.001) ** 59
    results = run(tmp_path, {**USUAL, "steps": 60, "times": [60], "chain": {"type": "matrix", "matrix": [[1]]},
                             "data": {"y": [0.3]}, "kernel": {"type": "gaussian"},
                             "learner": {"lambda": 0.001, "step": 0.7},
                             "claims": surely("initial", true=1.01 * true, false=0.99 * true)}, "--engine", engine)
    cell = results.sel(error="initial").isel(case=0, t=0)
    assert abs(cell.largest - true) <= cell["floor"] + 1e-13 * true
    assert verdict(results, "true") != REFUTED and verdict(results, "false") != HOLDS


@pytest.mark.parametrize("engine", ["blas", "simd", "features", "lanes"])
def test_the_floor_follows_early_growth(tmp_path, engine):
    """The first steps overshoot, and the first two states are left for good."""
    study = {"runs": 8, "steps": 400, "times": [30, 400], "keep_runs": True,
             "chain": {"type": "matrix", "matrix": [[0.5, 0.3, 0.2, 0], [0.3, 0.5, 0, 0.2], [0, 0, 0.1, 0.9],
                                                    [0, 0, 0.8, 0.2]]},
             "data": {"x": [0, 0.5, 1.2, 2], "y": [1, -0.4, 0.7, -1.5]}, "kernel": {"type": "laplace"},
             "learner": {"lambda": 0.1, "step": "6 / (eta * t^0.3)"}}
    results = run(tmp_path, study, "--engine", engine)
    assert_floor_covers(results, truth_of(tmp_path, study, results.t.values, range(8)), range(8))


def test_a_cut_series_is_within_the_floor_when_lambda_dominates(tmp_path):
    """A step of 1 / eta leaves (C_K^2 - K_x K_x') / eta of the error, so the missing harmonics count at every step."""
    study = {"runs": 1, "steps": 36, "times": [7, 36], "keep_runs": True, "chain": LINE, "data": {"y": "x"},
             "kernel": {"type": "spline"}, "learner": {"lambda": 1e4, "theta": 0}}
    truth = truth_of(tmp_path, study, study["times"], effort=2)
    for engine in ("expansion", "basis"):
        assert_floor_covers(run(tmp_path, study, "--engine", engine), truth)


def test_standardizing_close_points_is_within_the_floor(tmp_path):
    """Any two points become -1 and 1, which a linear kernel cannot fit a constant to."""
    results = run(tmp_path, {**USUAL, "chain": {"type": "two_state", "flip": 0.5}, "kernel": {"type": "linear"},
                             "data": {"x": [1.48, 1.4800000000003], "y": [2, 2], "standardize": True}})
    assert_floor_covers_r1(results, 0)


STEPS = {"line": (LINE, "x - 0.37", Plane(0, 0.37)), "axis": (SQUARE, "x2 - 0.37", Plane(1, 0.37)),
         "diagonal": (SQUARE, "x1 + x2 - 0.83", Plane(1, 0.83, 0, 1)),
         "disc": (SQUARE, "0.3^2 - (x1 - 0.45)^2 - (x2 - 0.55)^2", Circle((0.45, 0.55), 0.3))}
KERNELS = {"linear": {"type": "linear"}, **{kind: {"type": kind, "length": 0.5}
                                            for kind in ("gaussian", "matern32", "matern52", "laplace")},
           "spline1": {"type": "spline", "scale": 12}, "spline2": {"type": "spline", "order": 2, "scale": 720}}


@pytest.mark.thorough
@pytest.mark.parametrize("shape, kernel", [(shape, kernel) for shape in STEPS for kernel in KERNELS
                                           if shape == "line" or "spline" not in kernel])
def test_a_step_label_is_decided(tmp_path, shape, kernel):
    """Claims 5% from the truth, for every error and at every time."""
    chain, inside, edge = STEPS[shape]
    study = {**USUAL, "runs": 2, "steps": 100, "times": [10, 100], "chain": chain, "data": {"y": above(inside)},
             "kernel": KERNELS[kernel]}
    effort = 4 if kernel == "laplace" and shape != "line" else 2
    truth = truth_of(tmp_path, study, study["times"], range(2), effort, edges=[edge])
    claims = []
    for index, error in enumerate(["initial", "sampling", "total", "prediction"]):
        early, late = largest = truth.value[:, index].max(0)
        assert np.all((0.95 * largest < truth.low[:, index].max(0)) & (truth.high[:, index].max(0) < 1.05 * largest))
        bound = f"({early} * (100 - t) + {late} * (t - 10)) / 90"
        claims += surely(error, **{f"above_{error}": f"1.05 * {bound}", f"below_{error}": f"0.95 * {bound}"})
    results = run(tmp_path, {**study, "claims": claims}).isel(case=0, delta=0)
    true, false = (results.sel(claim=[claim["name"] for claim in claims[side::2]]) for side in (0, 1))
    floors = (results["floor"] / results.largest).values
    assert (true.verdict == HOLDS).all() and (false.exceedances > 0).all(), floors


@pytest.mark.parametrize("chain, inside, kernel, length", [
    (SQUARE, "x1 + x2 - 0.9", "gaussian", 0.3), (SQUARE, "x1 + x2 - 0.9", "matern52", 0.5),
    (SQUARE, "x1 + x2 - 0.9", "laplace", 0.5), ({"type": "ar1", "correlation": 0.5}, "x - 0.3", "laplace", 0.5)])
def test_a_bound_that_runs_all_but_attain_is_decided(tmp_path, chain, inside, kernel, length):
    """The target is near 0 somewhere, and a first sample there leaves 1 - gamma lambda of the start: the most that any
    can. So a bound just below that is false, though it may lie within the floor."""
    ceiling = "r1 * (1 - lambda / eta)^(t - 1)"
    study = {**USUAL, "runs": 1000, "steps": 2, "times": [2], "chain": chain, "data": {"y": above(inside)},
             "kernel": {"type": kernel, "length": length},
             "claims": surely("initial", typed=ceiling, wider=f"1.00001 * {ceiling}", false=f"0.999 * {ceiling}")}
    results = run(tmp_path, study).isel(case=0, delta=0)
    assert (results.verdict.sel(claim=["proved.initial", "typed", "wider"]) == HOLDS).all()
    assert results.verdict.sel(claim="false") != HOLDS


def test_only_a_multiple_of_r1_is_spared_the_error_of_the_target(tmp_path):
    """The same number as the ceiling, typed out, is below it if r1 is a little more than was computed."""
    study = {**USUAL, "runs": 1000, "steps": 2, "times": [2], "chain": SQUARE, "data": {"y": above("x1 + x2 - 0.9")},
             "kernel": {"type": "laplace", "length": 0.5}}
    ceiling = float(run(tmp_path, study).bound.sel(claim="proved.initial", t=2)[0, 0])
    results = run(tmp_path, {**study, "claims": surely("initial", number=repr(ceiling))}, name="second.h5")
    assert verdict(results, "number") == UNDECIDED and verdict(results, "proved.initial") == HOLDS


@pytest.mark.parametrize("path", sorted(DATA.glob("*.yaml")), ids=lambda path: path.stem)
def test_no_floor_keeps_an_example_undecided(tmp_path, path):
    results = run(tmp_path, path, "--set", "runs=32", "--set", "exact=false", "--set", "tails=false")
    assert (results.near_exceedances == results.exceedances).all() and not np.isinf(results.runs_to_decide).any()


def test_a_bound_within_the_floor_is_undecided_for_good(tmp_path):
    """With points 1e-7 apart, doubles hold only the first digits of the error."""
    study = {**USUAL, "times": [1], "chain": {"type": "two_state", "flip": 0.5}, "kernel": {"type": "gaussian"},
             "data": {"x": [0, 1e-7], "y": [1, -1]}, "claims": surely("initial", near=0.5e-7 / 0.1, far=1)}
    results = run(tmp_path, study).isel(case=0, delta=0)
    near = results.sel(claim="near")
    assert near.verdict == UNDECIDED and np.isposinf(near.runs_to_decide)
    assert (near.exceedances == 0).all() and near.near_exceedances[0] == 100
    assert results.verdict.sel(claim="far") == HOLDS


def test_runs_to_decide_is_enough(tmp_path):
    study = {**TWO_STATES, "runs": 10, "steps": 20, "delta": 0.05,
             "claims": [{"name": "wide", "error": "total", "bound": "100"}]}
    few = run(tmp_path, study).sel(claim="wide").squeeze()
    needed = int(np.ceil(np.log(0.001) / np.log(0.95)))
    assert few.verdict == UNDECIDED and few.runs_to_decide == needed
    assert verdict(run(tmp_path, {**study, "runs": needed - 1}), "wide") == UNDECIDED
    assert verdict(run(tmp_path, {**study, "runs": needed}), "wide") == HOLDS


def checked(folder, study):
    done = call("check", write(folder, study) if isinstance(study, dict) else study)
    return done.stdout + done.stderr


@pytest.mark.parametrize("kind, widest", [("matern52", 0.05), ("laplace", 1.3)])
def test_check_warns_of_a_wide_floor(tmp_path, kind, widest):
    study = {**USUAL, "steps": 300, "chain": {"type": "ar1", "correlation": 0.5, "dimension": 2},
             "data": {"y": "sin(x1)"}, "kernel": {"type": kind}}
    results = run(tmp_path, study).isel(case=0, t=slice(1, None))
    share = float((results["floor"] / results.quantiles.sel(p=0.5)).max())
    assert share < widest
    assert share < 0.01 or "floor" in checked(tmp_path, study)


def test_check_warns_of_a_floor_that_hides_the_error(tmp_path):
    assert "floor" in checked(tmp_path, {**USUAL, "chain": {"type": "ar1", "correlation": 0, "dimension": 5},
                                         "data": {"y": "sin(3 * x1)"}, "kernel": {"type": "laplace", "length": 0.3}})


@pytest.mark.parametrize("study", [
    TWO_STATES, DATA / "karate.yaml", DATA / "circle.yaml", DATA / "td0.yaml", DATA / "engel.yaml",
    {**USUAL, "steps": 300, "chain": SQUARE, "data": {"y": above("x1 - 0.37")}, "kernel": {"type": "gaussian"}}])
def test_check_is_silent_on_an_ordinary_floor(tmp_path, study):
    assert "floor" not in checked(tmp_path, study)
