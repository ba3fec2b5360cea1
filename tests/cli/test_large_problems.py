"""Whole runs on chains that have no whole matrix, against replays in NumPy."""

import signal
import subprocess

import h5py
import numpy as np
import pytest
from scipy.sparse.linalg import LinearOperator, cg

import large_chains as chains
from large_chains import LARGE, save, save_features
from support import HOLDS, MIXBOUND, REFUTED, call, kernel_matrix, records, root_variables, run, trace, write

pytestmark = pytest.mark.thorough

LAMBDA, STEPS = 0.5, 60
ERRORS = ["initial", "sampling", "total", "prediction", "averaged"]


def study_on(folder, n, kernel, dimension, weights=None):
    generator = np.random.default_rng(5)
    weights = chains.undirected(n) if weights is None else weights
    x, y = generator.uniform(size=(n, dimension)), generator.normal(size=n)
    x[1] = x[0]
    y += 3 * np.sin(4 * x[:, 0])
    study = {"runs": 20, "steps": STEPS, "times": [1, 7, STEPS], "keep_runs": True, "chain": save(folder, weights),
             "data": save_features(folder, x, y), "kernel": kernel, "errors": ERRORS,
             "learner": {"lambda": LAMBDA, "step": "0.2 / sqrt(t)", "average": "all"}}
    law = chains.law_by_iteration(chains.walk_on(weights))
    y[:2] = law[:2] @ y[:2] / law[:2].sum()
    return study, x, y, law


def product_with(kernel, x):
    """With the Gram matrix. The points of a kernel that has no features lie on few places, so that this is quick."""
    if kernel["type"] in ("linear", "polynomial"):
        rows = np.c_[np.ones(len(x)), x]
        rows = x if kernel["type"] == "linear" else (rows[:, :, None] * rows[:, None]).reshape(len(x), -1)
        return lambda c: rows @ (rows.T @ c)
    places, place_of = np.unique(x, axis=0, return_inverse=True)
    gram = kernel_matrix(kernel, places, places).astype(float)
    return lambda c: (gram @ np.bincount(place_of, c))[place_of]


def replay(times_gram, x, y, law, states, labels):
    """The errors at the last t, on the coefficient of each state."""
    n, root = len(x), np.sqrt(law)
    system = LinearOperator((n, n), lambda z: root * times_gram(root * z) + LAMBDA * z)
    target = root * cg(system, root * y, tol=1e-15, atol=0, maxiter=60)[0]
    e, u = -target, target.copy()
    total = e + u
    for t, (state, label) in enumerate(zip(states, labels), 1):
        step = 0.2 / np.sqrt(t)
        values = times_gram(e)[state], times_gram(u)[state] - label
        e, u = (1 - step * LAMBDA) * e, (1 - step * LAMBDA) * u
        e[state] -= step * values[0]
        u[state] -= step * values[1]
        total += e + u
    place_of = np.unique(x, axis=0, return_inverse=True)[1]
    regression = (np.bincount(place_of, law * y) / np.bincount(place_of, law))[place_of]
    norms = [np.sqrt(c @ times_gram(c)) for c in (e, u - target, e + u - target, total / STEPS - target)]
    return np.array([*norms[:3], np.sqrt(law @ (times_gram(e + u) - regression) ** 2), norms[3]])


def on_grid(folder, study, x, y, places):
    x = np.floor(x * places) / places
    study["data"] = save_features(folder, x, y)
    return x


@pytest.mark.parametrize("n, kernel, dimension, places, engine, widest", [
    (LARGE, {"type": "linear"}, 8, 0, "simd", 1e-8), (LARGE, {"type": "polynomial"}, 3, 0, "simd", 1e-8),
    (LARGE, {"type": "gaussian", "length": 0.5}, 2, 30, "simd", 1e-5),
    (3000, {"type": "gaussian", "length": 0.2}, 1, 900, "simd", 1e-5),
    (LARGE, {"type": "laplace", "length": 0.3}, 1, 1500, "expansion", 1e-4),
    (LARGE, {"type": "matern32", "length": 2}, 2, 38, "expansion", 1e-4)])
