"""The analysis of sparse chains, against dense references and closed forms."""

import hashlib
import json

import numpy as np
import pytest
from pytest import approx
from scipy import sparse, stats

import large_chains as chains
from large_chains import LARGE, describe, save
from support import call, records, run, stationary, trace, write

pytestmark = pytest.mark.thorough

PLAIN = {"runs": 16, "steps": 50, "data": {"y": "sin(9 * x)"}, "kernel": {"type": "linear"},
         "learner": {"lambda": 0.1, "theta": 0.75}}


def distance(power, law):
    return abs(power - law).sum(1).max() / 2


def distances(moves, law, steps):
    power, curve = np.eye(len(law)), []
    for _ in range(steps):
        power = moves.T.dot(power.T).T
        curve.append(distance(power, law))
    return curve


@pytest.mark.parametrize("weights, lazy", [
    (chains.undirected(1100), 0), (chains.directed(1100), 0.3), (chains.nearly_periodic(1100, 2), 0),
    (chains.with_hub(1100), 0), (chains.with_transient_path(1100, 6), 0)])
def test_pushing_gives_what_the_whole_matrix_gives(tmp_path, weights, lazy):
    found = describe(tmp_path, weights, lazy=lazy)
    moves = chains.walk_on(weights, lazy)
    law = stationary(moves.toarray())
    curve = distances(moves, law, len(found["k"]))
    assert found["k"] == list(range(1, len(curve) + 1)) and found["d"] == approx(curve, abs=1e-11)
    assert found["t_mix"] == found["t_mix_low"] == found["t_mix_high"] == 1 + np.argmax(np.array(curve) <= 0.25)
    assert found["stationary"] == approx(law, abs=1e-13)
    closed = np.flatnonzero(law > 1e-12)
    moduli = np.sort(abs(np.linalg.eigvals(moves.toarray()[np.ix_(closed, closed)])))
    assert found["slem"] == approx(max(moduli[-2], moves.diagonal()[law < 1e-12].max(initial=0)), rel=1e-8)


def test_t_mix_at_any_accuracy_needs_no_matrix(tmp_path):
    weights = chains.directed(1100)
    moves = chains.walk_on(weights)
    curve = np.array(distances(moves, stationary(moves.toarray()), 40))
    claims = [{"name": "mine", "error": "total", "bound": "t_mix_at(1e-7)"}]
    results = run(tmp_path, {**PLAIN, "chain": save(tmp_path, weights), "claims": claims})
    assert results.bound.sel(claim="mine").values.ravel()[0] == 1 + np.argmax(curve <= 1e-7)


def de_bruijn(n):
    return chains.graph_of(n, np.arange(n).repeat(2), np.arange(2 * n) % n, np.tile([1, 2], n))


def drift(n):
    states = np.arange(n)
    return chains.graph_of(n, states, np.minimum(states + 1, n - 1), 3) + chains.graph_of(
        n, states, np.maximum(states - 1, 0))


BOUNDED = {
    "fast": (chains.undirected(300), 5), "directed": (chains.directed(300), 5), "tiny": (chains.directed(3), 5),
    "stiff": (chains.two_clusters(200, 1e-7), 10),
    "stiff and directed": (chains.two_clusters(200, 1e-6, chains.directed), 10),
    "too stiff for eigenvalues": (chains.two_clusters(100, 1e-17), 1e3),
    "nearly periodic": (chains.nearly_periodic(300, 1e-3), 10),
    "nearly bipartite": (chains.ring(100) + chains.ring(100, -1) + 1e-6 * sparse.eye(100), 10),
    "odd ring": (chains.ring(201) + chains.ring(201, -1), 10), "norm 1": (de_bruijn(128), 10),
    "ring with a chord": (chains.ring(30) + chains.graph_of(30, [0], [2]), 30),
    "transient": (chains.with_transient_path(200, 40), 10), "drift": (drift(150), 20), "hub": (chains.with_hub(200), 5)}


