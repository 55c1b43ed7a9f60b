#!/bin/sh
# One campaign as a Slurm array job: each task has a testbed to itself, and runs one shard there.
#   sbatch --array=1-N fwdlab.sbatch DIR [SCENARIO] [KEY=VALUE]...
# FWDLAB names the program, if it is not on the PATH. A task that starts again resumes its shard.
#SBATCH --job-name=fwdlab
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --requeue
#SBATCH --output=fwdlab-%A_%a.log
#SBATCH --open-mode=append
set -eu

die() {
    printf 'fwdlab.sbatch: %s\n' "$1" >&2
    exit 2
}

case ${1-} in
"" | -*) die "usage: sbatch --array=1-N fwdlab.sbatch DIR [SCENARIO] [KEY=VALUE]..." ;;
esac
folder=$1
shift
for word; do
    case $word in
    -o* | --out | --out=* | --shard | --shard=*) die "leave out '$word': the job sets it" ;;
    esac
done

count=${SLURM_ARRAY_TASK_COUNT-}
if [ "${SLURM_ARRAY_TASK_MIN-}" != 1 ] || [ "${SLURM_ARRAY_TASK_MAX-}" != "$count" ]; then
    die "submit it with --array=1-N; shards that are finished end at once"
fi
# Another N deals the records differently, and some would be measured twice.
for shard in "$folder"/shard-*-of-*/; do
    if [ -d "$shard" ] && [ "${shard##*-}" != "$count/" ]; then
        die "$shard is not one of $count shards; submit the same array, or choose another folder"
    fi
done

exec "${FWDLAB:-fwdlab}" run --shard "$SLURM_ARRAY_TASK_ID/$count" \
    --out "$folder/shard-$SLURM_ARRAY_TASK_ID-of-$count" "$@"
