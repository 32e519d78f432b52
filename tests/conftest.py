import os

os.environ["MPLBACKEND"] = "agg"
for library in ("OMP", "OPENBLAS"):  # the tests already run one to a core
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
