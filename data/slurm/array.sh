#!/bin/bash
# Runs a study as a job array, and merges the parts when every task has finished.
#
#     array.sh STUDY SHARDS [sbatch flags for the tasks, such as --time=4:00:00 --cpus-per-task=32]
#
# The parts and the merged file are written to the current folder. If tasks fail, run the same command again: finished
# parts cost nothing, and unfinished ones go on from their last checkpoint.
set -euo pipefail
study=$1
shards=$2
shift 2
name=$(basename "${study%.*}")

array=$(sbatch --parsable --job-name=mixbound --array="0-$((shards - 1))" --requeue --signal=B:USR1@120 \
    --open-mode=append "$@" /dev/stdin "$study" "$name" <<'TASK'
#!/bin/bash
mixbound run "$1" --shard slurm -o "$2.part$SLURM_ARRAY_TASK_ID.h5" &
trap 'kill -USR1 $!' USR1 TERM
wait $!
status=$?
while ((status > 128)) && kill -0 $! 2>/dev/null; do
    wait $!
    status=$?
done
if ((status == 75)); then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
TASK
)

sbatch --job-name=mixbound-merge --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=no /dev/stdin "$name" <<'MERGE'
#!/bin/bash
mixbound merge -o "$1.h5" "$1".part*.h5
MERGE
