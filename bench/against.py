"""The working tree beside an earlier commit."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any, List

import numpy as np

from timing import REPEATS, ROOT, Timing, in_turn, once, row, table
from workloads import DATA, ROUGH_KERNELS, Workload, rough


def build(commit: str) -> Path:
    """That commit's program, built by its own script in a folder that is kept for the next time."""
    found = subprocess.run(["git", "rev-parse", "--verify", "--quiet", "--end-of-options", f"{commit}^{{commit}}"],
                           cwd=ROOT, capture_output=True, text=True)
    if found.returncode:
        sys.exit(f"--against needs a commit of this repository, and '{commit}' is none")
    folder = ROOT / "build-against" / found.stdout.strip()
    program = folder / "build" / "mixbound"
    if not program.exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", folder.name], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", str(folder)], input=archive, check=True)
        subprocess.run([str(folder / "dev"), "build"], check=True)
    return program


def difference(old: Timing, new: Timing) -> str:
    """Both had the same samples, so their mean squares differ by rounding alone."""
    largest: Any = np.max(abs(new.mean / old.mean - 1))
    if not largest < 1e-6:
        sys.exit(f"the two programs' mean squares differ by {largest:.1e}")
    return f"{largest:.0e}"


def compare_rough(program: Path, folder: Path, flags: List[str]) -> None:
    """The expansion is so slow that it gets a few runs, on one thread."""
    for name in ROUGH_KERNELS:
        study = rough(name, folder)
        old = once(study, "--threads", "1", "--engine", "expansion", *flags, program=program, runs=4)
        new = in_turn({"new": partial(once, study, "--threads", "1", *flags, runs=64)})["new"]
        row(f"{name} on a line, against `expansion`", f"{1e9 / old.rate:,.0f} ns", f"{1e9 / new.rate:.0f} ns",
            f"{new.rate / old.rate:.0f}", "")


def compare(commit: str, loads: List[Workload], folder: Path, flags: List[str]) -> None:
    program = build(commit)
    table(f"Beside {commit} {' '.join(flags)}", "work", "then", "now", "times as fast", "mean squares differ by")
    for load in loads:
        run = partial(once, load.study_in(folder), *flags, runs=load.runs)
        best = in_turn({"old": partial(run, program=program), "new": run}, 9)
        old, new = best["old"], best["new"]
        row(load.name, f"{old.core_ns:.2f} ns", f"{new.core_ns:.2f} ns", f"{new.rate / old.rate:.2f}",
            difference(old, new))
    flagship = partial(once, DATA / "karate.yaml", *flags)
    pairs = [(flagship(program=program), flagship()) for _ in range(REPEATS)]
    old, new = (min(timings, key=lambda timing: timing.whole) for timings in zip(*pairs))
    row("`run data/karate.yaml`", f"{old.whole:.2f} s", f"{new.whole:.2f} s", f"{old.whole / new.whole:.2f}",
        difference(old, new))
    compare_rough(program, folder, flags)
