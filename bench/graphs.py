"""Walks on large graphs: a whole run from gzipped files, how its set-up grows, and an exact mixing time."""

import gzip
import json
import subprocess
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Callable, Dict, List, Optional

import numpy as np
from scipy import sparse

import against
import peers
from timing import BUILD, ENVIRONMENT, Timing, in_turn, once, row, table, watch
from workloads import STEPS, Workload, recorded_times

LAMBDA = 0.1
RUNS = 10_240


def save(path: Path, header: str, columns: List[Any], form: str) -> str:
    lines = map(form.__mod__, zip(*(column.tolist() for column in columns)))
    path.write_bytes(gzip.compress("\n".join([header, *lines, ""]).encode(), 1))
    return path.name


def random_edges(nodes: int) -> Any:
    """Five for each node: a ring through all of them in a random order, and then random pairs."""
    generator = np.random.default_rng(nodes)
    ring = generator.permutation(nodes)
    pairs = np.sort(np.vstack([np.c_[ring, np.roll(ring, 1)], generator.integers(nodes, size=(5 * nodes, 2))]), axis=1)
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    first = np.sort(np.unique(pairs @ [nodes, 1], return_index=True)[1])
    return generator.permutation(pairs[first[:5 * nodes]])


def regression(nodes: int, folder: Path) -> Workload:
    """Eight features a node, and labels that they partly explain."""
    generator = np.random.default_rng(1)
    edges = random_edges(nodes)
    phi = np.round(generator.uniform(-1, 1, (nodes, 8)), 6)
    label = np.round(np.tanh(phi @ generator.normal(size=8)) + generator.uniform(-0.5, 0.5, nodes), 6)
    names = [f"x{j + 1}" for j in range(8)]
    study = {"runs": 1, "steps": STEPS, "times": recorded_times(STEPS), "errors": ["total"],
             "chain": {"type": "graph",
                       "file": save(folder / f"edges{nodes}.txt.gz", "# edges", list(edges.T), "%d %d")},
             "data": {"file": save(folder / f"nodes{nodes}.csv.gz", ",".join(["node", *names, "y"]),
                                   [np.arange(nodes), *phi.T, label], "%d" + ",%.6f" * 9),
                      "state": "node", "x": names, "y": "y"},
             "kernel": {"type": "linear"}, "learner": {"lambda": LAMBDA, "theta": 0.75}}
    graph = sparse.csr_matrix((np.ones(2 * len(edges)), (edges.ravel(), edges[:, ::-1].ravel())))
    weighted = phi.T * np.diff(graph.indptr) / graph.nnz
    gamma = np.arange(1, STEPS) ** -0.75 / (LAMBDA + (phi ** 2).sum(1).max())
    scale = np.concatenate([[1], np.cumprod(1 - LAMBDA * gamma)])
    arrays = {"indptr": graph.indptr, "indices": graph.indices, "time": np.array(recorded_times(STEPS)), "phi": phi,
              "label": label, "scale": scale, "push": gamma / scale[1:],
              "target": np.linalg.solve(weighted @ phi + LAMBDA * np.eye(8), weighted @ label)}
    load = Workload(f"graph{nodes}", study, arrays, RUNS, 16)
    load.study_in(folder).write_text(json.dumps(study))
    return load


def take_turn(study: Path, turns: List[Timing]) -> Timing:
    """The turn with the best rate need not have the best set-up, so all are kept."""
    turns.append(once(study, runs=RUNS, watched=True))
    return turns[-1]


def compare_runs(folder: Path) -> None:
    table(f"Linear SGD on a random graph, {RUNS * STEPS:.0e} steps in all", "nodes", "edges", "command, s", "set-up, s",
          "MB", "mixbound, ns", "Numba, one run at a time", "Numba, best", "ratio", "peer off, s.e.")
    for nodes in (100_000, 1_000_000):
        load = regression(nodes, folder)
        turns: List[Timing] = []
        rivals: Dict[str, Callable[[], Optional[Timing]]] = {"own": partial(take_turn, load.study_in(folder), turns)}
        for together in (1, 16, 64):
            peer = replace(load, name=f"{load.name}_{together}")
            np.savez(peer.study_in(folder).with_suffix(".npz"), **load.arrays, together=together)
            rivals[str(together)] = partial(peers.peer, "Numba", peer, folder)
        found = in_turn(rivals, 3)
        own = found.pop("own")
        best = max(found.values(), key=lambda timing: timing.rate, default=None)
        row(f"{nodes:,}", f"{5 * nodes:,}", f"{min(turn.whole for turn in turns):.1f}",
            f"{min(turn.setup for turn in turns):.2f}", f"{max(turn.megabytes for turn in turns):,.0f}",
            f"{own.core_ns:.1f}", *([f"{found['1'].core_ns:.0f}", f"{best.core_ns:.1f}", f"{own.rate / best.rate:.1f}",
                                     f"{peers.distance(load, own, best):.1f}"] if best else ["skipped", "", "", ""]))


def compare_mixing(folder: Path, commit: Optional[str]) -> None:
    table("`chain` on a random graph of 8,000 nodes", "program", "t_mix", "seconds", "MB")
    path = folder / "mixing.txt"  # the first release reads no gzip
    np.savetxt(path, random_edges(8000), "%d")
    for name, program in [("now", BUILD / "mixbound"), *([(commit, against.build(commit))] if commit else [])]:
        with open(folder / "chain.json", "w+") as output:
            began = time.perf_counter()
            peak = watch(subprocess.Popen([str(program), "chain", str(path), "--format", "json", "--quiet"],
                                          stdout=output, env=ENVIRONMENT))
            seconds = time.perf_counter() - began
            output.seek(0)
            row(name, f"{json.load(output)['t_mix']:.0f}", f"{seconds:.1f}", f"{peak:,.0f}")


def compare(folder: Path, commit: Optional[str]) -> None:
    compare_runs(folder)
    compare_mixing(folder, commit)
