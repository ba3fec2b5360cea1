"""Sparse chains for the tests, with references from SciPy."""

import json

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from support import call, write

LARGE = 16385  # the least number of states that has no whole matrix


def graph_of(n, tails, heads, weights=1.0):
    return sparse.csr_matrix((np.broadcast_to(weights, np.shape(tails)), (tails, heads)), (n, n))


def ring(n, step=1):
    return graph_of(n, np.arange(n), (np.arange(n) + step) % n)


def directed(n, seed=1, degree=3):
    generator = np.random.default_rng(seed)
    return ring(n) + graph_of(n, np.arange(n).repeat(degree), generator.integers(n, size=degree * n),
                              generator.uniform(0.5, 2, degree * n))


def undirected(n, seed=1, degree=3):
    weights = directed(n, seed, degree)
    return weights + weights.T


def two_clusters(n, link, make=undirected):
    weights = sparse.block_diag([make(n // 2), make(n - n // 2, seed=2)]).tocsr()
    return weights + graph_of(n, [0, n - 1], [n - 1, 0], link)


def nearly_periodic(n, leak):
    """Three layers in a circle, and weak moves within each."""
    generator = np.random.default_rng(3)
    states = np.arange(n - n % 3).repeat(4)
    onward = 3 * generator.integers(n // 3, size=len(states)) + (states + 1) % 3
    size = n - n % 3
    return ring(size) + graph_of(size, states, onward) + leak * ring(size, 3)


def with_hub(n):
    leaves = np.arange(1, n)
    weights = ring(n) + graph_of(n, 0 * leaves, leaves, 1 + leaves % 3)
    return weights + weights.T


def with_transient_path(n, length):
    return sparse.block_diag([undirected(n - length), 0.5 * sparse.eye(length)]).tocsr() + graph_of(
        n, np.arange(n - length, n), np.arange(n - length, n) - 1)


def walk_on(weights, lazy=0):
    moves = sparse.diags(1 / np.asarray(weights.sum(1)).ravel()) @ weights
    return ((1 - lazy) * moves + lazy * sparse.eye(moves.shape[0])).tocsr()


def law_by_iteration(moves, steps=400):
    law = np.full(moves.shape[0], 1 / moves.shape[0])
    for _ in range(steps):
        law = (law + moves.T @ law) / 2
    return law / law.sum()


def law_by_elimination(moves):
    system = (sparse.eye(moves.shape[0]) - moves.T).tocsc()
    law = np.r_[1, spsolve(system[1:, 1:], -system[1:, 0].toarray().ravel())]
    return law / law.sum()


def save(folder, weights, name="graph.mtx"):
    entries = sparse.coo_matrix(weights)
    lines = (f"{i + 1} {j + 1} {value!r}\n" for i, j, value in zip(entries.row, entries.col, entries.data.tolist()))
    (folder / name).write_text("%%MatrixMarket matrix coordinate real general\n"
                               f"{entries.shape[0]} {entries.shape[1]} {entries.nnz}\n" + "".join(lines))
    return {"type": "graph", "file": name, "directed": bool((weights != weights.T).nnz)}


def describe(folder, weights, **keys):
    study = write(folder, {"chain": {**save(folder, weights), **keys}})
    return json.loads(call("chain", study, "--format", "json").stdout)


def save_features(folder, x, y):
    names = [f"x{j + 1}" for j in range(x.shape[1])]
    np.savetxt(folder / "nodes.csv", np.c_[x, y], "%.17g", ",", header=",".join([*names, "y"]), comments="")
    return {"file": "nodes.csv", "x": names, "y": "y"}


def with_pendants(core, leave):
    """Each state of the core gets a state beside it, which is left with the given chance."""
    return sparse.bmat([[core, sparse.diags(leave)], [sparse.diags(leave), sparse.diags(1 - leave)]]).tocsr()
