"""The benchmark's problems, each as a mixbound study and as arrays for the peers."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Dict, List

import numpy as np

DATA = Path(__file__).resolve().parent.parent / "data"
STEPS = 10_000
LAMBDA, THETA, NOISE = 0.1, 0.75, 0.5
Study = Dict[str, Any]


@dataclass
class Workload:
    name: str
    study: Study
    arrays: Dict[str, Any]
    runs: int  # for a peer; mixbound makes more, so that both take a second or two


def recorded_times(steps: int) -> List[int]:
    return [int(t) for t in np.unique(np.round(np.geomspace(2, steps, 20)))]


def base_study(chain: Study, data: Study, kernel: Study) -> Study:
    return {"runs": 1, "steps": STEPS, "times": recorded_times(STEPS), "exact": False, "chain": chain,
            "data": {**data, "noise": {"type": "uniform", "size": NOISE}}, "kernel": kernel,
            "learner": {"lambda": LAMBDA, "theta": THETA}}


def schedule() -> Dict[str, Any]:
    """The lazy scale before each step, and the step size over the scale after it."""
    gamma = np.arange(1, STEPS) ** -THETA / (1 + LAMBDA)
    scale = np.concatenate([[1], np.cumprod(1 - gamma * LAMBDA)])
    return {"scale": scale, "gain": gamma / scale[1:], "time": np.array(recorded_times(STEPS)), "noise": NOISE}


def finite(name: str, runs: int, study: Study, moves: List[List[int]], gram: Any, label: Any) -> Workload:
    """Every chain here picks one of a state's listed moves, each as likely: the cheapest kind for a peer to draw."""
    degree = np.array([len(row) for row in moves])
    successor = np.array([row + [0] * (degree.max() - len(row)) for row in moves])
    stationary = degree / degree.sum()
    target = np.linalg.solve(stationary[:, None] * gram + LAMBDA * np.eye(len(moves)), stationary * label)
    start = np.searchsorted(np.cumsum(stationary), (np.arange(65536) + 0.5) / 65536)
    arrays = {"gram": gram, "label": label, "target": target, "degree": degree, "successor": successor, "start": start}
    return Workload(name, study, {**arrays, **schedule()}, runs)


def gaussian(x: Any, length: float) -> Any:
    return np.exp(-(x[:, None] - x) ** 2 / (2 * length ** 2))


def shuffled_graph(states: int, path: Path) -> List[List[int]]:
    """Four moves a state, one from each of four random permutations, so the law is uniform and mixing is fast."""
    generator = np.random.default_rng(1)
    moves = np.array([generator.permutation(states) for _ in range(4)]).T.tolist()
    path.write_text("".join(f"{a} {b}\n" for a, row in enumerate(moves) for b in row))
    return [list(row) for row in moves]


def directed_chain(path: Path) -> Study:
    return {"type": "graph", "file": str(path), "directed": True, "repeated": "sum"}


def small(folder: Path) -> Workload:
    x = np.arange(8) / 8
    study = base_study({"type": "cycle", "states": 8, "lazy": 0.5}, {"y": "sin(2 * pi * x)"},
                       {"type": "gaussian", "length": 0.2})
    moves = [[i, i, (i + 1) % 8, (i - 1) % 8] for i in range(8)]
    return finite("small", 8192, study, moves, gaussian(x, 0.2), np.sin(2 * np.pi * x))


def medium(folder: Path) -> Workload:
    edges = np.loadtxt(DATA / "karate_edges.csv", delimiter=",", skiprows=1, dtype=int) - 1
    label = np.loadtxt(DATA / "karate_members.csv", delimiter=",", skiprows=1, usecols=2)
    weights = np.zeros((34, 34))
    weights[edges[:, 0], edges[:, 1]] = weights[edges[:, 1], edges[:, 0]] = 1
    values, vectors = np.linalg.eigh(weights / np.sqrt(np.outer(weights.sum(1), weights.sum(1))))
    heat = vectors * np.exp(2 * values) @ vectors.T
    study = base_study({"type": "graph", "file": str(DATA / "karate_edges.csv")}, {"y": label.tolist()},
                       {"type": "diffusion", "time": 2})
    moves = [np.flatnonzero(row).tolist() for row in weights]
    return finite("medium", 8192, study, moves, heat / np.sqrt(np.outer(heat.diagonal(), heat.diagonal())), label)


def dense(folder: Path) -> Workload:
    x = np.random.default_rng(2).normal(size=(442, 10))
    label = np.tanh(x[:, 0] + x[:, 1])
    study = base_study(directed_chain(folder / "dense.edges"), {"x": x.tolist(), "y": label.tolist()},
                       {"type": "laplace", "length": 3})
    gram = np.exp(-np.linalg.norm(x[:, None] - x, axis=2) / 3)
    return finite("dense", 1536, study, shuffled_graph(442, folder / "dense.edges"), gram, label)


def smooth(folder: Path) -> Workload:
    x = np.arange(1024) / 1024
    study = base_study(directed_chain(folder / "smooth.edges"), {"y": "sin(2 * pi * x)"},
                       {"type": "gaussian", "length": 0.2})
    return finite("smooth", 512, study, shuffled_graph(1024, folder / "smooth.edges"), gaussian(x, 0.2),
                  np.sin(2 * np.pi * x))


def circle(folder: Path) -> Workload:
    """With the Fourier features that mixbound uses for this kernel."""
    period = 1 + 8.5 * 0.2
    spacing = 2 * np.pi * 0.2 / period
    harmonic = (np.arange(2 * int(8.5 / spacing) + 1) + 1) // 2
    weight = np.sqrt(np.where(harmonic, 2, 1) * spacing / np.sqrt(2 * np.pi) * np.exp(-(harmonic * spacing) ** 2 / 2))
    nodes, mass = np.polynomial.legendre.leggauss(200)
    angle = np.pi * (nodes[:, None] + 1) * harmonic / period
    features = weight * np.where(np.arange(len(weight)) % 2 + (harmonic == 0), np.cos(angle), np.sin(angle))
    weighted = features.T * mass / 2
    target = np.linalg.solve(weighted @ features + LAMBDA * np.eye(len(weight)), weighted @ np.sin(np.pi * (nodes + 1)))
    study = base_study({"type": "circle", "step": 0.1}, {"y": "sin(2 * pi * x)"}, {"type": "gaussian", "length": 0.2})
    return Workload("circle", study, {"weight": weight, "period": period, "step": 0.1, "target": target, **schedule()},
                    2048)


def write(workload: Workload, folder: Path) -> None:
    """Writes NAME.json for mixbound, NAME.npz for the peers in Python, and NAME.bin for the one in C."""
    a = workload.arrays
    (folder / f"{workload.name}.json").write_text(json.dumps(workload.study))
    np.savez(folder / f"{workload.name}.npz", **a)
    if "gram" in a:
        parts = [a["gram"], a["label"], a["target"], np.column_stack([a["degree"], a["successor"]]), a["start"],
                 a["time"], a["scale"], a["gain"]]
        body = np.concatenate([np.ravel(part).astype(float) for part in parts])
        head = [len(a["label"]), a["successor"].shape[1], STEPS, len(a["time"]), NOISE, len(body)]
        np.concatenate([head, body]).tofile(folder / f"{workload.name}.bin")
