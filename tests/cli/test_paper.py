"""The constants, the exact moments and the claims, against known values and listings of all paths."""

import itertools

import numpy as np
import pytest

from support import (DATA, HOLDS, REFUTED, TWO_STATES, call, kernel_matrix, records, replay, run, write)

SURE_TO_HOLD = ["proved.initial", "proved.sampling", "moment.sampling"]


def test_constants_and_exact_moments(tmp_path):
    results = run(tmp_path, {**TWO_STATES, "runs": 10 ** 5, "times": [2, 12, 1000]}).isel(case=0)
    assert [results[name] for name in ("t_mix", "m", "c_k")] == [3, 1, 1]
    assert [float(results.r1), float(results.sigma)] == pytest.approx([0.68871935, 0.76685602], abs=1e-8)
    assert results.bound.sel(claim="published.sampling", delta=0.05, t=1000) == pytest.approx(2093.2843, abs=1e-4)
    np.testing.assert_allclose(results.exact_mean_square[:3].T,
                               [[2.661517752369e-01, 2.134077122908e-01, 5.327898425750e-01],
                                [1.034978936376e-01, 5.563953590149e-02, 2.227795431874e-01],
                                [1.779374525886e-04, 1.932813669844e-03, 2.410120317615e-03]], rtol=1e-10)
    assert (abs(results.mean_square - results.exact_mean_square) <= 6 * results.mean_square_se + 1e-15).all()
    assert (results.verdict.sel(claim="published.sampling") == HOLDS).all()


def test_quantiles_and_moments_match_all_paths(tmp_path):
    matrix, y = np.array(TWO_STATES["chain"]["matrix"]), np.array([0.5, -0.5])
    gram = kernel_matrix({"type": "gaussian"}, [[0], [1]], [[0], [1]])
    errors, chances = [], []
    for path, noise in itertools.product(itertools.product([0, 1], repeat=4), itertools.product([-.5, .5], repeat=5)):
        states = np.array([0, *path])
        chances.append(matrix[states[:-1], states[1:]].prod() / 32)
        errors.append(replay(gram, np.array([0.75, 0.25]), y, states, y[states] + noise, 0.1,
                             np.arange(1, 6) ** -0.75 / 1.1, [6])[:4, 0])
    errors, chances = np.array(errors), np.array(chances)
    results = run(tmp_path, {**TWO_STATES, "runs": 10 ** 6, "steps": 6, "confidence": 1 - 1e-10}).isel(case=0, t=-1)
    np.testing.assert_allclose(results.exact_mean_square, chances @ errors ** 2, rtol=1e-10)
    for kind, p in itertools.product(range(4), results.p.values):  # 28 intervals, each wrong once in 1e10
        order = np.argsort(errors[:, kind])
        true = errors[order, kind][np.searchsorted(np.cumsum(chances[order]), p)]
        cell = results.isel(error=kind).sel(p=p)
        assert cell.quantiles_low <= true * (1 + 1e-12) and true <= cell.quantiles_high * (1 + 1e-12)
        assert cell.quantiles == pytest.approx(true, rel=0.05)