@pytest.mark.parametrize("name", BOUNDED)
def test_bounds_hold_the_exact_mixing_time_and_are_not_idle(tmp_path, name):
    weights, slack = BOUNDED[name]
    exact, bounded = describe(tmp_path, weights, mixing="exact"), describe(tmp_path, weights, mixing="bounds")
    assert bounded["t_mix"] is None and bounded["stationary"] == exact["stationary"]
    assert bounded["t_mix_low"] <= exact["t_mix"] <= bounded["t_mix_high"] <= slack * exact["t_mix"]
    k, d = np.array(exact["k"], float), np.array(exact["d"])
    assert np.all(d <= bounded["ergodic_n"] * bounded["ergodic_q"] ** k + 1e-12)
    assert np.all(d <= np.array(bounded["d"])[np.searchsorted(bounded["k"], k, "right") - 1] + 1e-12)
    assert d[k == np.arange(1, len(k) + 1)].sum() <= bounded["d_sum"]


@pytest.mark.parametrize("seed", range(12))
def test_a_cluster_of_eigenvalues_does_not_hide_a_slower_state(tmp_path, seed):
    """A Ritz value less its residual misses that state in about a third of these."""
    generator = np.random.default_rng(seed)
    leave = np.full(generator.choice([200, 500, 1500]), 10 ** generator.uniform(-3.5, -1.5))
    slow = generator.integers(len(leave))
    leave[slow] /= 1000
    weights = chains.with_pendants(chains.undirected(len(leave), seed, degree=1), leave)
    found = describe(tmp_path, weights, mixing="bounds")
    law = weights[len(leave) + slow].sum() / weights.sum()
    still_there = np.log(0.25 + law) / np.log1p(-leave[slow])
    assert still_there <= found["t_mix_high"] <= 10 * still_there and found["t_mix_low"] <= found["t_mix_high"]


def test_a_law_that_only_seems_settled_is_refused(tmp_path):
    """The first half has the mass 1 / 1001, and sweeps leave it at 1 / 2."""
    half = chains.with_pendants(chains.directed(16500, degree=2), np.full(16500, 0.01))
    weights = sparse.block_diag([half, half]).tocsr() + chains.graph_of(66000, [0, 33000], [33000, 0], [1e-20, 1e-23])
    refusal = call("chain", write(tmp_path, {"chain": save(tmp_path, weights)}), status=2)
    assert "could not be found to within" in refusal.stderr


def test_bounds_of_a_large_ring_hold_its_closed_form(tmp_path):
    """The lazy ring's d(k) is a Fourier series. With t_mix stated, only the quick bounds are found."""
    n = 20001
    found = describe(tmp_path, chains.ring(n) + chains.ring(n, -1), lazy=0.5, mixing="bounds", t_mix=1e8)
    eigenvalues = (1 + np.cos(2 * np.pi * np.arange(n) / n)) / 2
    low, high = (distance(np.fft.ifft(eigenvalues ** k).real[None], 1 / n)
                 for k in (found["t_mix_low"] - 1, found["t_mix_high"]))
    assert low > 0.25 > high and found["t_mix_high"] < 1000 * found["t_mix_low"]


def test_exact_mixing_of_a_large_chain_on_request(tmp_path):
    """A leaf of the lazy star has stayed with the chance 2^-k."""
    star = chains.graph_of(LARGE, np.zeros(LARGE - 1), np.arange(1, LARGE))
    found = describe(tmp_path, star + star.T, lazy=0.5, mixing="exact")
    assert found["t_mix"] == 2 and found["d"] == approx(0.5 ** np.array(found["k"]), rel=1e-3)


@pytest.mark.parametrize("weights, reference", [
    (chains.directed(LARGE), chains.law_by_iteration), (chains.with_hub(LARGE), chains.law_by_iteration),
    (chains.with_transient_path(LARGE + 50, 50), lambda moves: chains.law_by_iteration(moves, 2000)),
    (chains.ring(LARGE, -1) + sparse.diags(np.arange(LARGE) % 7.0), chains.law_by_elimination),
    (chains.ring(LARGE) + 2 * chains.ring(LARGE, 7), chains.law_by_elimination)])
def test_the_law_of_a_large_chain(tmp_path, weights, reference):
    found = describe(tmp_path, weights, mixing="bounds", t_mix=1e9)
    assert found["stationary"] == approx(reference(chains.walk_on(weights)), rel=1e-8, abs=1e-18)


