"""Benchmarks of speed and memory, reported as ratios to a peer measured in the same run."""

import os

# The `picturable` command sets this too. It must be set before NumPy loads, or idle threads would
# count as CPU time.
os.environ.setdefault("OMP_NUM_THREADS", "1")
