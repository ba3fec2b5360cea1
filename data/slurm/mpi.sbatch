#!/bin/bash
# Runs a study on all the ranks of a job, and goes back into the queue until it is finished.
#
#     sbatch --nodes=4 --cpus-per-task=32 mpi.sbatch STUDY [flags of `mixbound run`]
#
# Keep --time-limit some minutes under the job's --time; a later flag overrides the one below.
#SBATCH --job-name=mixbound
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

srun --mpi=pmix --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" mixbound run --time-limit 235m "$@"
status=$?
if ((status == 75)); then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
