#!/usr/bin/env bash
# An example: a scaling study on 8 nodes of 8 GPUs. From the project's root: sbatch scripts/scaling_study.slurm.sh
# Add your site's account and partition, and load the modules that fleetfft was built with.
#SBATCH --job-name=fleetfft-scaling
#SBATCH --nodes=8
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --exclusive
#SBATCH --time=01:00:00
set -euo pipefail

# Ranks fill one node before the next. Each must see all of its node's GPUs, or the peer transport cannot map them.
launcher='srun --ntasks={ranks} --nodes=1-8 --ntasks-per-node=8 --distribution=block,Pack --gpu-bind=none --kill-on-bad-exit'

scripts/scaling_study.py --launcher "$launcher" --ranks 1,2,4,8,16,32,64 --strong 1024 --weak 768 \
  --label "job $SLURM_JOB_ID" --out "scaling-$SLURM_JOB_ID" -- --kind r2c --precision f32
