"""Check 200 seeds of each LFR setting that must always work. The tests check a few."""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from harness import heading, row

import plantednet as pn

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import lfr_settings


def errors(request):
    return [
        lfr_settings.check(pn.lfr(**request, seed=seed, threads=1), request) for seed in range(200)
    ]


if __name__ == "__main__":
    heading("LFR, 200 seeds each", "Settings", "Networks, all valid", "Largest error of the mixing")
    with ProcessPoolExecutor() as pool:
        for name in "PITFALLS", "CLASSIC", "PAPER":
            found = np.concatenate(list(pool.map(errors, getattr(lfr_settings, name))))
            row(name.lower(), len(found), found[:, 0].max())