def test_the_law_of_a_large_stiff_directed_chain_and_its_floor(tmp_path):
    """The one link each way carries equal flows, which fixes the clusters' masses to first order."""
    weights = chains.two_clusters(LARGE + 1, 1e-3, chains.directed)
    half = weights.shape[0] // 2
    moves = chains.walk_on(weights)
    own = [chains.law_by_iteration(chains.walk_on(weights[part, part])) for part in (np.s_[:half], np.s_[half:])]
    flows = own[0][0] * moves[0, -1], own[1][-1] * moves[-1, 0]
    found = describe(tmp_path, weights, mixing="bounds", t_mix=1e9)
    assert sum(found["stationary"][:half]) == approx(flows[1] / sum(flows), rel=2e-3)
    error = run(tmp_path, {**PLAIN, "chain": {**save(tmp_path, weights), "mixing": "bounds",
                                              "t_mix": 1e9}}).target_error
    assert 1e-9 < error < 1e-4


def test_classes_and_period_of_large_chains(tmp_path):
    found = describe(tmp_path, chains.nearly_periodic(LARGE + 3, 0))
    assert found["period"] == 3 and found["t_mix"] == found["t_mix_low"] == found["t_mix_high"]
    assert "periodic" in found["note"]
    assert "splits" in call("chain", tmp_path / "study.yaml", "--set", "chain.thin=6", status=2).stderr
    found = describe(tmp_path, chains.with_transient_path(LARGE, 5), mixing="bounds", t_mix=100)
    assert len(set(found["class"])) == 6 and found["class"][0] == found["closed_class"]


def test_a_long_series(tmp_path):
    states = np.random.default_rng(1).permutation(np.arange(3 * LARGE) % LARGE)
    (tmp_path / "series.txt").write_text("".join(f"s{state}\n" for state in [*states, states[0]]))
    study = write(tmp_path, {"chain": {"type": "sequence", "file": "series.txt", "mixing": "bounds", "t_mix": 99}})
    found = json.loads(call("chain", study, "--format", "json").stdout)
    assert found["labels"][:3] == ["s0", "s1", "s2"] and found["stationary"] == approx([1 / LARGE] * LARGE, rel=1e-12)


def test_the_largest_component(tmp_path):
    (tmp_path / "edges.txt").write_text("a b\nb a\nb c\nc d\nd e\ne c\nc e\ne f\n")
    (tmp_path / "nodes.csv").write_text("node,y\n" + "".join(f"{node},{i}\n" for i, node in enumerate("fedcba")))
    chain = {"type": "graph", "file": "edges.txt", "directed": True}
    study = {**PLAIN, "chain": chain, "data": {"file": "nodes.csv", "state": "node", "y": "y"}}
    assert "chain.component: largest" in call("check", write(tmp_path, study), status=2).stderr
    chain["component"] = "largest"
    found = json.loads(call("chain", write(tmp_path, study), "--format", "json").stdout)
    assert found["labels"] == ["c", "d", "e"] and found["stationary"] == approx([0.4, 0.2, 0.4])
    states, _, labels = trace(tmp_path, 0)
    assert np.array_equal(labels, 3 - states)
    for given in ([5, 4, 3, 2, 1, 0], [3, 2, 1]):  # in order, for all the nodes or for those that are kept
        write(tmp_path, {**study, "data": {"y": given}})
        assert np.array_equal(trace(tmp_path, 0)[2], labels)
    (tmp_path / "apart.txt").write_text("1 2\n3 4\n4 5\n5 3\n")
    assert "chain.component: largest" in call("chain", tmp_path / "apart.txt", status=2).stderr


def transitions(folder, study, columns=("state",)):
    rows = records(call("trace", write(folder, study), "--run", 3).stdout)
    return [np.array([int(row[column]) for row in rows]) for column in columns]


def assert_follows(law, counts):
    """A false alarm once in 1e6; a law that is tilted by a third is rejected."""
    assert stats.chisquare(counts, counts.sum() * law).pvalue > 1e-6
    tilted = law * (1 + np.arange(len(law)) % 2 / 3)
    assert stats.chisquare(counts, counts.sum() * tilted / tilted.sum()).pvalue < 1e-6