def test_runs_match_a_replay_within_narrow_floors(tmp_path, n, kernel, dimension, places, engine, widest):
    study, x, y, law = study_on(tmp_path, n, kernel, dimension, chains.directed(n) if dimension == 8 else None)
    x = on_grid(tmp_path, study, x, y, places) if places else x
    results = run(tmp_path, study)
    states, _, labels = trace(tmp_path, 17)
    truth = replay(product_with(kernel, x), x, y, law, states, labels)
    found, floor = results.run_errors.values[0, 17, :, -1], results["floor"].values[0, :, -1]
    assert results.engine in (engine, engine.replace("simd", "features"))
    assert np.allclose(found, truth, rtol=1e-9, atol=0)
    assert np.all(abs(found - truth) <= floor + 1e-14) and np.all(floor < widest * truth)


def test_other_rules_run_on_the_expansion(tmp_path):
    """A ball that is never reached changes nothing."""
    study, *_ = study_on(tmp_path, LARGE, {"type": "laplace", "length": 0.3}, 1)
    study["errors"] = ["total", "prediction", "averaged"]
    plain = run(tmp_path, study)
    projected = run(tmp_path, study, "--set", "learner.project=1000")
    assert projected.engine == "plain" and np.allclose(plain.run_errors, projected.run_errors, rtol=1e-9)


def test_exact_moments_agree_with_runs_on_a_large_chain(tmp_path):
    """Six errors, each within 5 standard errors: a false alarm once in 3e5."""
    study, *_ = study_on(tmp_path, LARGE, {"type": "linear"}, 2)
    results = run(tmp_path, {**study, "runs": 20000, "keep_runs": False, "exact": True}).isel(error=[0, 1, 2], t=[1, 2])
    assert np.all(abs(results.mean_square - results.exact_mean_square) < 5 * results.mean_square_se)
    assert np.all(results.mean_square_se < 0.02 * results.mean_square)


def test_claims_take_the_upper_bound_and_say_so(tmp_path):
    study, *_ = study_on(tmp_path, LARGE, {"type": "linear"}, 2)
    study.update(runs=2000, learner={"lambda": LAMBDA, "theta": 0.75}, errors=["initial", "sampling"], claims=[
        {"name": "loose", "error": "sampling", "bound": "10 * t_mix"},
        {"name": "false", "error": "sampling", "bound": "1e-4 * t_mix"}])
    results = run(tmp_path, study)
    assert np.isnan(results.t_mix) and 2 < results.t_mix_low < results.t_mix_high < 40
    assert np.all(results.bound.sel(claim="loose") == 10 * results.t_mix_high)
    verdict = results.verdict.isel(case=0)
    assert np.all(verdict.sel(claim=["loose", "proved.initial", "proved.sampling"]) == HOLDS)
    assert np.all(verdict.sel(claim="false") == REFUTED)

    def note(*flags):
        run(tmp_path, study, *flags)
        rows = records(call("summary", tmp_path / "out.h5", "--format", "csv").stdout)
        return next(row["note"] for row in rows if row["claim"] == "loose")
    assert "t_mix_high" in note()
    assert "below the true mixing time" in note("--set", "chain.t_mix=1")
    assert "conditional on chain.t_mix" in note("--set", "chain.t_mix=12", "--set", "chain.mixing=bounds")


def test_threads_instruction_sets_and_shards_give_the_same_bits(tmp_path):
    study, *_ = study_on(tmp_path, 40000, {"type": "linear"}, 3, chains.directed(40000))
    study.update(runs=70, steps=300, times=5, sweep={"chain.thin": [1, 3]})
    one = run(tmp_path, study, "--threads", 1, name="one.h5")
    for shard in (0, 1):
        run(tmp_path, study, "--threads", 3, "--shard", f"{shard}/2", name=f"{shard}.h5")
    call("merge", tmp_path / "0.h5", tmp_path / "1.h5", "-o", tmp_path / "both.h5")
    assert root_variables(tmp_path / "one.h5") == root_variables(tmp_path / "both.h5")
    assert np.allclose(run(tmp_path, study, "--isa", "portable").run_errors, one.run_errors, rtol=1e-11)


@pytest.mark.parametrize("changes, cause", [
    (["kernel.type=diffusion"], "at most 16384 states"),
    (["kernel.type=laplace", "learner.lambda=0"], "learner.lambda"),
    (["chain.mixing=exact", "chain.thin=100000"], "set chain.mixing to bounds")])