def test_statistics_are_those_of_the_kept_runs(tmp_path):
    claims = [{"name": mode, "error": "sampling", "bound": "0.9 / t^0.375", "holds": mode}
              for mode in ("probably", "uniformly", "surely")]
    results = run(tmp_path, {**TWO_STATES, "runs": 1003, "keep_runs": True, "claims": claims}).isel(case=0)
    errors = np.sort(results.run_errors.values, axis=0)
    for p in results.p.values:
        exact = errors[-(-round(p * 100) * 1003 // 100) - 1]
        assert np.all(abs(results.quantiles.sel(p=p) - exact) <= 0.002 * exact)
    np.testing.assert_allclose(results.mean_square, (errors ** 2).mean(0), rtol=1e-13)
    np.testing.assert_allclose(results.mean_square_se, (errors ** 2).std(0, ddof=1) / 1003 ** 0.5, 1e-6, 1e-15)
    np.testing.assert_array_equal(results.largest, errors[-1])
    ratio = results.run_errors.sel(error="sampling").values * results.t.values ** 0.375 / 0.9
    own = results.sel(delta=0.1, claim=["probably", "uniformly", "surely"])
    assert (own.exceedances == (ratio > 1).sum(0)).all() and (own.exceedances_any == (ratio > 1).any(1).sum()).all()
    factors = [np.sort(ratio, 0)[902].max(), np.sort(ratio.max(1))[902], ratio.max()]
    np.testing.assert_allclose(own.factor, factors, rtol=0.002)
    assert (own.factor_low <= factors).all() and (own.factor_high >= factors).all()
    assert own.slack[0] == pytest.approx(1 / factors[0], rel=0.002)
    later = records(call("summary", tmp_path / "out.h5", "--claim", "sampling <= 0.9 / t^0.375", "--format",
                         "csv").stdout)[0]
    assert float(later["slack"]) == own.slack[0]


@pytest.mark.parametrize("name, claim, error, power, low, high, bound", [
    ("counter_quadratic", "published.initial", "initial", 1, 0.1669855, 0.1669865, 0.163138),
    ("counter_initial", "published.initial", "initial", 1, 0.01158665, 0.01171955, 0.0114782),
    ("counter_sampling", "published.sampling", "sampling", 2, 249999.999, 250000.001, 13728.35)])
def test_the_counter_examples_are_refuted(tmp_path, name, claim, error, power, low, high, bound):
    results = run(tmp_path, DATA / f"{name}.yaml", "--set", "keep_runs=true").isel(case=0, t=-1, delta=0)
    values = results.run_errors.sel(error=error) ** power
    assert low <= values.min() and values.max() <= high
    assert results.bound.sel(claim=claim) ** power == pytest.approx(bound, rel=4e-6)
    assert results.verdict.sel(claim=claim) == REFUTED and (results.verdict.sel(claim=SURE_TO_HOLD) == HOLDS).all()
    call("summary", tmp_path / "out.h5", "--fail-on-refuted", status=3)


def random_problem(random):
    n, d = random.integers(1, 6), random.integers(1, 4)
    matrix = random.dirichlet(np.full(n, random.choice([0.2, 5])), n) + 1e-6
    chain = {"type": "matrix", "matrix": matrix, "normalize": True, "lazy": random.choice([0, 0.9]),
             "start": random.choice(["stationary", "0"]), "independent": bool(random.random() < 0.2)}
    scale = 10.0 ** random.integers(-8, 5)
    if random.random() < 0.3:  # a multiple of the identity attains both bounds
        root = random.normal(size=(random.choice([1, n]), d, d)) * random.choice([0, 1])
        a = (root @ root.transpose(0, 2, 1) + np.diag(random.choice([0.5, 1], d))) * np.ones((n, 1, 1)) * scale
        return {"chain": chain, "quadratic": {"A": a, "B": random.normal(size=(n, d)) * random.choice([0, 1])},
                "learner": {"start": random.normal(size=d) * np.eye(d)[0]}}
    return {"chain": chain, "learner": {"lambda": scale * 10 ** random.uniform(-4, 4)},
            "kernel": {"type": random.choice(["gaussian", "laplace", "linear", "polynomial"]), "scale": scale},
            "data": {"x": random.normal(size=(n, d)) * 10.0 ** random.choice([0, 0, -3, -7]),
                     "y": random.normal(size=n), "noise": {"type": "sign", "size": random.choice([0, 1])}}}


@pytest.mark.thorough
def test_what_is_proved_is_never_refuted(tmp_path):
    random = np.random.default_rng(4)
    tightest = np.full(2, np.inf)
    for _ in range(200):
        study = {"runs": 400, "steps": 500, "times": 12, "delta": [0.5, 0.05], **random_problem(random),
                 "sweep": {"learner.theta": [random.uniform(0.05, 1), 1]}}
        results = run(tmp_path, study, "--threads", 1).sel(claim=SURE_TO_HOLD)
        assert np.isin(results.verdict, [1, 2]).all(), study
        tightest = np.fmin(tightest, abs(results.slack[:, :2] - 1).min(["case", "delta"]).values)
    assert np.all(tightest < 1e-9)


@pytest.mark.thorough
def test_proved_bounds_are_their_recursions_at_any_length(tmp_path):
    study = {"runs": 1, "steps": 10 ** 7, "times": [1000], "exact": False, "delta": 0.5, "learner": {"theta": 0.9},
             "chain": {"type": "two_state", "flip": 0.5},
             "quadratic": {"A": [np.diag([0.25, 1])] * 2, "B": [[1, 1], [-1, 1]]}}
    bound = run(tmp_path, study).bound.isel(case=0, delta=0)
    g = np.arange(1, 10 ** 7, dtype=np.longdouble) ** -0.9
    logs = np.cumsum(np.log1p(-0.25 * g))
    psi = (np.exp(2 * logs) * np.cumsum(g * g * np.exp(-2 * logs)))[[998, -1]].astype(float)
    np.testing.assert_allclose(bound.sel(claim="proved.initial"), np.exp(logs[[998, -1]]).astype(float), rtol=1e-9)
    excess = bound.sel(claim="proved.sampling").values / np.sqrt(2 * psi) - 1
    assert abs(excess[0]) < 1e-12 and 0 <= excess[1] < 1e-4


@pytest.mark.thorough
def test_verdicts_are_calibrated(tmp_path):
    """At t = 2 the sampling error is |noise| / 2, uniform on [0, 1/2]. So a bound of q / 2 fails with chance 1 - q."""
    claims = [{"name": name, "error": "sampling", "bound": f"(1 - {times} * delta) / 2"}
              for name, times in (("exact", 1), ("over", 1.5))]
    study = {**TWO_STATES, "runs": 10 ** 4, "steps": 2, "times": 1, "delta": 0.1, "confidence": 0.5, "claims": claims,
             "chain": {"type": "sticky"}, "data": {"y": [0], "noise": {"type": "uniform", "size": 1}}, "exact": False,
             "learner": {"lambda": 1, "step": 0.5}}
    verdicts = np.array([run(tmp_path, {**study, "seed": seed}).verdict.values[0, -2:, 0] for seed in range(120)])
    assert (verdicts[:, 1] == REFUTED).all()
    assert 5 <= (verdicts[:, 0] == REFUTED).sum() <= 60  # two cells share the level, so 30 are due; 1e-9 either way


@pytest.mark.thorough
def test_rates_have_honest_errors(tmp_path):
    """The z-scores of 60 seeds against the exact slopes have a spread near 1; outside 0.5 to 1.6 once in 1e8."""
    study = {**TWO_STATES, "chain": {"type": "two_state"}, "sweep": {"chain.flip": [0.2, 0.1, 0.05]}}
    scores = []
    for seed in range(60):
        results = run(tmp_path, {**study, "runs": 2048, "seed": seed}).sel(error="sampling")
        exact = np.log(results.exact_mean_square)
        late = exact[0].sel(t=slice(100, None))
        scores.append([(results.rate[0] + np.polyfit(np.log(late.t), late, 1)[0]) / results.rate_se[0],
                       (results.t_mix_exponent[0] - np.polyfit(np.log(results.t_mix), exact[:, -1], 1)[0])
                       / results.t_mix_exponent_se[0]])
    spread = np.sqrt(np.mean(np.square(scores), axis=0))
    assert np.all((0.5 < spread) & (spread < 1.6))


def test_the_bias_of_a_constant_step(tmp_path):
    bias = run(tmp_path, DATA / "constant_step_bias.yaml", "--set", "runs=1").exact_bias.values[:, -1]
    np.testing.assert_allclose(bias, [3.143842e-2, 1.594889e-2, 8.033132e-3, 0, 0, 0], rtol=1e-6, atol=1e-12)


def test_td0_finds_the_value_function(tmp_path):
    results = run(tmp_path, DATA / "td0.yaml").isel(case=0)
    assert results.target_norm == pytest.approx(np.linalg.norm(np.arange(1, 6) / 6))
    assert results.claim_note.sel(claim="published.sampling") == "the update rule is not the paper's"
    late = results.sel(error=["sampling", "total"], t=slice(10, None))
    assert (abs(late.mean_square - late.exact_mean_square) < 6 * late.mean_square_se).all()


def test_the_paper_s_claims_need_a_symmetric_a(tmp_path):
    results = run(tmp_path, {"runs": 16, "steps": 9, "chain": {"type": "matrix", "matrix": [[1]]},
                             "quadratic": {"A": [[[1, 0.5], [0, 1]]], "B": [[1, 0]]}, "learner": {"theta": 0.75}})
    assert results.claim_note.sel(claim="published.sampling").item() == "A is not symmetric"


def test_repeated_points(tmp_path):
    results = run(tmp_path, {**TWO_STATES, "chain": {"type": "sticky"}, "data": {"x": [0, 0, 1], "y": [1, 3, 0]}})
    assert results.target_norm[0] ** 2 == pytest.approx(3.4678597)
    assert results.approximation[0] ** 2 == pytest.approx((2 * (2 - 1.6539856) ** 2 + 0.3228744 ** 2) / 3)


def test_the_lemmas(tmp_path):
    study = {**TWO_STATES, "sweep": {"learner.lambda": [0.01, 0.5, 1, 30], "learner.theta": [0.55, 0.75, 0.95, 1]}}
    for row in records(call("lemmas", write(tmp_path, study), "--format", "csv").stdout):
        at_one = int(row["case"]) % 4 == 3
        absent = at_one and row["result"] in ("Proposition 4.1", "Proposition 4.2") or at_one and "," in row["result"]
        fails = row["result"] == "Lemma A.1" and not at_one
        assert row["outcome"] == ("not applicable" if absent else "fails" if fails else "holds"), row
    results = run(tmp_path, {**TWO_STATES, "data": {"x": [0, 1], "y": [0.5, -0.5], "beta": 1}})
    operator = kernel_matrix({"type": "gaussian"}, [[0], [1]], [[0], [1]]).astype(float) * [0.75, 0.25]
    source = np.linalg.solve(operator, [0.5, -0.5])
    assert results.approximation_bound[0] == pytest.approx(0.1 * np.sqrt(source ** 2 @ [0.75, 0.25]))
