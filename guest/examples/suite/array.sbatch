#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# array.sbatch RUN_JOB SUITE RESULTS: one task of the array. Slurm runs a copy of this file, so it
# is told where run-job lies.
#SBATCH --job-name=trrecord
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --mem=3G
exec "$1" "$2" "$3" "$SLURM_ARRAY_TASK_ID"
