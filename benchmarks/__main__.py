import importlib
import os
import sys

SUITES = (
    "kmeans",
    "methods",
    "mixture",
    "graph",
    "quality",
    "explanation",
    "scores",
    "mining",
    "miners",
    "tested_rules",
    "by_group",
    "recommending",
    "sales",
    "compat",
    "reading",
    "commands",
    "drift",
    "serving",
    "growth",
    "wide",
    "scale_out",
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SUITES):
        sys.exit(f"No suite {', '.join(unknown)}. Choose from: {', '.join(SUITES)}.")
    # These two pin OpenBLAS to an old processor, which would slow the peers unfairly.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    for name in (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "POLARS_MAX_THREADS",
        "RAYON_NUM_THREADS",
    ):
        os.environ[name] = "2"
    # Warm-ups must compile, or that would be left for a timed call.
    os.environ["BATEIA_COMPILE"] = "always"
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    for suite in sys.argv[1:] or SUITES:
        print(f"\n## {suite}\n", flush=True)
        try:
            importlib.import_module(f"benchmarks.{suite}").main()
        except FileNotFoundError as error:
            print(f"Skipped the rest: {error}")