def test_what_cannot_be_done_is_refused(tmp_path, changes, cause):
    study, *_ = study_on(tmp_path, LARGE, {"type": "linear"}, 2)
    flags = [word for change in changes for word in ("--set", change)]
    assert cause in call("check", write(tmp_path, study), *flags, status=2).stderr


def test_a_rough_kernel_on_very_many_states_is_refused(tmp_path):
    n = 140000
    study, *_ = study_on(tmp_path, n, {"type": "laplace"}, 2, chains.ring(n))
    assert "use a linear or polynomial kernel" in call("check", write(tmp_path, study), status=2).stderr


def test_a_large_input_is_checked_but_not_stored(tmp_path):
    study, *_ = study_on(tmp_path, 30, {"type": "linear"}, 2)
    padded = (tmp_path / "nodes.csv").read_text() + ("# " + "-" * 1021 + "\n") * 17000
    (tmp_path / "nodes.csv").write_text(padded)
    run(tmp_path, study)
    assert (tmp_path / "out.h5").stat().st_size < 1e6
    with h5py.File(tmp_path / "out.h5") as file:
        assert (tmp_path / "graph.mtx").read_bytes() in file["state/input"][()].tobytes()
    extend = ["run", tmp_path / "study.yaml", "-o", tmp_path / "out.h5", "--set", "runs=40"]
    retest = ["summary", tmp_path / "out.h5", "--claim", "total <= 100 / step"]
    call(*extend)
    call(*retest)
    (tmp_path / "nodes.csv").write_text(padded[:-2] + "=\n")
    assert "has changed" in call(*extend, status=2).stderr and "has changed" in call(*retest, status=2).stderr
    (tmp_path / "nodes.csv").unlink()
    call("summary", tmp_path / "out.h5")


def test_long_set_up_shows_progress_and_answers_a_signal(tmp_path):
    study, *_ = study_on(tmp_path, 40000, {"type": "linear"}, 2)
    study["chain"].update(mixing="exact", lazy=0.9)
    process = subprocess.Popen([MIXBOUND, "run", write(tmp_path, study), "-o", tmp_path / "out.h5"],
                               stderr=subprocess.PIPE, text=True)
    try:
        assert any("finding the mixing time" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 75
    finally:
        process.kill()


@pytest.mark.parametrize("n", [2049, LARGE])
def test_many_states_on_a_few_points_keep_their_least_eigenvalue_and_target(tmp_path, n):
    weights, kernel = chains.undirected(n), {"type": "gaussian", "length": 0.5}
    place_of, places = np.arange(n) % 4, np.arange(4.0)[:, None]
    study = {"runs": 8, "steps": 10, "exact": False, "chain": {**save(tmp_path, weights), "mixing": "bounds"},
             "data": save_features(tmp_path, places[place_of], np.sin(place_of)), "kernel": kernel,
             "learner": {"lambda": 0, "step": 0.1}, "claims": [{"name": "c", "error": "total", "bound": "mu"}]}
    results = run(tmp_path, study)
    gram, labels = kernel_matrix(kernel, places, places).astype(float), np.sin(np.arange(4))
    root = np.sqrt(np.bincount(place_of, np.asarray(weights.sum(1)).ravel()) / weights.sum())
    assert results.mu.item() == pytest.approx(np.linalg.eigvalsh(root[:, None] * gram * root)[0], rel=1e-10)
    assert results.r1.item() == pytest.approx(np.sqrt(labels @ np.linalg.solve(gram, labels)), rel=1e-10)
    assert results.target_error < 1e-10 and results.floor.max() < 1e-9


def test_two_close_points_among_many_states_keep_their_conditioning(tmp_path):
    r1 = np.sqrt(2 / -np.expm1(-3e-4 ** 2 / 2))
    claims = [{"name": str(factor), "error": "initial", "holds": "surely", "bound": r1 * factor}
              for factor in (1 + 1e-12, 1.001, 0.999)]
    results = run(tmp_path, {"runs": 16, "steps": 3, "exact": False, "chain": {"type": "sticky", "states": 2050},
                             "data": {"x": [0, 3e-4] * 1025, "y": [1, -1] * 1025}, "kernel": {"type": "gaussian"},
                             "learner": {"lambda": 0, "step": 0.1}, "claims": claims})
    barely, above, below = results.verdict.values[0, -3:, 0]
    assert abs(results.r1 - r1) < results.target_error < 0.01
    assert barely != REFUTED and (above, below) == (HOLDS, REFUTED)
