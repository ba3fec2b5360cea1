"""The Numba peers: on the Gram matrix, on features of its numerical rank, and on Fourier features of the circle.

Each function returns every run's squared initial and sampling error at each recorded time.
"""

from typing import Any, Callable, Dict

import numba
import numpy as np

compiled = numba.njit(fastmath=True, error_model="numpy", inline="always")
parallel = numba.njit(fastmath=True, error_model="numpy", parallel=True)
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@compiled
def mix(z: Any) -> Any:
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return z ^ z >> np.uint64(31)


@compiled
def both_products(row: Any, e: Any, u: Any) -> Any:
    at_e = at_u = 0.0
    for i in range(len(row)):
        at_e += row[i] * e[i]
        at_u += row[i] * u[i]
    return at_e, at_u


@compiled
def record(kept: Any, scale: float, e: Any, u: Any, target: Any) -> None:
    for i in range(len(e)):
        kept[0, i] = scale * e[i]
        kept[1, i] = scale * u[i] - target[i]


@parallel
def on_states(runs: int, in_features: bool, rows: Any, target: Any, label: Any, degree: Any, successor: Any, start: Any,
              time: Any, scale: Any, gain: Any, noise: float) -> Any:
    kept = np.empty((runs, len(time), 2, len(target)))
    for run in numba.prange(runs):
        state = mix(np.uint64(run) + GOLDEN)
        x = np.uint64(start[mix(state) & np.uint64(65535)])
        e, u = -target, target.copy()
        for j in range(len(time)):
            for k in range(time[j - 1] - 1 if j else 0, time[j] - 1):
                state += GOLDEN
                bits = mix(state)
                y = label[x] + noise * np.int32(bits) * 2.0 ** -31
                at_e, at_u = both_products(rows[x], e, u)
                a, b = gain[k] * scale[k] * at_e, gain[k] * (scale[k] * at_u - y)
                if in_features:
                    for i in range(len(e)):
                        e[i] -= a * rows[x, i]
                        u[i] -= b * rows[x, i]
                else:
                    e[x] -= a
                    u[x] -= b
                x = np.uint64(successor[x, (bits >> np.uint64(32)) * np.uint64(degree[x]) >> np.uint64(32)])
            record(kept[run, j], scale[time[j] - 1], e, u, target)
    return kept


@parallel
def on_circle(runs: int, weight: Any, period: float, step: float, target: Any, time: Any, scale: Any, gain: Any,
              noise: float) -> Any:
    kept = np.empty((runs, len(time), 2, len(target)))
    for run in numba.prange(runs):
        state = mix(np.uint64(run) + GOLDEN)
        x = np.random.random()
        e, u, row = -target, target.copy(), weight.copy()
        for j in range(len(time)):
            for k in range(time[j - 1] - 1 if j else 0, time[j] - 1):
                state += GOLDEN
                y = np.sin(2 * np.pi * x) + noise * np.int32(mix(state)) * 2.0 ** -31
                cosine, sine = np.cos(2 * np.pi * x / period), np.sin(2 * np.pi * x / period)
                real, imaginary = cosine, sine
                for i in range(1, len(row), 2):
                    row[i], row[i + 1] = weight[i] * real, weight[i] * imaginary
                    real, imaginary = real * cosine - imaginary * sine, imaginary * cosine + real * sine
                at_e, at_u = both_products(row, e, u)
                a, b = gain[k] * scale[k] * at_e, gain[k] * (scale[k] * at_u - y)
                for i in range(len(row)):
                    e[i] -= a * row[i]
                    u[i] -= b * row[i]
                x += step * np.random.standard_normal()
                x -= np.floor(x)
            record(kept[run, j], scale[time[j] - 1], e, u, target)
    return kept


def prepare(a: Dict[str, Any], in_features: bool) -> Callable[[int], Any]:
    steps = (a["time"], a["scale"], a["gain"], float(a["noise"]))
    if "gram" not in a:
        circle = (a["weight"], float(a["period"]), float(a["step"]), a["target"])
        return lambda runs: (on_circle(runs, *circle, *steps) ** 2).sum(axis=3)
    rows, target = a["gram"], a["target"]
    if in_features:
        values, vectors = np.linalg.eigh(rows)
        rank = int((values > 1e-15 * values[-1]).sum())
        rows = np.ascontiguousarray(vectors[:, -rank:] * np.sqrt(values[-rank:]))
        target = target @ rows

    def run(runs: int) -> Any:
        kept = on_states(runs, in_features, rows, target, a["label"], a["degree"], a["successor"], a["start"], *steps)
        image = kept if in_features else (kept.reshape(-1, len(target)) @ rows).reshape(kept.shape)
        return np.einsum("rtki,rtki->rtk", kept, image)
    return run
