import json
import os
import subprocess
import sys

import pytest
from hypothesis import settings

# Tests already run side by side, and BLAS threads that wait for a core slow them badly.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "validation":
            item.add_marker("slow")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address and its two worker processes, all on loopback."""
    from helpers import wait_until

    file, processes = tmp_path / "scheduler.json", []
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def start(*arguments):
        line = [sys.executable, "-m", "dask", *arguments, *shared, "--scheduler-file", file]
        processes.append(subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        import distributed

        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def here(tmp_path, monkeypatch):
    """A working folder, in which runs draw no report."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("plantednet.studies.running.REPORTER", None)
    return tmp_path