def tiled(core, n):
    """Its states modulo len(core) make a chain with those weights, and it is large."""
    size = len(core)
    return sparse.kron(chains.directed(n // size + 1, degree=1), core).tocsr()


@pytest.mark.parametrize("keys", [{}, {"lazy": 0.3}, {"thin": 6, "lazy": 0.8}, {"independent": True}])
@pytest.mark.parametrize("td", [False, True])
def test_a_large_chain_moves_as_its_matrix_says(tmp_path, keys, td):
    core = np.array([[1, 2, 4], [3, 1, 1], [1, 5, 2.0]])
    weights = tiled(core, LARGE)
    one = chains.walk_on(sparse.csr_matrix(core), keys.get("lazy", 0)).toarray()
    law = stationary(one)
    study = {**PLAIN, "steps": 60000, "chain": {**save(tmp_path, weights), "mixing": "bounds", "t_mix": 99, **keys}}
    if td:
        del study["data"], study["kernel"]
        np.savetxt(tmp_path / "one.txt", np.ones(weights.shape[0]))
        study.update(td={"features": "one.txt", "reward": "one.txt", "discount": 0.5}, learner={"step": 0.1})
        states, after = transitions(tmp_path, study, ("state", "next"))
        assert_follows((law[:, None] * one).ravel(), np.bincount(states[::9] % 3 * 3 + after[::9] % 3))
    else:
        states, = transitions(tmp_path, study)
    whole = np.tile(law, (3, 1)) if "independent" in keys else np.linalg.matrix_power(one, keys.get("thin", 1))
    assert_follows(whole[0], np.bincount(states[1:][states[:-1] % 3 == 0] % 3))
    if "thin" not in keys and "independent" not in keys:
        assert np.all(chains.walk_on(weights, keys.get("lazy", 0))[states[:-1], states[1:]] > 0)


@pytest.mark.parametrize("n", [3000, LARGE])
def test_a_hub_moves_by_its_weights(tmp_path, n):
    weights = chains.with_hub(n)
    states, = transitions(tmp_path, {**PLAIN, "steps": 60000, "chain": save(tmp_path, weights)})
    mass = np.bincount(np.arange(n) % 6, chains.walk_on(weights)[0].toarray().ravel())
    assert_follows(mass, np.bincount(states[1:][states[:-1] == 0] % 6))


@pytest.mark.parametrize("weights, keys, digest", [
    (chains.with_hub(1500), {}, "cafd706814c7d595"),
    (chains.with_hub(1500), {"walk": "metropolis", "lazy": 0.25, "mixing": "bounds"}, "2523ae1fea2d1532"),
    (chains.directed(1100), {"lazy": 0.3}, "108a5a2826cc3679")])
def test_chains_keep_the_samples_of_their_whole_tables(tmp_path, weights, keys, digest):
    """The digests are those of a build whose matrices and alias tables were all dense."""
    study = write(tmp_path, {**PLAIN, "steps": 20000, "chain": {**save(tmp_path, weights), **keys}})
    states = ",".join(row["state"] for row in records(call("trace", study, "--run", 5).stdout))
    assert hashlib.sha256(states.encode()).hexdigest().startswith(digest)


def test_an_upper_bound_that_the_lower_one_disproves_is_dropped(tmp_path):
    """The last weight is tuned so that the slow eigenvector is all but orthogonal to Lanczos's start."""
    weights = np.random.default_rng(1).random((80, 80)) ** 8
    weights += weights.T
    weights[[3, 53]] = weights[:, [3, 53]] = 0
    weights[[3, 3, 53, 0, 3, 53], [3, 53, 3, 3, 0, 53]] = 1, 1, 1, 1e-4, 1e-4, 0.773011
    exact, bounded = (describe(tmp_path, sparse.csr_matrix(weights), mixing=way) for way in ("exact", "bounds"))
    assert bounded["t_mix_low"] <= exact["t_mix"] <= bounded["t_mix_high"]
