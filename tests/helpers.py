import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

REFERENCE = Path(__file__).parent / "reference"
PLANTEDNET = [sys.executable, "-m", "plantednet"]


def real(name):
    """A public network that cannot be shipped with the project."""
    path = Path(__file__).parents[2] / "shared" / "real" / name
    if not path.exists():
        pytest.skip(f"{name} is not available")
    return path


def required_options(method, k=4):
    """What a method cannot run without. The test is skipped where its library is absent."""
    if method.library is not None and not find_spec(method.library.module.partition(".")[0]):
        pytest.skip(f"needs {method.library.name}")
    return {name: {"k": k}[name] for name in method.options.keys() - method.options.defaults}


def edge_set(edges):
    return set(map(tuple, np.sort(edges, axis=1).tolist()))


def assert_simple(net):
    assert net.edges.shape == (len(net.edges), 2)
    assert ((net.edges >= 0) & (net.edges < net.n)).all()
    assert (net.edges[:, 0] != net.edges[:, 1]).all()
    pairs = (net.edges if net.directed else np.sort(net.edges, axis=1)).astype(np.int64)
    assert np.diff(np.sort(pairs[:, 0] * net.n + pairs[:, 1])).all()


def command(*arguments, cwd=None, status=0):
    done = subprocess.run(
        [*PLANTEDNET, *map(str, arguments)], cwd=cwd, capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
