"""peer.py KIND WORK.npz RUNS SEED runs one Python peer.

It prints "ready" once it is compiled, waits for a line, and then prints what the C peer does.
"""

import sys
import time

import numpy as np


def main() -> None:
    kind, path, runs, seed = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
    arrays = dict(np.load(path))
    if "indptr" in arrays:
        import peer_graph
        run = peer_graph.prepare(arrays)
    elif "first" not in arrays:
        import peer_learners
        run = peer_learners.prepare(arrays)
    elif kind == "Numba":
        import peer_numba
        run = peer_numba.prepare(arrays)
    else:
        import peer_arrays
        run = (peer_arrays.prepare_jax if kind == "JAX" else peer_arrays.prepare_numpy)(arrays, seed)
    run(2)
    print("ready", flush=True)
    sys.stdin.readline()
    began = time.perf_counter()
    squares = run(runs)
    print(time.perf_counter() - began)
    np.savetxt(sys.stdout, squares[:, -1])


if __name__ == "__main__":
    main()
