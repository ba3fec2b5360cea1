"""The Numba peer for linear SGD along a walk on a large graph. It gives each run's squared total error."""

from typing import Any, Callable, Dict

import numba
import numpy as np

from peer_numba import GOLDEN, mix, parallel


def on_graph(size: int, together: int) -> Any:
    """Compiled for this many features. A step waits for memory, so several runs go through each stage together."""
    @parallel
    def run_all(runs: int, indptr: Any, indices: Any, time: Any, phi: Any, label: Any, scale: Any, push: Any) -> Any:
        kept = np.empty((runs, len(time), size))
        for group in numba.prange(runs // together):
            state, x, at = np.empty(together, np.uint64), np.empty(together, np.uint64), np.empty(together, np.uint64)
            w, gain = np.zeros((together, size)), np.empty(together)
            for run in range(together):
                state[run] = mix(np.uint64(group * together + run) + GOLDEN)
                x[run] = indices[mix(state[run]) % np.uint64(len(indices))]
            for j in range(len(time)):
                for k in range(time[j - 1] - 1 if j else 0, time[j] - 1):
                    for run in range(together):
                        state[run] += GOLDEN
                        first, end = np.uint64(indptr[x[run]]), np.uint64(indptr[x[run] + np.uint64(1)])
                        at[run] = first + ((mix(state[run]) >> np.uint64(32)) * (end - first) >> np.uint64(32))
                        gain[run] = label[x[run]]
                    for run in range(together):
                        here, value = x[run], 0.0
                        x[run] = indices[at[run]]
                        for i in range(size):
                            value += phi[here, i] * w[run, i]
                        own = push[k] * (gain[run] - scale[k] * value)
                        for i in range(size):
                            w[run, i] += own * phi[here, i]
                for run in range(together):
                    for i in range(size):
                        kept[group * together + run, j, i] = scale[time[j] - 1] * w[run, i]
        return kept
    return run_all


def prepare(a: Dict[str, Any]) -> Callable[[int], Any]:
    together = int(a["together"])
    run_all = on_graph(len(a["target"]), together)
    given = [a[name] for name in ("indptr", "indices", "time", "phi", "label", "scale", "push")]

    def run(runs: int) -> Any:
        return ((run_all(max(runs, together), *given) - a["target"]) ** 2).sum(2)[..., None]
    return run
