"""Measures mixbound's speed. `./dev bench` runs it, and docs/performance.md has the method."""

import argparse
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Callable, Dict, List, Optional

import against
import graphs
import learners
import peers
import scaling
import tails
import workloads
from timing import BUILD, ENVIRONMENT, Timing, in_turn, once, row, table
from workloads import DATA, Workload

ENGINES = ["lanes", "simd", "features", "blas"]


def can_run(study: Path, engine: str) -> bool:
    return not subprocess.run([str(BUILD / "mixbound"), "check", str(study), "--engine", engine],
                              capture_output=True).returncode


def engines(loads: List[Workload], folder: Path, flags: List[str]) -> None:
    table(f"Each engine, in nanoseconds {' '.join(flags)}", "workload", *ENGINES, "default", "over the best")
    for load in (load for load in loads if "rows" in load.arrays):
        run = partial(once, load.study_in(folder), *flags, runs=load.runs // 2)
        rivals: Dict[str, Callable[[], Optional[Timing]]] = {
            engine: partial(run, "--engine", engine) for engine in ENGINES if can_run(load.study_in(folder), engine)}
        found = in_turn(rivals, 7)
        default = run(runs=16).engine
        row(load.name, *[f"{found[engine].core_ns:.1f}" if engine in found else "" for engine in ENGINES], default,
            f"{max(timing.rate for timing in found.values()) / found[default].rate:.2f}")


def commands(folder: Path, graph: Optional[str]) -> None:
    table("Whole commands", "command", "seconds")
    lines: List[List[str]] = [["hunt", str(DATA / "hunt.yaml"), "--claim", claim, "-o", str(folder / f"{claim}.yaml")]
                              for claim in ("published.initial", "published.sampling", "without_t_mix")]
    for words in lines + ([["chain", graph]] if graph else []):
        began = time.perf_counter()
        subprocess.run([str(BUILD / "mixbound"), *words], check=True, capture_output=True, env=ENVIRONMENT)
        row(f"`{' '.join(Path(word).name for word in words[:4])}`", f"{time.perf_counter() - began:.2f}")


def main() -> None:
    usual = ["peers", "learners", "engines", "scaling", "tails", "graphs", "commands"]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help=f"any of {', '.join(usual)}; avx2, for the peers with --isa avx2; or a GRAPH.mtx for the "
                        "commands. With none it does the first seven, unless --against is given")
    parser.add_argument("--against", metavar="COMMIT", help="build that commit, and run it and this tree in turn")
    parser.add_argument("--isa", help="the instruction set for --against, peers, learners and engines")
    given = parser.parse_args()
    graph = next((word for word in given.parts if word.endswith(".mtx")), None)
    parts = [word for word in given.parts if word != graph] or ([] if given.against else usual)
    flags = ["--isa", given.isa] if given.isa else []
    for part in set(parts) - {*usual, "avx2"}:
        parser.error(f"there is no part '{part}'")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        loads = workloads.write_all(folder)
        actions: Dict[str, Callable[[], None]] = {
            "peers": partial(peers.compare, loads, folder, flags),
            "avx2": partial(peers.compare, loads, folder, ["--isa", "avx2"]),
            "learners": partial(learners.compare, folder, flags),
            "engines": partial(engines, loads, folder, flags),
            "scaling": partial(scaling.measure, folder),
            "tails": tails.measure,
            "graphs": partial(graphs.compare, folder, given.against),
            "commands": partial(commands, folder, graph)}
        if given.against:
            against.compare(given.against, loads, folder, flags)
        for part in parts:
            actions[part]()


if __name__ == "__main__":
    main()
