"""Measures mixbound beside its peers, one after the other. `./dev bench [PART...]` runs it.

The parts are peers, avx2, scaling and commands; with none given it does them all. docs/performance.md has the method.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Dict, List, Optional, Sequence

import h5py
import numpy as np

import workloads
from workloads import DATA, STEPS, Workload

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent / "build"
PEERS_PYTHON = HERE / ".peers" / "bin" / "python"
CORES = sorted(os.sched_getaffinity(0))
# A forced BLAS core would slow the peers' OpenBLAS.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("OPENBLAS_", "OMP_"))}
SPEED_UP = {"small": 4, "medium": 3, "dense": 2, "smooth": 48, "circle": 4}
REPEATS = 3


@dataclass
class Timing:
    steps: float
    seconds: float
    mean: Any  # of the squared initial and sampling error at the last t
    error: Any
    setup: float = 0
    engine: str = ""
    megabytes: float = 0

    @property
    def rate(self) -> float:
        return self.steps / self.seconds

    @property
    def core_ns(self) -> float:
        return 1e9 * len(CORES) / self.rate


def row(*cells: object) -> None:
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def table(title: str, *header: str) -> None:
    print(f"\n{title}\n")
    row(*header)
    row(*["---"] * len(header))


def once(study: Path, *flags: str, **changes: object) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "out.h5"
        sets = [word for key, value in changes.items() for word in ("--set", f"{key.replace('__', '.')}={value}")]
        process = subprocess.Popen([str(BUILD / "mixbound"), "run", str(study), "-o", str(output), "--quiet", *flags,
                                    *sets], env=ENVIRONMENT)
        peak = 0.0
        while process.poll() is None:  # a child's own peak; wait4 would report this program's
            lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = max([peak] + [int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")])
            time.sleep(0.01)
        if process.returncode:
            sys.exit("mixbound failed")
        with h5py.File(output) as file:
            setup = float(file.attrs["setup_seconds"])
            return Timing(float(file["runs"][:] @ (file["steps"][:] - 1.0)), file.attrs["seconds"] - setup,
                          file["mean_square"][0, :2, -1], file["mean_square_se"][0, :2, -1], setup,
                          file.attrs["engine"], peak)


def ours(study: Path, *flags: str, **changes: object) -> Timing:
    return max((once(study, *flags, **changes) for _ in range(REPEATS)), key=lambda timing: timing.rate)


def read_peers(processes: Sequence["subprocess.Popen[str]"]) -> Timing:
    outputs = [process.communicate()[0].split() for process in processes]
    squares = np.concatenate([np.array(output[1:], float).reshape(-1, 2) for output in outputs])
    return Timing(len(squares) * (STEPS - 1.0), max(float(output[0]) for output in outputs), squares.mean(0),
                  squares.std(0) / np.sqrt(len(squares)))


def peer(kind: str, work: Path, runs: int) -> Optional[Timing]:
    """None if it is not installed. JAX and NumPy get a process on each core, which suits them best."""
    if kind == "C":
        command = [str(BUILD / "bench" / "peer_c"), str(work.with_suffix(".bin")), str(runs)]
        return read_peers([subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT)])
    python = str(PEERS_PYTHON) if PEERS_PYTHON.exists() else sys.executable
    if subprocess.run([python, "-c", f"import {kind.split()[0].lower()}"], capture_output=True).returncode:
        return None
    apart = kind in ("JAX", "NumPy")
    share = runs // (4 * len(CORES)) if apart else runs
    processes = [subprocess.Popen([*(["taskset", "-c", str(core)] if apart else []), python, str(HERE / "peer.py"),
                                   kind, str(work.with_suffix(".npz")), str(share), str(core)],
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT)
                 for core in (CORES if apart else CORES[:1])]
    for process in processes:
        assert process.stdout and process.stdout.readline() == "ready\n", f"the peer {kind} failed"
    for process in processes:
        assert process.stdin
        print(file=process.stdin, flush=True)
    return read_peers(processes)


def limit_ns(workload: Workload, engine: str) -> float:
    """The least time for a step: its multiply-adds at the peak rate, or its row at the rate the table can be read."""
    if "gram" not in workload.arrays:
        width, operations, table_bytes = 0, 7 * len(workload.arrays["weight"]), 0
    else:
        states = len(workload.arrays["label"])
        width = states if engine == "simd" else int(np.linalg.matrix_rank(workload.arrays["gram"], tol=1e-13))
        operations, table_bytes = (2 if engine == "simd" else 4) * width, 8 * states * width
    output = subprocess.check_output([str(BUILD / "bench" / "machine_limits"), str(table_bytes)], text=True)
    multiply_adds, bytes_read = map(float, output.split())
    return 1e9 * max(operations / multiply_adds, 8 * width / bytes_read)


def compare(loads: List[Workload], folder: Path, *flags: str) -> None:
    kinds = ["C", "Numba", "JAX", "NumPy", "Numba on features"]
    table(f"Nanoseconds of one core for a step, on {len(CORES)} cores {' '.join(flags)}", "workload", "engine",
          "mixbound", *kinds, "ratio", "limit", "set-up, s", "peers off, s.e.")
    for load in loads:
        work = folder / load.name
        runs = load.runs * len(CORES) // 2
        wanted = {"smooth": kinds, "circle": kinds[-1:]}.get(load.name, kinds[:-1])
        found: Dict[str, Timing] = {}
        for repeat in range(REPEATS):  # in turn, so that all meet the same noise; the far slower ones go once
            for kind in ["mixbound"] + [kind for kind in wanted if repeat == 0 or kind not in ("JAX", "NumPy")]:
                many = runs * (16 if load.name == "smooth" and kind == kinds[-1] else 1)
                timing = (once(work.with_suffix(".json"), *flags, runs=runs * SPEED_UP[load.name])
                          if kind == "mixbound" else peer(kind, work, many))
                if timing and (kind not in found or timing.rate > found[kind].rate):
                    found[kind] = timing
        own = found.pop("mixbound")
        rivals = [timing.rate for kind, timing in found.items() if kind != kinds[-1] or load.name == "circle"]
        off = max([np.max(abs(t.mean - own.mean) / np.hypot(t.error, own.error)) for t in found.values()], default=0)
        row(load.name, own.engine, f"{own.core_ns:.1f}",
            *[f"{found[kind].core_ns:.1f}" if kind in found else "skipped" if kind in wanted else "" for kind in kinds],
            f"{own.rate / max(rivals):.1f}" if rivals else "", f"{limit_ns(load, own.engine):.1f}", f"{own.setup:.2f}",
            f"{off:.1f}")
        if off > 5:
            sys.exit(f"a peer's mean square disagrees with mixbound's on {load.name}")


def compare_on_avx2(loads: List[Workload], folder: Path) -> None:
    """Only where AVX2 is not the default already."""
    if "avx512f" in Path("/proc/cpuinfo").read_text():
        compare(loads, folder, "--isa", "avx2")


def scaling(folder: Path) -> None:
    table("Scaling", "what", "figure")
    small, medium, dense, circle = (folder / f"{name}.json" for name in ("small", "medium", "dense", "circle"))
    one, two = (ours(medium, "--threads", str(n), runs=8192 * n) for n in (1, 2))
    row("two threads over one, medium", f"{two.rate / one.rate:.2f}")
    base = ours(medium, runs=6400, times=20)
    for what, grown in (("runs", ours(medium, runs=64000, times=20)),
                        ("steps", ours(medium, runs=6400, times=20, steps=10 * STEPS))):
        row(f"ten times the {what}, medium", f"{grown.seconds / base.seconds:.1f} times the time; "
            f"{grown.megabytes:.0f} MB against {base.megabytes:.0f} MB")
    row("1e7 runs of 100 steps, 20 recorded t, small",
        f"{once(small, runs=10 ** 7, steps=100, times=20).core_ns:.1f} ns a step, against "
        f"{once(small, runs=10 ** 7, steps=100, times=1).core_ns:.1f} with 1 recorded t")
    tiny = ours(medium, runs=32, steps=10 ** 7, times=20, learner__lambda=1, learner__theta=0.6)
    row("`initial` falling below 1e-308, medium", f"{tiny.core_ns:.1f} ns a step, against {base.core_ns:.1f}")
    for study, runs in ((small, 16384), (medium, 8192), (dense, 1024), (circle, 2048)):
        plain, tail = (ours(study, runs=runs, learner__average=average) for average in ("none", "tail"))
        row(f"tail average over plain, {study.stem}", f"{tail.seconds / plain.seconds:.2f} times the time")
    short, long = (ours(circle, runs=128, steps=steps, times=20) for steps in (10 ** 5, 10 ** 6))
    row("1e6 steps over 1e5, circle", f"{long.seconds / short.seconds:.1f} times the time")
    wide = {"chain": "{type: ar1, correlation: 0.9, dimension: 100}", "kernel": "{type: linear}", "data__y": "x1 - x2",
            "learner__step": "0.002", "runs": 32, "times": 20}
    short, long = (ours(circle, steps=steps, **wide) for steps in (10 ** 4, 10 ** 5))
    row("AR(1) in 100 dimensions, 1e5 steps against 1e4", f"{long.megabytes:.0f} MB against {short.megabytes:.0f} MB")
    slow = {"chain": "{type: cycle, states: 442, lazy: 0.5}", "runs": 1024}
    row("dense on a lazy cycle: `blas` against `simd`", " against ".join(
        f"{ours(dense, '--engine', engine, **slow).core_ns:.1f}" for engine in ("blas", "simd")) + " ns a step")
    flagship = once(DATA / "karate.yaml")
    row("the flagship study", f"{flagship.seconds + flagship.setup:.1f} s, of which {flagship.setup:.1f} s are set-up "
        f"and exact moments; {flagship.megabytes:.0f} MB")


def commands(folder: Path, graph: Optional[str]) -> None:
    table("Whole commands", "command", "seconds")
    lines: List[List[str]] = [["hunt", str(DATA / "hunt.yaml"), "--claim", claim, "-o", str(folder / "worst.yaml")]
                              for claim in ("published.initial", "published.sampling", "without_t_mix")]
    for words in lines + ([["chain", graph]] if graph else []):
        began = time.perf_counter()
        subprocess.run([str(BUILD / "mixbound"), *words], check=True, capture_output=True, env=ENVIRONMENT)
        row(f"`{' '.join(Path(word).name for word in words[:4])}`", f"{time.perf_counter() - began:.2f}")


def main() -> None:
    graph = next((word for word in sys.argv[1:] if word.endswith(".mtx")), None)
    parts = [word for word in sys.argv[1:] if word != graph] or ["peers", "avx2", "scaling", "commands"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        loads = [make(folder) for make in (workloads.small, workloads.medium, workloads.dense, workloads.smooth,
                                           workloads.circle)]
        for load in loads:
            workloads.write(load, folder)
        actions: Dict[str, Any] = {
            "peers": lambda: compare(loads, folder),
            "avx2": lambda: compare_on_avx2(loads, folder),
            "scaling": lambda: scaling(folder),
            "commands": lambda: commands(folder, graph)}
        for part in parts:
            actions.get(part, lambda: sys.exit(f"the parts are {json.dumps(list(actions))}"))()


if __name__ == "__main__":
    main()
