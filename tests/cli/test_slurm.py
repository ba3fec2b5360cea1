"""The shipped job scripts, on a real one-node Slurm."""

import os
import subprocess
from pathlib import Path

import pytest

from support import DATA, MIXBOUND, call, root_variables, write
from test_batches import MPI, STUDY

JOBS = f"""
drain() {{ while [ -n "$(squeue --noheader)" ]; do sleep 0.2; done; }}
bash "{DATA}/slurm/array.sh" study.yaml 3 && drain
sbatch --ntasks=3 "{DATA}/slurm/mpi.sbatch" study.yaml -o ranks.h5 && drain
sbatch --array=5-9:4 --wrap 'mixbound run study.yaml --shard slurm -o odd$SLURM_ARRAY_TASK_ID.h5' && drain
sbatch --ntasks=2 "{DATA}/slurm/mpi.sbatch" study.yaml -o long.h5 --set runs=1e9 --set keep_runs=false --time-limit 2s
until scontrol show job | grep -q Restarts=1; do sleep 0.2; done
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="a private Slurm needs root")
def test_arrays_ranks_and_requeueing(tmp_path):
    call("run", write(tmp_path, STUDY), "-o", tmp_path / "whole.h5")
    subprocess.run(["unshare", "--net", "--uts", "--pid", "--mount-proc", "--fork", "--kill-child", "bash",
                    Path(__file__).with_name("one_node_slurm.sh"), "bash", "-ec", JOBS], cwd=tmp_path, check=True,
                   timeout=240, env={**MPI, "PATH": f"{Path(MIXBOUND).parent}:/usr/sbin:{os.environ['PATH']}"})
    call("merge", "-o", "odd.h5", "odd5.h5", "odd9.h5", cwd=tmp_path)
    for name in ("study.h5", "ranks.h5", "odd.h5"):
        assert root_variables(tmp_path / name) == root_variables(tmp_path / "whole.h5"), name
    assert "partial" in call("summary", tmp_path / "long.h5").stdout
