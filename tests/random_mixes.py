"""Run many random mixes of wheelchairs, helpers, lifts, doors and places, and list the faults.

uv run python tests/random_mixes.py 500
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from evac.engine.verify.cases import Bench
from evac.engine.verify.everyone import faults_of
from evac.engine.verify.mixes import random_mix


def faults_in(seed):
    with tempfile.TemporaryDirectory() as folder:
        return faults_of(Bench(Path(folder), first_seed=seed).run(random_mix(seed)))


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        found = list(pool.map(faults_in, range(int(sys.argv[1]))))
    for seed, faults in enumerate(found):
        for fault in faults:
            print(f"Mix {seed}: {fault}")
    print(f"{sum(map(bool, found))} of {len(found)} mixes have a fault.")
    sys.exit(any(found))
