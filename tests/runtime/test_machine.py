"""The limits of containers and batch systems, on made-up cgroup trees."""

import sys

import numpy as np
import proclimits
import pytest

import plantednet as pn
from plantednet.runtime import machine


def forget_limits():
    proclimits.clear_cache()
    machine._cpu_quota.cache_clear()
    machine._machine_memory.cache_clear()


# As under SLURM, the limits are on the job, above the process's own group.
CGROUPS = {
    "v1": {
        "cgroup": "4:memory:/job/step\n3:cpu,cpuacct:/job/step\n",
        "mountinfo": "1 0 0:1 / ROOT/memory rw - cgroup cgroup rw,memory\n"
        "2 0 0:2 / ROOT/cpu rw - cgroup cgroup rw,cpu,cpuacct\n",
        "memory/job/memory.limit_in_bytes": "500000000",
        "memory/job/memory.usage_in_bytes": "1000",
        "memory/job/memory.stat": "total_inactive_file 0",
        "memory/job/step/memory.limit_in_bytes": "9223372036854771712",
        "memory/job/step/memory.usage_in_bytes": "1000",
        "memory/job/step/memory.stat": "total_inactive_file 0",
        "cpu/job/cpu.cfs_quota_us": "50000",
        "cpu/job/cpu.cfs_period_us": "100000",
        "cpu/job/step/cpu.cfs_quota_us": "-1",
        "cpu/job/step/cpu.cfs_period_us": "100000",
    },
    "v2": {
        "cgroup": "0::/job/step\n",
        "mountinfo": "1 0 0:1 / ROOT/all rw - cgroup2 cgroup2 rw\n",
        "all/cgroup.controllers": "cpu memory",
        "all/job/memory.max": "500000000",
        "all/job/memory.current": "1000",
        "all/job/memory.stat": "inactive_file 0",
        "all/job/cpu.max": "50000 100000",
        "all/job/step/memory.max": "max",
        "all/job/step/memory.current": "1000",
        "all/job/step/memory.stat": "inactive_file 0",
        "all/job/step/cpu.max": "max 100000",
    },
}


@pytest.mark.skipif(sys.platform != "linux", reason="cgroups are Linux's")
@pytest.mark.parametrize("version", CGROUPS)
def test_the_limits_of_an_enclosing_cgroup_hold(version, tmp_path, monkeypatch, request):
    for name, content in CGROUPS[version].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content.replace("ROOT", str(tmp_path)))
    monkeypatch.setattr("proclimits._cgroup._PROC_SELF_CGROUP", tmp_path / "cgroup")
    monkeypatch.setattr("proclimits._cgroup._PROC_SELF_MOUNTINFO", tmp_path / "mountinfo")
    request.addfinalizer(forget_limits)
    forget_limits()
    assert machine.resolve_threads(None) == 1
    assert machine.resolve_threads(3) == 3
    assert machine.memory_bytes() == 500_000_000
    with pytest.raises(pn.InputError, match=r"limit here is 0\.5 GB"):
        pn.pso(10**7, m=10)


def test_the_environment_can_lower_the_memory_limit(monkeypatch):
    whole = machine.memory_bytes()
    for limit, expected in (10**8, 10**8), (10**18, whole):
        monkeypatch.setenv("PLANTEDNET_MEMORY_LIMIT", str(limit))
        assert machine.memory_bytes() == expected
    monkeypatch.setenv("PLANTEDNET_MEMORY_LIMIT", "2GB")
    with pytest.raises(pn.InputError, match="number of bytes"):
        machine.memory_bytes()


def test_predict_names_the_hub_that_memory_cannot_hold(monkeypatch):
    net = pn.npso(10**5, gamma=2.2, seed=1)
    monkeypatch.setenv("PLANTEDNET_MEMORY_LIMIT", str(2 * 10**9))
    with pytest.raises(pn.InputError, match=f"2.0 GB.*hub has {net.degrees.max():,} neighbours"):
        pn.predict(net, "resource_allocation")
    assert np.isfinite(pn.predict(net, "resource_allocation", [(0, 1)])[1]).all()


def test_predict_counts_all_pairs_where_all_are_scored(monkeypatch):
    monkeypatch.setenv("PLANTEDNET_MEMORY_LIMIT", str(2 * 10**9))
    with pytest.raises(pn.InputError, match="scores every pair"):
        pn.predict(pn.pso(20_000, seed=1), "hyperbolic_distance")
