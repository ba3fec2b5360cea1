"""Runs the program, and holds naive references that share no code with it."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import xarray

MIXBOUND = os.environ["MIXBOUND"]
ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "data"
FINDINGS = " ".join((ROOT / "docs/findings.md").read_text().replace("−", "-").split())
PYTHON_PACKAGE = Path(MIXBOUND).parent / "python"
sys.path[:0] = [str(ROOT / "tests"), str(PYTHON_PACKAGE)]  # for the packages soak and mixbound
NOT_APPLICABLE, HOLDS, UNDECIDED, REFUTED, HOLDS_ESTIMATED = range(5)
TWO_STATES = {
    "runs": 1000, "steps": 1000,
    "chain": {"type": "matrix", "matrix": [[0.9, 0.1], [0.3, 0.7]], "start": 0},
    "data": {"x": [0, 1], "y": [0.5, -0.5], "noise": {"type": "sign", "size": 0.5}},
    "kernel": {"type": "gaussian", "length": 1},
    "learner": {"lambda": 0.1, "theta": 0.75}}


def call(*words, status=0, prefix=(), **options):
    done = subprocess.run([*map(str, prefix), MIXBOUND, *map(str, words)], capture_output=True, text=True, timeout=300,
                          **options)
    assert done.returncode == status, done.stderr
    return done


def write(folder, study):
    path = folder / "study.yaml"
    path.write_text(json.dumps(study, default=lambda value: value.tolist()))
    return path


def run(folder, study, *flags, name="out.h5"):
    """A study is a dictionary or a file."""
    call("run", write(folder, study) if isinstance(study, dict) else study, "-o", folder / name, "--force", "--quiet",
         *flags)
    return xarray.load_dataset(folder / name)


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def trace(folder, number):
    """The states, points and labels of a run of the study that was written last."""
    rows = records(call("trace", folder / "study.yaml", "--run", number).stdout)
    return (np.array([int(row["state"] or -1) for row in rows]),
            np.array([[float(value) for key, value in row.items() if key[0] == "x"] for row in rows]),
            np.array([float(row.get("y", "nan")) for row in rows]))


def root_variables(path):
    with h5py.File(path) as file:
        return {name: item[()].tolist() if item.dtype == object else item[()].tobytes()
                for name, item in file.items() if isinstance(item, h5py.Dataset)}


def kernel_matrix(kernel, a, b):
    """In extended precision."""
    a, b = np.asarray(a, np.longdouble), np.asarray(b, np.longdouble)
    r = np.sqrt(((a[:, None] - b) ** 2).sum(2)) / kernel.get("length", 1)
    u = (a[:, :1] - b[:, 0]) % 1
    s3, s5 = np.sqrt(np.longdouble(3)) * r, np.sqrt(np.longdouble(5)) * r
    bernoulli = {1: (u * u - u + 1 / 6) / 2, 2: -(u * u * (u * u - 2 * u + 1) - 1 / 30) / 24}
    return kernel.get("scale", 1) * {
        "gaussian": lambda: np.exp(-r * r / 2), "laplace": lambda: np.exp(-r), "linear": lambda: a @ b.T,
        "matern32": lambda: (1 + s3) * np.exp(-s3), "matern52": lambda: (1 + s5 + s5 * s5 / 3) * np.exp(-s5),
        "polynomial": lambda: (a @ b.T + kernel.get("offset", 1)) ** kernel.get("degree", 2),
        "spline": lambda: bernoulli[kernel.get("order", 1)]}[kernel["type"]]()


def stationary(matrix):
    n = len(matrix)
    return np.linalg.lstsq(np.vstack([np.transpose(matrix) - np.eye(n), np.ones(n)]), np.eye(n + 1)[n], rcond=None)[0]


def replay(gram, mass, regression, states, labels, lam, gamma, times, start=0, average="all"):
    """The paper's iteration on coefficients, step by step. Returns the six errors, [error][time]."""
    n = len(gram)
    system = mass[:, None] * gram + lam * np.eye(n)
    target = np.zeros(n, gram.dtype)
    for _ in range(3 if lam else 0):
        target += np.linalg.solve(system.astype(float), (mass * regression - system @ target).astype(float))
    both = [np.stack([start - target, target])]
    for state, label, step in zip(states, labels, gamma):
        new = (1 - step * lam) * both[-1]
        new[:, state] -= step * (both[-1] @ gram[state] - [0, label])
        both.append(new)
    iterates = np.sum(both, axis=1)

    def norm(c):
        return np.sqrt(abs(c @ gram @ c))

    def prediction(c):
        return np.sqrt(mass @ (gram @ c - regression) ** 2)
    means = [iterates[t // 2 if average == "tail" else 0:t].mean(0) for t in times]
    return np.array([[norm(both[t - 1][0]), norm(both[t - 1][1] - target), norm(iterates[t - 1] - target),
                      prediction(iterates[t - 1]), norm(mean - target), prediction(mean)]
                     for t, mean in zip(times, means)], float).T
