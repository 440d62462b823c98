"""Run every benchmark beside its peer: `python -m benchmarks`. Each also runs alone by its name."""

import os
import platform
import subprocess
import sys

NAMES = ("everyday", "library", "trees", "explorers", "browser", "grading", "marking")

if __name__ == "__main__":
    print(f"Python {platform.python_version()}, {platform.platform()}, {os.cpu_count()} cores")
    for name in NAMES:
        print(f"\n## {name}", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        subprocess.run(command, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"}, check=True)
